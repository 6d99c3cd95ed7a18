"""Teaching the engine your voice."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct

from ...domain.errors import BadInput
from ...domain.questions import Choice
from ...domain.views import Action, Block, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import AnyChapter, command
from .styles import NONE, RegisterOption

_LONGEST_LESSON = 2_000
_ADD, _SEE = Action("Add samples", "voice add"), Action("See your voice", "voice")


def standard(baseline: float, pass_mark: float) -> str:
    return f"your own prose scores {baseline:.3f}, and the pass mark is {pass_mark:.3f}"


class Kept(Struct, frozen=True):
    name: str
    path: str
    register: str
    language: str
    words: int


class Carded(Struct, frozen=True):
    """What a piece in this register and language is held to. `shortfall` says why nothing is gated."""

    register: str
    language: str
    words: int
    baseline: float | None
    pass_mark: float | None
    portrait: str
    shortfall: str


class Voices(Result, frozen=True):
    cards: tuple[Carded, ...]
    samples: tuple[Kept, ...]
    notes: tuple[str, ...] = ()

    def view(self) -> View:
        if not self.samples:
            return View(
                "Your voice",
                (Note("There are no samples yet. About 6,000 words of your prose make a voice card."),),
                (_ADD,),
            )
        cards = tuple(
            Item(
                f"{card.register or 'Any register'} ({card.language}): "
                + (
                    f"{card.shortfall}."
                    if card.shortfall
                    else f"{card.words:,} words; {standard(card.baseline or 0, card.pass_mark or 0)}."
                ),
                card.portrait,
                tone="warn" if card.shortfall else "good",
            )
            for card in self.cards
        )
        samples = tuple(
            Item(
                s.name,
                f"{counted(s.words, 'word')}, {s.register or 'any register'}",
                actions=(Action("Remove", "voice remove", {"name": s.name}),),
            )
            for s in self.samples
        )
        return View("Your voice", (*map(Note, self.notes), Items(cards, "Cards"), Items(samples, "Samples")), (_ADD,))


class Drifts(Result, frozen=True):
    noun: str
    units: tuple[Any, ...]

    def view(self) -> View:
        if not self.units:
            return View("Voice drift", (Note(f"Drift needs four {self.noun}s of 250 words or more."),))
        items = tuple(
            Item(
                f"{self.noun.capitalize()} {found.unit}: {found.likeness:.3f}"
                + (", which drifts" if found.drifts else ""),
                "; ".join(map(str, found.habits)),
                found.unit,
                tone="warn" if found.drifts else "",
            )
            for found in self.units
        )
        strays = sum(found.drifts for found in self.units)
        blocks: tuple[Block, ...] = (
            Note(f"{counted(strays, self.noun)} out of voice."),
            Items(items, "Likeness to the rest of the book"),
        )
        return View("Voice drift", blocks)


@command("Craft")
def voice(session: Session) -> Voices:
    """Show your samples, and the voice cards made from them."""
    return _voices(session)


@command("Craft", "changes", "voice add")
def add_samples(
    session: Session,
    files: Annotated[Sequence[Path], "Files or folders of prose that you wrote."],
    *,
    register: RegisterOption = "",
) -> Voices:
    """Add samples of your own writing. With no register, each is filed as fiction or as nonfiction."""
    from ...craft.voice import Samples, expanded, read_sample

    samples, notes = Samples(session.home), []
    # Everything is read first, so that one bad file adds nothing.
    read = [read_sample(path) for path in expanded(files)]
    if empty := [sample.path for sample in read if not sample.words]:
        raise BadInput(f"{empty[0]} has no words in it, so nothing was added. Leave it out.")
    for sample in read:
        filed = _register_of(session, sample.text, register)
        added = samples.add(sample.text, sample.path.stem, filed)
        notes.append(
            f"{sample.path.name}: "
            + (f"{counted(sample.words, 'word')} added for {filed or 'any register'}." if added else "already there.")
        )
    return _voices(session, tuple(notes))


def _names(session: Session) -> list[Choice]:
    from ...craft.voice import Samples

    return [Choice(s.path.stem, s.path.stem, detail=s.text[:300]) for s in Samples(session.home).all()]


@command("Craft", "deletes", "voice remove")
def remove_sample(session: Session, name: Annotated[str, "The sample, as `voice` lists it.", _names]) -> Done:
    """Move a sample to the trash."""
    from ...craft.voice import Samples

    kept = Samples(session.home).remove(name)
    return Done(f"{name} is no longer part of your voice. It is kept at {kept}.", (_SEE,))


@command("Craft", name="voice drift")
def drift(session: Session) -> Drifts:
    """Find the chapters that sound least like the rest of the book. Needs no model."""
    from ...craft.drift import voice_drift
    from ...text.language import base_code

    project = session.project
    texts = {unit.number: chapter.text for unit, chapter in project.manuscript.chapters()}
    return Drifts(project.plan.noun, tuple(voice_drift(texts, base_code(project.plan.language or "en"))))


@command("Craft", "changes")
def praise(
    session: Session,
    *,
    chapter: AnyChapter = None,
    passage: Annotated[str, "The words to keep. Default: the whole chapter."] = "",
) -> Done:
    """Keep a passage that you like as a sample of your voice."""
    from ...craft.registers import register_for
    from ...craft.voice import Samples
    from ...learning.corrections import Log
    from ...text.counting import count_words
    from ...text.quotes import locate

    if chapter is None and not passage:
        raise BadInput("Say what to praise, with --chapter, --passage or both.")
    project = session.project
    if project.demo:
        raise BadInput("The demo is scripted, so it is kept out of your voice. Praise a passage of a real project.")
    for unit in project.units if chapter is None else [project.unit(chapter)]:
        text = project.manuscript.text(unit)
        if text and (span := locate(text, passage) if passage else (0, len(text))):
            words = text[slice(*span)]
            register = register_for(project.plan, session.settings, session.home)
            if not Samples(session.home).add(words, f"praised {unit.title}", register.id):
                return Done("That passage is among your samples already.", (_SEE,))
            Log(session.home).add(project, "praise", words[:_LONGEST_LESSON])
            return Done(f"Kept {counted(count_words(words), 'word')} as a sample of your voice.", (_SEE,))
    raise BadInput(
        "That passage is not in the text. Copy it exactly, or select it again."
        if passage
        else "There is no text there yet."
    )


def _register_of(session: Session, text: str, named: str) -> str:
    """Only English can be sorted by code. Anything else is kept for every register."""
    from ...craft.layers import Register
    from ...craft.library import Library
    from ...craft.prose import Prose
    from ...craft.registers import default_register

    library, prose = Library(session.home), Prose(text)
    if named and named != NONE:
        return library.get(Register, named).id
    return default_register(library, prose.is_story).id if prose.language == "en" else ""


def _voices(session: Session, notes: tuple[str, ...] = ()) -> Voices:
    from ...craft.cards import shortfall
    from ...craft.voice import Samples

    samples = Samples(session.home)
    kept = [Kept(s.path.stem, str(s.path), samples.register_of(s), s.language, s.words) for s in samples.all()]
    cards = []
    for (register, language), found in samples.voices().items():
        baseline, mark = (round(figure, 4) for figure in found.card.marks()) if found.card else (None, None)
        portrait = found.card.portrait if found.card else ""
        cards.append(Carded(register, language, found.words, baseline, mark, portrait, shortfall(found.words)))
    return Voices(tuple(cards), tuple(kept), notes)

"""Asking the writer for prose, at the length that the piece needs."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from ...brain.journal import add_up
from ...brain.project import Project
from ...domain.assets import prompt
from ...domain.book import Unit
from ...domain.events import DraftGrew
from ...hosts.models import Written
from ...text.counting import count_words
from ...text.language import base_code
from ...text.paragraphs import joined, paragraphs
from ...text.tags import tagged
from ...text.terms import terms
from .briefer import TOKENS_PER_WORD
from .desk import Desk, LookUp

_TEMPERATURES = (0.8, 1.0, 0.9, 1.0, 0.7)
_SHORT = 0.9
_ALLOWED_OVER, _LEAST_ENDING = 0.05, 0.9
_EXTENSIONS, _LOOKED_BACK = 5, 3
_A_PAGE = 250
_ROOM_TO_REASON = 2000
_PREAMBLE = re.compile(
    r"(sure|certainly|of course|here(?:'s|’s| is))\b.{0,120}\b(chapter|section|draft|version)\b.{0,120}:", re.I
)


def target_for(project: Project, unit: Unit) -> int:
    """Return the unit's word target, adjusted so that the whole piece lands on the length asked."""
    plan = project.plan
    units = project.units
    manuscript = project.manuscript
    count = project.planned_units
    share = plan.words // count or 2000
    own = unit.words or share
    written = {u.id: chapter.words for u, chapter in manuscript.chapters()}
    written |= {u.id: v.words for u in units[: unit.number - 1] if u.id not in written and (v := manuscript.current(u))}
    to_come = sum(u.words or share for u in units if u.id not in written) + share * (count - len(units))
    planned = sum(u.words or share for u in units if u.id in written)
    drift = planned - sum(written.values())
    # Running a little long is better than a hurried ending, so only what is beyond that is made up.
    if drift < 0:
        drift = min(0, drift + _ALLOWED_OVER * (planned + to_come))
    wanted = own
    if drift and to_come and not 0 < drift < 0.02 * (planned + to_come):
        least = _LEAST_ENDING if unit.number == count else 0.6
        wanted = own * min(1.4, max(least, 1 + drift / to_come))
    asked = wanted / _wordiness(project, unit)
    return own if asked == own else max(min(own, _A_PAGE), round(asked / 10) * 10)


def _wordiness(project: Project, unit: Unit) -> float:
    """Return by how much the latest drafts overran what they were asked for, if it was enough to ask for less."""
    earlier = project.units[: unit.number - 1][-_LOOKED_BACK:]
    drafted = [(u, progress) for u in earlier if (progress := project.progress(u)) and progress.drafts]
    asked = sum(progress.target for _, progress in drafted)
    given = sum(project.history(u)[progress.drafts[0]].words for u, progress in drafted)
    return min(1.5, given / asked) if asked and given > 1.05 * asked else 1


async def write(
    desk: Desk,
    step: str,
    *parts: str | LookUp,
    words: int = 0,
    variant: int = 0,
    on_start: Callable[[], None] = lambda: None,
) -> Written:
    """Ask the writer for prose. The unit's title and its length close the prompt."""
    unit = desk.unit
    plan = desk.project.plan
    words = words or desk.progress.target

    def show(text: str) -> None:
        on_start()
        if not desk.without:
            desk.context.emit(DraftGrew(unit.number, variant, text))

    by_character = " (count each character as one)" if base_code(plan.language) in ("zh", "ja") else ""
    written = await desk.ask(
        lambda call: desk.context.models.prose(call, show, most_words=2 * words),
        "writer",
        step,
        *parts,
        f"{plan.noun.capitalize()} {unit.number}: {unit.title}\nLength: {words} words{by_character}",
        limit=round(2 * words * TOKENS_PER_WORD) + min(words, _ROOM_TO_REASON),
        variant=variant,
        temperature=_TEMPERATURES[variant % len(_TEMPERATURES)],
    )
    return replace(written, text=_prose_only(written.text, unit))


async def extended(desk: Desk, written: Written, variant: int) -> Written:
    """Lengthen a short draft: first by writing it out in full, then by adding passages ahead of its close."""
    target = desk.progress.target
    noun = desk.project.plan.noun
    longest = desk.context.settings.longest_reply
    for round_ in range(_EXTENSIONS):
        words, blocks = count_words(written.text), paragraphs(written.text)
        if words >= _SHORT * target or (round_ and words >= 0.8 * target):
            break
        desk.keep(written, f"draft {variant + 1}, before it was extended")
        shown = tagged("draft", written.text)
        if round_ == 0 and words < 0.7 * target and target <= longest:
            more = await write(desk, "expand", shown, prompt("expand", noun=noun, length=words), variant=variant)
            text = max(written.text, more.text, key=count_words)
        else:
            more = await write(
                desk, "extend", shown, prompt("extend", noun=noun), words=min(target - words, longest), variant=variant
            )
            if not (new := [block for block in paragraphs(more.text) if block not in blocks]):
                break
            text = joined([*blocks[:-1], *new, blocks[-1]] if len(blocks) > 1 else [*blocks, *new])
        complete = more.complete if text == more.text else written.complete
        written = Written(text, more.model, add_up(written.usd, more.usd), complete, written.fallback or more.fallback)
    return written


def _prose_only(text: str, unit: Unit) -> str:
    """Drop what a model puts around the prose: a greeting, the title again, our own tags or a fence."""
    bare = re.sub(
        r"\A(?:<draft[^>\n]*>|```(?:markdown|md|text)?)\n(.*)\n(?:</draft[^>\n]*>|```)\Z", r"\1", text, flags=re.S
    )
    blocks, title = paragraphs(text if "```" in bare else bare), terms(unit.title)
    while len(blocks) > 1 and (
        _PREAMBLE.fullmatch(blocks[0])
        or (
            len(words := terms(blocks[0])) <= len(title) + 2
            and words[-len(title) :] == title
            and blocks[0][-1] not in '.!?”"'
        )
    ):
        del blocks[0]
    return joined(blocks)

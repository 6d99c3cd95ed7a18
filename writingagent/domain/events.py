"""Typed facts about work in progress. Any layer may add its own by subclassing `Event`."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from .book import named
from .critique import Critique, Review
from .views import Tone, counted

Stage = Literal["planning", "outlining", "researching", "drafting", "reviewing", "revising", "reading", "finishing"]


class Event(Struct, frozen=True):
    def sentence(self) -> str:
        """Return what happened as it should be read aloud, or nothing if it is not worth saying."""
        return ""


# Listeners may be called from a worker thread, and must not block.
Listener = Callable[[Event], None]


class Noticed(Event, frozen=True):
    text: str
    tone: Tone = ""

    def sentence(self) -> str:
        return self.text


class StageBegan(Event, frozen=True):
    stage: Stage
    unit: int = 0
    noun: str = "chapter"

    def sentence(self) -> str:
        unit = f" {self.noun} {self.unit}" + (" into canon" if self.stage == "reading" else "")
        return f"{self.stage.capitalize()}{unit if self.unit else ''}."


class FilesChanged(Event, frozen=True):
    """The plan, outline, canon or the text of the given units is no longer what a pane may be showing."""

    units: tuple[int, ...] = ()


class DraftGrew(Event, frozen=True):
    """`text` is the whole draft so far, which can shrink when a broken reply is taken back."""

    unit: int
    variant: int
    text: str


class DraftSaved(Event, frozen=True):
    unit: int
    version: int
    words: int
    why: str
    noun: str = "chapter"

    def sentence(self) -> str:
        return f"Saved version {self.version} of {self.noun} {self.unit}, {counted(self.words, 'word')}: {self.why}."


class DraftScored(Event, frozen=True):
    unit: int
    version: int
    critique: Critique
    noun: str = "chapter"

    def sentence(self) -> str:
        name, blocking = f"{self.noun.capitalize()} {self.unit}", self.critique.blocking
        if blocking:
            return f"{name} has {counted(len(blocking), 'blocking finding')}. " + " ".join(f.problem for f in blocking)
        quality, score = self.critique.deciding
        measure = quality if quality == "insight" else "no score under"
        return f"{name} passed its gates, with {measure} {score} of 5."


class ReviewOpened(Event, frozen=True):
    unit: int
    review: Review
    noun: str = "chapter"

    def sentence(self) -> str:
        return f"{self.noun.capitalize()} {self.unit} needs you. {self.review.reason}"


class UnitCommitted(Event, frozen=True):
    unit: int
    title: str
    words: int
    unresolved: int = 0
    noun: str = "chapter"

    def sentence(self) -> str:
        left = f", with {counted(self.unresolved, 'finding')} unresolved" if self.unresolved else ""
        name = named(self.noun, self.unit, self.title)
        return f"Finished {name}: {counted(self.words, 'word')}{left}."


class MoneySpent(Event, frozen=True):
    """A call ended. `usd` is the project's lifetime total, or None if a price is unknown."""

    usd: float | None
    tokens: int

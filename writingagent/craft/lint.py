"""Everything that code can say about a text."""

from collections.abc import Collection

from msgspec import Struct

from ..brain.home import Home
from ..domain.anchors import Mark
from ..text.language import base_code
from .cards import Likeness
from .layers import Register
from .lexicon import Lexicon, lexicon_of
from .library import Library
from .metrics import Measure, Metrics
from .prose import Prose
from .registers import default_register
from .tells import Tells, find_tells
from .voice import Voice

__all__ = ["Linter", "Mark", "Report", "marks", "survey"]


class Report(Struct, frozen=True):
    """`tells` is None outside English, and `likeness` is None without enough samples."""

    prose: Prose
    tells: Tells | None
    likeness: Likeness | None
    measures: tuple[Measure, ...]
    marks: tuple[Mark, ...]

    @property
    def summary(self) -> str:
        """One line for the editor: the tell score, then the metrics, those at fault first."""
        measures = sorted(self.measures, key=lambda measure: not measure.fault)
        return " · ".join([*([f"tells {self.tells.score:.0f}"] if self.tells else []), *map(str, measures)])


class Linter(Struct, frozen=True):
    """`allowed` are rules that a persona sets aside, and `names` those that the book has settled on.

    With no `language`, each text's own is used.
    """

    register: Register
    lexicon: Lexicon
    language: str = "en"
    voice: Voice | None = None
    allowed: Collection[str] = ()
    names: Collection[str] = ()

    def report(self, prose: Prose) -> Report:
        language = base_code(self.language or prose.language)
        allowed = {*self.register.allows, *self.allowed}
        english, voice = language == "en", self.voice
        applies = voice and (self.language or voice.language == language)
        card, own = (voice.card, voice.own_tells) if voice and applies else (None, None)
        tells = find_tells(prose, self.lexicon, allowed, own, self.names) if english else None
        found = tells.marks if tells else ()
        metrics = Metrics(prose, self.register, english, found)
        shown = sorted([*found, *(mark for mark in metrics.marks if mark.rule not in allowed)])
        return Report(prose, tells, card.compare(prose) if card else None, metrics.measures, tuple(shown))


def marks(text: str, register: str | Register = "", language: str = "en", home: Home | None = None) -> list[Mark]:
    """Return the spans to highlight, in order."""
    return list(survey(text, register, language, home).marks)


def survey(text: str, register: str | Register = "", language: str = "en", home: Home | None = None) -> Report:
    """Report on a text as it is typed. `home` adds the author's own registers and lexicon."""
    library, prose = Library(home), Prose(text)
    if isinstance(register, str):
        register = library.get(Register, register) if register else default_register(library, prose.is_story)
    return Linter(register, lexicon_of(library), language).report(prose)

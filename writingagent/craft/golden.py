"""The golden set: labelled drafts, and how a gate's verdicts on them are counted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..brain import files
from ..brain.home import Home
from ..brain.pages import read_fields, split_page
from ..domain.critique import Finding
from ..domain.errors import Damaged
from ..text.counting import count_words
from ..text.paragraphs import joined
from ..text.quotes import locate
from .cards import Card, shortfall
from .library import Library, sections
from .prose import Prose
from .surgery import PASSES
from .voice import Samples, Voice

Tested = Literal["mechanics", "tells", "grounding", "continuity", "substance", "voice"]
COMPUTED: tuple[Tested, ...] = ("mechanics", "tells", "grounding")
_PASSAGE = 900


class Case(Struct, frozen=True):
    """`fails` is empty for a sound draft. A catch must point at `planted`, where that is given."""

    id: str
    text: str
    purpose: str = ""
    before: str = ""
    register: str = "nonfiction"
    fails: tuple[Tested, ...] = ()
    planted: str = ""
    words: int = 0

    def is_caught(self, findings: Sequence[Finding]) -> bool:
        start, end = locate(self.text, self.planted) or (0, len(self.text))
        spans = [locate(self.text, finding.quote) for finding in findings]
        return any(span[0] < end and start < span[1] if span else not self.planted for span in spans)


class Tally(Struct, frozen=True):
    """Of `faulty` drafts the gate `missed` some, and of `sound` ones it raised `false_alarms`. Both list case ids."""

    gate: str
    faulty: int
    caught: int
    sound: int
    missed: tuple[str, ...]
    false_alarms: tuple[str, ...]


def cases(library: Library) -> list[Case]:
    pages = {page.stem: page for folder in library.folders for page in files.pages_in(folder / "golden")}
    return [_read(page) for page in pages.values()]


def tally(gate: Tested, results: Sequence[tuple[Case, Sequence[Finding]]]) -> Tally:
    """Only sound cases count for false alarms, since a draft with one fault may fairly be said to have another."""
    raised = [(case, [f for f in findings if f.blocking and _gate_of(f) == gate]) for case, findings in results]
    faulty = {case.id: case.is_caught(found) for case, found in raised if gate in case.fails}
    return _counted(gate, faulty, {case.id: bool(found) for case, found in raised if not case.fails})


def card_tallies(home: Home, strangers: Sequence[Case]) -> list[Tally]:
    """Tally each voice card that has enough samples to gate."""
    voices = Samples(home).voices().items()
    return [_card_tally(name or "any register", v, strangers) for (name, _), v in voices if not shortfall(v.words)]


def _card_tally(name: str, voice: Voice, strangers: Sequence[Case]) -> Tally:
    """Build a card without the last quarter of the samples, then try it on that quarter and on others' prose."""
    own = list(voice.passages.texts)
    card = Card(own[: len(own) * 3 // 4], voice.language)

    def rejected(texts: Sequence[str], label: str) -> dict[str, bool]:
        found = [card.compare(Prose(passage)) for passage in _gathered(texts)]
        return {f"{label} {n}": likeness.score < likeness.pass_mark for n, likeness in enumerate(found, 1)}

    others = rejected([case.text for case in strangers], "other prose")
    return _counted(f"voice card, {name}", others, rejected(own[len(own) * 3 // 4 :], "your passage"))


def _gathered(texts: Sequence[str]) -> list[str]:
    passages = [""]
    for text in texts:
        if count_words(passages[-1]) >= _PASSAGE:
            passages.append("")
        passages[-1] = joined([passages[-1], text])
    return passages[:-1] or passages


def _counted(gate: str, faulty: dict[str, bool], sound: dict[str, bool]) -> Tally:
    missed = (name for name in faulty if not faulty[name])
    alarms = (name for name in sound if sound[name])
    return Tally(gate, len(faulty), sum(faulty.values()), len(sound), tuple(missed), tuple(alarms))


def _gate_of(finding: Finding) -> str:
    """The author's own card is tallied apart, and a draft that the critic could not read was not caught."""
    if finding.rule in ("voice-card", "unchecked"):
        return ""
    return "tells" if finding.rule in (*PASSES, "tell-score") else finding.gate


def _read(path: Path) -> Case:
    front, body = split_page(files.read(path), path)
    parts = sections(body, "before", "text")
    if not parts["text"]:
        raise Damaged(f"{path} has no draft. Put it under the heading `## Text`.")
    case = read_fields(front | {"id": path.stem, "purpose": parts.pop("")} | parts, Case, path)
    if case.planted and not locate(case.text, case.planted):
        raise Damaged(f"{path}: the planted words are not in its text. Copy them exactly.")
    return case

"""Surgical passes: which sentences to mend for tells, telling and passives, and which edits to keep."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..domain.anchors import Mark, Span
from ..domain.critique import Finding
from ..text.anchors import aimed, anchor_at, find
from ..text.counting import count_words
from ..text.quotes import normalised, occurrences
from .lint import Linter, Report
from .preserving import lost, names_in
from .prose import Prose

_SHOWING = ("filter", "told-emotion", "emotion-cliche")
_EDGES = ("weak-opening", "weak-ending")
PASSES = ("tells", "showing", "passives")
STYLE_RULES = (*PASSES, "tell-score", "voice-card")
_MOST_SENTENCES, _MOST_IN_PASSING = 10, 3
_HEAVY_HABIT = 0.3


def operations(report: Report, linter: Linter) -> list[Finding]:
    """Return a finding for each sentence worth mending, the worst first. It blocks if its pass is over the limit."""
    prose = report.prose
    tells = report.tells
    rules = linter.lexicon.rules
    if not tells:
        return []
    at_fault = {measure.name for measure in report.measures if measure.fault}
    over = {"tells": not tells.passed, "showing": "filters" in at_fault, "passives": "passives" in at_fault}
    points = {part.name: part.points for part in tells.parts}

    def is_wanted(mark: Mark) -> bool:
        if mark.rule == "stock-name" or prose.is_quoted(mark.start):
            return False
        if mark.rule in rules:
            return not rules[mark.rule].habit or (over["tells"] and points.get(mark.rule, 0) >= _HEAVY_HABIT)
        return mark.rule in _EDGES or (mark.rule in ("filter", "passive") and over[_pass_of(mark)])

    def weight(marks: list[Mark]) -> float:
        return sum(1 + points.get(mark.rule, 0) for mark in marks)

    found = []
    for start, end, marks in sorted(_by_sentence(prose, filter(is_wanted, report.marks)), key=lambda s: -weight(s[2])):
        quotes: dict[str, list[str]] = {}
        for mark in marks:
            quotes.setdefault(mark.note, []).append(f"“{normalised(prose.text[mark.start : mark.end])}”")
        problem = " ".join(f"{', '.join(words)}: {note}" for note, words in quotes.items())
        blocking = any(over[_pass_of(mark)] or (over["tells"] and mark.rule in rules) for mark in marks)
        found.append(
            Finding("voice", problem, anchor_at(prose.text, (start, end)), blocking=blocking, rule=_pass_of(marks[0]))
        )
    needed = [finding for finding in found if finding.blocking][:_MOST_SENTENCES]
    return needed + [finding for finding in found if not finding.blocking][: max(0, _MOST_IN_PASSING - len(needed))]


class Surgeon:
    """Judges the edits of one patch. Those that answer the critic or the author are none of its business."""

    def __init__(self, text: str, findings: Sequence[Finding], linter: Linter, *, instructed: bool = False) -> None:
        self._text, self._linter = text, replace(linter, voice=None)
        self._flagged = [span for f in findings if f.rule in PASSES for span in _places(text, f)]
        others = [_places(text, f) for f in findings if f.rule not in PASSES]
        self._theirs = [span for spans in others for span in spans]
        self._only_surgery = not others and not instructed
        self.instructed = instructed
        self._anchors = [finding.anchor for finding in findings if finding.quote]
        self._names = names_in(text) if self._flagged else set[str]()

    def permits(self, words: str, replacement: str) -> bool:
        if not self._flagged or self.instructed:
            return True
        return all(self._permits(*span, replacement) for span in aimed(self._text, words, self._anchors))

    def _permits(self, start: int, end: int, replacement: str) -> bool:
        if any(a < end and start < b for a, b in self._theirs):
            return True
        if not (touched := [(a, b) for a, b in self._flagged if a < end and start < b]):
            return not self._only_surgery
        # The edit is judged in its paragraph, where speech can be told from narration.
        left = self._text[:start].rpartition("\n\n")[2]
        right = self._text[end:].partition("\n\n")[0]
        head = self._text[start : min(touched)[0]]
        tail = self._text[max(b for _, b in touched) : end]
        new = normalised(replacement)
        if not (new.startswith(normalised(head)) and new.endswith(normalised(tail))):
            return False
        before, after = left + self._text[start:end] + right, left + replacement + right
        sane = count_words(replacement) <= 2 * count_words(self._text[start:end]) + 15
        return sane and not lost(before, after, quotations=True, names=self._names) and self._is_better(before, after)

    def _is_better(self, before: str, after: str) -> bool:
        old, new = (Counter(mark.rule for mark in self._linter.report(Prose(text)).marks) for text in (before, after))
        rules = self._linter.lexicon.rules
        counted = {*rules, *_SHOWING, *_EDGES, "passive"} - {"one-liner" if not old["one-liner"] else ""}
        swapped = any(new[name] > old[name] for name in counted if name in rules and not rules[name].habit)
        return not swapped and sum(new[name] for name in counted) < sum(old[name] for name in counted)


def _places(text: str, finding: Finding) -> list[Span]:
    """A finding that names no one copy of its quote may be about any."""
    span = find(finding.anchor, text)
    return [span] if span else occurrences(text, finding.quote)


def _by_sentence(prose: Prose, marks: Iterable[Mark]) -> list[tuple[int, int, list[Mark]]]:
    """Group marks by sentence. Sentences that one mark spans go together, so that no two edits need overlap."""
    groups: list[tuple[int, int, list[Mark]]] = []
    for mark in marks:
        start, end = prose.sentence_at(mark.start)[0], prose.sentence_at(mark.end - 1)[1]
        first, last, held = groups.pop() if groups and start < groups[-1][1] else (start, end, [])
        held.append(mark)
        groups.append((first, max(last, end), held))
    return groups


def _pass_of(mark: Mark) -> str:
    return "showing" if mark.rule in _SHOWING else "passives" if mark.rule == "passive" else "tells"

"""Craft metrics. A register says which of them apply; outside English only rhythm and openings do."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct

from ..domain.anchors import Mark
from . import grammar
from .layers import Metric, Register
from .prose import Prose, variation

_ANY_LANGUAGE = ("rhythm", "openings")
_SYLLABLE = re.compile(r"[aeiouy]+")
_SILENT = re.compile(r"(?:[^aeioul]e|[^aeioutd]ed|[^aeiouscgxzh]es)$")
_SENSES = {
    "sight": "red blue green yellow white black grey gray brown bright dark pale light shadow shone glare colour color",
    "sound": "loud quiet noise sound rang creak creaked rattle rattled click clicked bang hum echo whistle shout knock",
    "touch": "cold warm hot wet dry damp rough smooth soft sharp sticky heavy ache itch sore numb cool gritty greasy",
    "smell": "smell smelled smelt stink stank reek reeked scent odour odor smoke perfume musty sniffed",
    "taste": "taste tasted sweet sour bitter salt salty stale tongue chewed swallowed flavour flavor",
}
_SENSE_OF = {word: sense for sense, words in _SENSES.items() for word in words.split()}
_PARTICULAR = re.compile(r"\d[\d,.]*|[a-z,] +[A-Z][a-z]")
# Rates are in 1,000 words, and the rest are shares. Few passages of published prose pass these.
_FLAT, _PASSIVE_SHARE, _ADVERBS, _FILTERS, _BOOKISMS, _SPARSE = 0.33, 0.4, 28, 9, 4, 3
_FEWEST_WORDS, _FEWEST_MARKS = 100, 4


class Measure(Struct, frozen=True):
    """`fault` is empty while the value is within what the register allows."""

    name: str
    value: float
    shown: str
    fault: str = ""

    def __str__(self) -> str:
        return f"{self.shown} ({self.fault})" if self.fault else self.shown


class Metrics:
    """Each metric is the method of its name, which also adds the spans that it counted to `marks`."""

    def __init__(self, prose: Prose, register: Register, english: bool, tells: Sequence[Mark] = ()) -> None:
        self._prose, self._register, self._tells = prose, register, tells
        self.marks: list[Mark] = []
        names: list[Metric] = [name for name in register.metrics if english or name in _ANY_LANGUAGE]
        self.measures: tuple[Measure, ...] = tuple(getattr(self, name)() for name in names if prose.words)

    def rhythm(self) -> Measure:
        spread, lengths = variation(self._prose.lengths), self._prose.lengths
        shown = f"sentences of {fmean(lengths):.0f} words, varying by {spread:.0%}"
        return self._measure("rhythm", spread, shown, spread < _FLAT and len(lengths) >= 10, "monotonous")

    def openings(self) -> Measure:
        found = self._kept(grammar.repeated_openings(self._prose))
        often = found >= _FEWEST_MARKS and found > len(self._prose.sentences) / 15
        return self._measure("openings", found, f"repeated openings {found}", often, "repetitive")

    def passives(self) -> Measure:
        found = self._kept(grammar.passives(self._prose))
        # Long sentences have more verbs, so the share is of so many average ones.
        share = found / max(len(self._prose.sentences), self._prose.words / 15)
        return self._measure("passives", share, f"passives {found}", share > _PASSIVE_SHARE and found >= _FEWEST_MARKS)

    def adverbs(self) -> Measure:
        return self._rated("adverbs", "adverbs", self._kept(grammar.adverbs(self._prose)), _ADVERBS)

    def grade(self) -> Measure:
        """Flesch-Kincaid."""
        words = Counter({word: n for word, n in Counter(self._prose.tokens).items() if word[0].isalnum()})
        syllables = sum(n * max(1, len(_SYLLABLE.findall(w)) - bool(_SILENT.search(w))) for w, n in words.items())
        grade = max(0, 0.39 * fmean(self._prose.lengths) + 11.8 * syllables / max(1, words.total()) - 15.59)
        low, high = self._register.grade
        outside = not low - 1 <= grade <= high + 1
        return self._measure("grade", grade, f"reading grade {grade:.0f}", outside, f"{low} to {high} suits")

    def cliches(self) -> Measure:
        found = sum(mark.rule in ("cliche", "emotion-cliche") for mark in self._tells)
        return self._measure("cliches", found, f"clichés {found}", found > 1 and self._prose.rate(found) > 1)

    def specificity(self) -> Measure:
        rate = self._prose.rate(len(_PARTICULAR.findall(self._prose.plain)))
        vague = rate < _SPARSE and self._prose.words > 300
        return self._measure(
            "specificity", rate, f"names and numbers {rate:.0f} in 1,000 words", vague, "few particulars"
        )

    def edges(self) -> Measure:
        weak = list(grammar.weak_edges(self._prose, [mark for mark in self._tells if mark.rule == "wrap-up"]))
        shown = " and ".join(mark.rule.replace("-", " ") for mark in weak) or "no stock opening or ending"
        return self._measure("edges", self._kept(weak), shown, bool(weak), "stock")

    def filters(self) -> Measure:
        return self._rated("filters", "filter verbs", self._kept(grammar.filters(self._prose)), _FILTERS)

    def dialogue(self) -> Measure:
        share = self._prose.narration.count('"') / len(self._prose.narration)
        return self._measure("dialogue", share, f"dialogue {share:.0%}", share > 0.85, "little but talk")

    def bookisms(self) -> Measure:
        return self._rated("bookisms", "showy speech tags", self._kept(grammar.bookisms(self._prose)), _BOOKISMS)

    def viewpoint(self) -> Measure:
        return self._held("viewpoint", *grammar.viewpoint(self._prose))

    def tense(self) -> Measure:
        return self._held("tense", *grammar.tense(self._prose))

    def senses(self) -> Measure:
        found = Counter(filter(None, map(_SENSE_OF.get, self._prose.tokens)))
        rate = self._prose.rate(found.total())
        shown = f"sense words {rate:.0f} in 1,000, from {len(found)} of 5 senses"
        return self._measure("senses", rate, shown, rate < _SPARSE / 2 and self._prose.words > 500, "little to sense")

    def _held(self, name: str, held: str, slips: list[Mark]) -> Measure:
        return self._measure(
            name, self._kept(slips), held or f"{name} unclear", bool(slips), f"possible slips: {len(slips)}"
        )

    def _rated(self, name: str, label: str, found: int, most: float) -> Measure:
        rate = self._prose.rate(found)
        return self._measure(name, rate, f"{label} {rate:.0f} in 1,000 words", rate > most and found >= _FEWEST_MARKS)

    def _measure(self, name: str, value: float, shown: str, at_fault: bool, fault: str = "too many") -> Measure:
        return Measure(name, round(value, 3), shown, fault if at_fault and self._prose.words >= _FEWEST_WORDS else "")

    def _kept(self, marks: Iterable[Mark]) -> int:
        before = len(self.marks)
        self.marks += marks
        return len(self.marks) - before

"""Having a model compare the facts that could clash. Each pair is paid for once."""

from collections import defaultdict
from heapq import nlargest
from math import log
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..brain.project import Project
from ..domain.canon import Contradiction, Fact
from ..domain.fingerprints import digest
from ..text.counting import count_tokens
from ..text.language import base_code
from ..text.paragraphs import one_line
from ..text.quotes import locate
from ..text.terms import stems
from .clashes import contradiction, pair_id, plain_clashes
from .search import wording
from .store import Canon, Numbered, gives_way
from .topics import topics

if TYPE_CHECKING:
    from ..hosts.models import Models

AT_ONCE = 4
Verdict = Literal["fine", "contradiction", "duplicate", "change", "revelation", "dismissed"]
_LASTING = ("trait", "relationship", "rule", "status")
_SHARED = ("relationship", "possession", "status", "rule")
_PARTNERS, _MOST_PAIRS, _COMMON = 2, 40, 50
# How many characters on each side of a quote may show why it differs from an earlier one.
_AROUND = 200


class _Record(Struct, frozen=True, omit_defaults=True):
    """Either facts that have had their turn, or a verdict on a pair."""

    compared: tuple[str, ...] = ()
    pair: str = ""
    verdict: Verdict = "fine"
    reason: str = ""
    sides: tuple[str, ...] = ()


class Batch(Struct):
    compared: list[str] = []
    pairs: list[tuple[Numbered, Numbered]] = []


class Comparisons:
    """`run/consolidation.jsonl`: what has been compared, and what came of it."""

    def __init__(self, project: Project) -> None:
        self._path = project.run_folder / "consolidation.jsonl"
        records = project.parsed.get(self._path, _read_records)
        self.compared = {fact for record in records for fact in record.compared}
        self.verdicts = {record.pair: record for record in records if record.pair}
        self.dismissed = {pair for pair, record in self.verdicts.items() if record.verdict == "dismissed"}
        self.pairs = {record.sides for record in records if record.sides}

    def contradictions(self, canon: Canon) -> list[Contradiction]:
        found = [record for record in self.verdicts.values() if record.verdict == "contradiction"]
        facts = {fact_id(pair[1]): pair for pair in canon.established()} if found else {}
        numbers = canon.numbers()
        there = [(r.reason, [facts[side] for side in r.sides]) for r in found if all(s in facts for s in r.sides)]
        return [
            contradiction(reason, first[1], second[1])
            for reason, (first, second) in there
            if not _is_explained(first, second, numbers)
        ]

    def dismiss(self, clash: Contradiction) -> None:
        self.add([_Record(pair=clash.id, verdict="dismissed")])

    def add(self, records: list[_Record]) -> None:
        files.append(self._path, records)


def comparable(fact: Fact) -> bool:
    return fact.kind not in ("setup", "advance", "payoff", "voice") and not fact.repeats and not fact.is_false


def batches(canon: Canon, window: int) -> list[Batch]:
    """Pair each fact that has not had its turn with the few most like it, in batches that fit the window."""
    ledger = Comparisons(canon.project)
    names = canon.names()
    numbers = canon.numbers()
    pages: dict[str, list[Numbered]] = defaultdict(list)
    facts = [pair for pair in canon.established() if comparable(pair[1])]
    for pair in facts:
        # "Tom is Mara's brother" bears on Mara's page as well as on Tom's.
        linked = filter(None, map(names.exact, pair[1].links)) if pair[1].kind in _SHARED else ()
        for name in {pair[1].entity, *(entity.name for entity in linked)}:
            pages[name].append(pair)
    suspects = _suspects(canon, facts)
    is_english = base_code(canon.project.plan.language) in ("", "en")
    found = [Batch()]
    seen = set(ledger.verdicts)
    room = 0
    for name, facts in sorted(pages.items()):
        new = [place for place, (_, fact) in enumerate(facts) if fact_id(fact) not in ledger.compared]
        if not new:
            continue
        likeness = _Likeness(name, facts, is_english=is_english)
        for place in new:
            alike = [(facts[min(place, other)], facts[max(place, other)]) for other in likeness.nearest(place)]
            for first, second in (*suspects[fact_id(facts[place][1])], *alike):
                is_passing = gives_way(first[1]) and first[1].attribute == second[1].attribute
                pair = pair_id(first[1], second[1])
                if pair not in seen and not is_passing and not _is_explained(first, second, numbers):
                    seen.add(pair)
                    found[-1].pairs.append((first, second))
                    room += count_tokens(_shown(canon, 1, (first, second)))
            found[-1].compared.append(fact_id(facts[place][1]))
            if len(found[-1].pairs) >= _MOST_PAIRS or room > window // 3:
                found, room = [*found, Batch()], 0
    return [batch for batch in found if batch.compared]


def _suspects(canon: Canon, facts: list[Numbered]) -> dict[str, list[tuple[Numbered, Numbered]]]:
    """Return, by the later fact, the pairs that a reading or code found at odds. The text may yet explain them."""
    by_mark = {pair[1].mark: pair for pair in facts}
    numbered = {pair[1]: pair for pair in facts}
    pairs = [(by_mark[pair[1].against], pair) for pair in facts if pair[1].against and pair[1].against in by_mark]
    for clash in plain_clashes(canon):
        if clash.first in numbered and clash.second in numbered:
            pairs.append((numbered[clash.first], numbered[clash.second]))
    found = defaultdict(list)
    for first, second in pairs:
        found[fact_id(second[1])].append((first, second))
    return found


def _is_explained(first: Numbered, second: Numbered, numbers: dict[str, int]) -> bool:
    """A fact that has ended clashes with nothing later, and one that was only believed with nothing at all."""
    is_over = not first[1].lapsed and numbers.get(first[1].ended, second[0] + 1) <= second[0]
    return is_over or first[1].is_false or second[1].is_false


async def judge(models: "Models", canon: Canon, batch: Batch) -> None:
    """Get the verdicts on a batch, and act on those that need no decision: repeats, changes and revelations."""
    from .judging import verdicts

    asked = [pair for pair in batch.pairs if pair[0][1].statement != pair[1][1].statement]
    given = await verdicts(models, canon.project.plan, [_shown(canon, n, pair) for n, pair in enumerate(asked, 1)])
    results = {pair: given.get(number, ("fine", "", "")) for number, pair in enumerate(asked, 1)}
    records = [_Record(tuple(batch.compared))]
    marks: dict[str, dict[str, object]] = defaultdict(dict)
    # If several later facts end one, the earliest of them is where it ends.
    for pair in sorted(batch.pairs, key=lambda pair: -pair[1][0]):
        (_, first), (_, second) = pair
        verdict, reason, shown_by = results.get(pair, ("duplicate", "", ""))
        if verdict == "duplicate" and not second.by_author:
            marks[fact_id(second)]["repeats"] = first.mark
        elif verdict in ("change", "revelation"):
            text = _text_of(canon, second)
            span = locate(text, shown_by)
            if not span:
                verdict, reason = "contradiction", f"{reason} The text does not show this happening."
            elif not first.by_author and (not first.ended or first.lapsed):
                ending = {"ended": second.unit, "ending": text[slice(*span)], "lapsed": False}
                marks[fact_id(first)] |= ending | {"revealed": verdict == "revelation"}
        records.append(_Record((), pair_id(first, second), verdict, reason, (fact_id(first), fact_id(second))))
    if marks:
        canon.change(lambda fact: replace(fact, **marks[fact_id(fact)]) if fact_id(fact) in marks else fact)
    Comparisons(canon.project).add(records)


def stands(canon: Canon, side: Fact) -> bool:
    """Whether one side of a contradiction is still in the text, or on its page."""
    if side.quote and side.verified:
        return locate(canon.project.manuscript.text(canon.project.unit(side.unit)), side.quote) is not None
    return any(fact_id(fact) == fact_id(side) for _, fact in canon.established())


def strike(canon: Canon, side: Fact) -> None:
    canon.change(lambda fact: replace(fact, withdrawn=True, by_author=True) if fact_id(fact) == fact_id(side) else fact)


def provenance(project: Project, fact: Fact) -> str:
    if fact.by_author or not fact.unit:
        return f"your line on the page of {fact.entity}"
    return f"{project.plan.noun} {project.unit(fact.unit).number}" + ("" if fact.verified else ", unverified")


class _Likeness:
    """Finds the facts of one page that could clash with a given one, without comparing all with all."""

    def __init__(self, name: str, facts: list[Numbered], *, is_english: bool) -> None:
        self._facts, own = [fact for _, fact in facts], stems(name)
        self._words = [(stems(fact.statement) - own) | {f"={fact.attribute}"} - {"="} for fact in self._facts]
        self._topics = [topics(fact) for fact in self._facts]
        self._with: dict[str, list[int]] = defaultdict(list)
        for place, fact in enumerate(self._facts):
            for word in (*self._words[place], *(f"#{topic}" for topic in self._topics[place])):
                self._with[word].append(place)
            # In other languages, nothing tells what a line without a topic is about.
            if fact.kind in _LASTING and not is_english:
                self._with["#"].append(place)

    def nearest(self, place: int) -> list[int]:
        fact = self._facts[place]
        scores = defaultdict(float)
        size = len(self._facts)
        for word in self._words[place]:
            # A word that is on much of a page, such as "owned", says nothing about which facts belong together.
            if len(places := self._with[word]) <= max(4, min(_COMMON, size // 4)) or word[0] == "=":
                for other in places[-_COMMON:]:
                    scores[other] += log(1 + size / len(places)) * (3 if word[0] == "=" else 1)
        # Facts can clash with no word in common, as "an only child" and "her brother" do. Two things owned cannot.
        for topic in self._topics[place] - {"belongings"}:
            for other in self._with[f"#{topic}"][:_COMMON]:
                if fact.kind in _LASTING or self._facts[other].kind in _LASTING:
                    scores[other] += 1
        for other in self._with["#"][:_COMMON] if fact.kind in _LASTING else ():
            if not (self._topics[place] and self._topics[other]):
                scores[other] += 0.1
        others = (other for other in sorted(scores) if self._facts[other].unit != fact.unit)
        return nlargest(_PARTNERS * (2 if fact.kind in _LASTING else 1), others, key=scores.__getitem__)


def _shown(canon: Canon, number: int, pair: tuple[Numbered, Numbered]) -> str:
    def side(unit: int, fact: Fact, words: str) -> str:
        quote = f" “{words}”" if words and words not in fact.statement else ""
        return f"[{'author' if fact.by_author else unit}] {wording(fact)}{quote}"

    first, second = pair[0][1], pair[1][1]
    is_rival = second.against == first.mark or (first.attribute == second.attribute and first.value != second.value)
    words = _in_context(canon, second) if is_rival else second.quote
    return f"{number}. {side(*pair[0], one_line(first.quote))}\n{side(*pair[1], one_line(words))}"


def _in_context(canon: Canon, fact: Fact) -> str:
    text = _text_of(canon, fact)
    span = locate(text, fact.quote)
    return text[max(0, span[0] - _AROUND) : span[1] + _AROUND] if span else fact.quote


def _text_of(canon: Canon, fact: Fact) -> str:
    project = canon.project
    return next((project.manuscript.text(unit) for unit in project.units if unit.id == fact.unit), "")


def fact_id(fact: Fact) -> str:
    return f"{fact.unit}/{digest(fact.statement)[:8] if fact.by_author else fact.mark}"


def _read_records(path: Path) -> list[_Record]:
    return [record for records in files.records(path, list[_Record]) for record in records]

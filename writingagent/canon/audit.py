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
from ..text.quotes import locate
from ..text.terms import stems
from .clashes import contradiction, pair_id, plain_clashes
from .search import wording
from .store import Canon, Numbered

if TYPE_CHECKING:
    from ..hosts.models import Models

AT_ONCE = 4
Verdict = Literal["fine", "contradiction", "duplicate", "change", "dismissed"]
_LASTING = ("trait", "relationship", "rule", "status")
_SHARED = ("relationship", "possession", "status", "rule")
_PARTNERS, _MOST_PAIRS, _COMMON = 2, 40, 50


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


class Ledger:
    """`run/consolidation.jsonl`: what has been compared, and what came of it."""

    def __init__(self, project: Project) -> None:
        self._path = project.run_folder / "consolidation.jsonl"
        records = project.parsed.get(self._path, _read_records)
        self.compared = {fact for record in records for fact in record.compared}
        self.verdicts = {record.pair: record for record in records if record.pair}
        self.dismissed = {pair for pair, record in self.verdicts.items() if record.verdict == "dismissed"}

    def contradictions(self, canon: Canon) -> list[Contradiction]:
        found = [record for record in self.verdicts.values() if record.verdict == "contradiction"]
        facts = {_id(fact): fact for _, fact in canon.established()} if found else {}
        return [
            contradiction(record.reason, *(facts[side] for side in record.sides))
            for record in found
            if all(side in facts for side in record.sides)
        ]

    def dismiss(self, clash: Contradiction) -> None:
        self.add([_Record(pair=clash.id, verdict="dismissed")])

    def add(self, records: list[_Record]) -> None:
        files.append(self._path, records)


def batches(canon: Canon, window: int) -> list[Batch]:
    """Pair each fact that has not had its turn with the few most like it, in batches that fit the window."""
    ledger = Ledger(canon.project)
    names = canon.names()
    numbers = canon.numbers()
    pages: dict[str, list[Numbered]] = defaultdict(list)
    for pair in canon.established():
        if pair[1].kind not in ("setup", "advance", "payoff", "voice") and not pair[1].repeats:
            # "Tom is Mara's brother" bears on Mara's page as well as on Tom's.
            linked = filter(None, map(names.exact, pair[1].links)) if pair[1].kind in _SHARED else ()
            for name in {pair[1].entity, *(entity.name for entity in linked)}:
                pages[name].append(pair)
    found = [Batch()]
    seen = {*ledger.verdicts, *(clash.id for clash in plain_clashes(canon))}
    room = 0
    for name, facts in sorted(pages.items()):
        new = [place for place, (_, fact) in enumerate(facts) if _id(fact) not in ledger.compared]
        if not new:
            continue
        likeness = _Likeness(name, facts)
        for place in new:
            for other in likeness.nearest(place):
                first, second = facts[min(place, other)], facts[max(place, other)]
                # A status gives way to the next of its sort, and a fact that has ended clashes with nothing later.
                plain = first[1].kind == "status" and first[1].attribute == second[1].attribute != ""
                over = not first[1].lapsed and numbers.get(first[1].ended, second[0] + 1) <= second[0]
                if (pair := pair_id(first[1], second[1])) not in seen and not over and not plain:
                    seen.add(pair)
                    found[-1].pairs.append((first, second))
                    room += count_tokens(_shown(1, (first, second)))
            found[-1].compared.append(_id(facts[place][1]))
            if len(found[-1].pairs) >= _MOST_PAIRS or room > window // 3:
                found, room = [*found, Batch()], 0
    return [batch for batch in found if batch.compared]


async def judge(models: "Models", canon: Canon, batch: Batch) -> None:
    """Get the verdicts on a batch, and act on those that need no decision: repeats, and changes over time."""
    from .judging import verdicts

    asked = [pair for pair in batch.pairs if pair[0][1].statement != pair[1][1].statement]
    given = await verdicts(models, canon.project.plan, [_shown(n, pair) for n, pair in enumerate(asked, 1)])
    results = {pair: given.get(number, ("fine", "")) for number, pair in enumerate(asked, 1)}
    records, marks = [_Record(tuple(batch.compared))], {}
    for pair in batch.pairs:
        (_, first), (_, second) = pair
        verdict, reason = results.get(pair, ("duplicate", ""))
        records.append(_Record((), pair_id(first, second), verdict, reason, (_id(first), _id(second))))
        if verdict == "duplicate" and not second.by_author:
            marks[_id(second)] = {"repeats": first.mark}
        elif verdict == "change" and second.quote and second.verified and not (first.by_author or first.ended):
            marks[_id(first)] = {"ended": second.unit, "ending": second.quote}
    if marks:
        canon.change(lambda fact: replace(fact, **marks[_id(fact)]) if _id(fact) in marks else fact)
    Ledger(canon.project).add(records)


def stands(canon: Canon, side: Fact) -> bool:
    """Whether one side of a contradiction is still in the text, or on its page."""
    if side.quote and side.verified:
        return locate(canon.project.manuscript.text(canon.project.unit(side.unit)), side.quote) is not None
    return any(_id(fact) == _id(side) for _, fact in canon.established())


def strike(canon: Canon, side: Fact) -> None:
    canon.change(lambda fact: replace(fact, withdrawn=True, by_author=True) if _id(fact) == _id(side) else fact)


def provenance(project: Project, fact: Fact) -> str:
    if fact.by_author or not fact.unit:
        return f"your line on the page of {fact.entity}"
    return f"{project.plan.noun} {project.unit(fact.unit).number}" + ("" if fact.verified else ", unverified")


class _Likeness:
    """Finds the facts of one page that could clash with a given one, without comparing all with all."""

    def __init__(self, name: str, facts: list[Numbered]) -> None:
        self._facts, own = [fact for _, fact in facts], stems(name)
        self._words = [(stems(fact.statement) - own) | {f"={fact.attribute}"} - {"="} for fact in self._facts]
        self._with: dict[str, list[int]] = defaultdict(list)
        for place, fact in enumerate(self._facts):
            for word in self._words[place]:
                self._with[word].append(place)
            if fact.kind in _LASTING:
                self._with[f"#{fact.kind}"].append(place)

    def nearest(self, place: int) -> list[int]:
        fact = self._facts[place]
        scores = defaultdict(float)
        size = len(self._facts)
        for word in self._words[place]:
            # A word that is on much of a page, such as "owned", says nothing about which facts belong together.
            if len(places := self._with[word]) <= max(4, min(_COMMON, size // 4)) or word[0] == "=":
                for other in places[-_COMMON:]:
                    scores[other] += log(1 + size / len(places))
        # Lasting facts can clash with no word in common, as "an only child" and "her brother" do.
        for kind in _LASTING if fact.kind in _LASTING else ():
            for other in self._with[f"#{kind}"][:_COMMON]:
                scores[other] += 0.2 if kind == fact.kind else 0.1
        others = (other for other in sorted(scores) if self._facts[other].unit != fact.unit)
        return nlargest(_PARTNERS * (2 if fact.kind in _LASTING else 1), others, key=scores.__getitem__)


def _shown(number: int, pair: tuple[Numbered, Numbered]) -> str:
    def side(unit: int, fact: Fact) -> str:
        quote = f" “{fact.quote}”" if fact.quote and fact.quote not in fact.statement else ""
        return f"[{'author' if fact.by_author else unit}] {wording(fact)}{quote}"

    return f"{number}. {side(*pair[0])}\n{side(*pair[1])}"


def _id(fact: Fact) -> str:
    return f"{fact.unit}/{digest(fact.statement)[:8] if fact.by_author else fact.mark}"


def _read_records(path: Path) -> list[_Record]:
    return [record for records in files.records(path, list[_Record]) for record in records]

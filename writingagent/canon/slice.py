"""The context slice: what a unit's prompts are shown of the book so far, ranked to fit a budget."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, islice, zip_longest
from typing import TypeVar

from msgspec import Struct

from ..domain.book import Section, Unit
from ..domain.canon import Entity, Fact
from ..text.counting import count_tokens
from ..text.diff import hunks
from ..text.paragraphs import one_line, sentence_spans
from ..text.similarity import Embedder
from ..text.terms import stems
from .clashes import cast_of, narration
from .graph import salience
from .search import around, passages_about, wording, wordings_about
from .store import Canon, Numbered
from .threads import threads

T = TypeVar("T")
_AUTHOR = "The author's own canon, which outranks all else"
_EDITS = "Recent edits to earlier text, which outrank the summaries"
_STORY, _CANON, _THREADS, _PASSAGES = "So far", "Canon", "Threads still open", "Earlier passages"
_UNKNOWN = "What the viewpoint character does not know, unless told since"
_NARRATOR = re.compile(r"\b(?:I|[Jj]e|[Яя])\b|我")
_STANDING = ("status", "trait", "voice")
_MATCHES, _BY_MEANING, _LEAST_LIKENESS = 14, 6, 0.25
_IN_A_LINE, _SPANS = 10, 8
_LONGEST_LINE, _EDIT_LINES = 900, 8


class _Line(Struct, frozen=True):
    heading: str
    place: int
    text: str
    why: str
    subject: str = ""


def build_slice(
    canon: Canon,
    unit: Unit,
    as_of: int,
    budget: int,
    model: Embedder | None = None,
    *,
    summarised: Collection[int] = (),
    verbatim: Collection[int] = (),
) -> list[Section]:
    """Return the best of canon as of unit `as_of` that fits in `budget` tokens.

    Each tier first gets no more than its share, so that none crowds out the rest, and what is left over then goes to
    them in the same order. `summarised` and `verbatim` are the numbers of the units that the prompt tells already.
    """
    ranking = _Ranking(canon, unit, as_of, model)
    tiers = [(share, list(lines)) for share, lines in ranking.tiers(summarised, verbatim)] if budget > 0 else []
    subjects: set[tuple[str, str]] = set()
    taken: set[str] = set()
    headings: dict[str, list[_Line]] = defaultdict(list)
    left = budget
    for share, lines in [*tiers, *((1.0, lines) for _, lines in tiers)]:
        allowed = round(budget * share)
        for line in lines:
            cost = count_tokens(line.text) + 1 + (0 if line.heading in headings else count_tokens(line.heading) + 2)
            if line.subject and (line.heading, line.subject) not in subjects:
                cost += count_tokens(line.subject) + 1
            if f"{line.subject}{line.text}" not in taken and cost <= min(left, allowed):
                left, allowed = left - cost, allowed - cost
                taken.add(f"{line.subject}{line.text}")
                subjects.add((line.heading, line.subject))
                headings[line.heading].append(line)
    order = (_AUTHOR, _STORY, _EDITS, _CANON, _THREADS, _UNKNOWN, _PASSAGES)
    return [_grouped(heading, headings[heading]) for heading in order if heading in headings]


def fact_line(number: int, fact: Fact, noun: str) -> str:
    """Return a fact as it stands under its subject, with the unit that it is from."""
    return one_line(fact.statement) + (f" ({noun} {number})" if number else "")


def _grouped(heading: str, lines: list[_Line]) -> Section:
    rows = []
    ordered = sorted(lines, key=lambda line: (line.subject, line.place))
    for subject, group in groupby(ordered, lambda line: line.subject):
        rows += [(f"{subject}:", "")] if subject else []
        rows += [(f"- {line.text}", line.why) for line in group]
    return Section(heading, "\n".join(text for text, _ in rows), reasons=tuple(why for _, why in rows))


class _Ranking:
    def __init__(self, canon: Canon, unit: Unit, as_of: int, model: Embedder | None) -> None:
        self.canon, self.unit, self.as_of, self.model = canon, unit, as_of, model
        self.names = canon.names()
        self.numbers = canon.numbers(as_of)
        self.facts = canon.facts(as_of)
        self.points = [point for point in (unit.purpose, *unit.beats, unit.setup, unit.payoff, unit.notes) if point]
        self.query = "\n".join(self.points)
        self.words = stems(self.query)
        self.viewpoint = self.names.find(unit.viewpoint) if unit.viewpoint else None
        listed = [
            self.viewpoint,
            *map(self.names.find, unit.cast),
            *(m.entity for m in self.names.mentions(self.query)),
        ]
        self.cast: dict[str, Entity] = {entity.name: entity for entity in listed if entity}
        self.about: dict[str, list[Numbered]] = defaultdict(list)
        for pair in self.facts:
            self.about[pair[1].entity].append(pair)
        self.earlier = [u for u in canon.project.units[: min(as_of, max(0, unit.number - 2))] if u.id in self.numbers]
        self._witnessed: dict[int, bool] = {}

    def tiers(self, summarised: Collection[int], verbatim: Collection[int]) -> Iterator[tuple[float, Iterable[_Line]]]:
        """Yield each tier's share of the budget and its lines, the most needed first."""
        near = [u for u in self.earlier if u.id in self.unit.depends_on][-2:] + self.earlier[-2:]
        near = [u for u in near if u.number not in summarised and u.number not in verbatim]
        far = [] if summarised else [u for u in self.earlier if u not in near and u.number not in verbatim]
        yield 0.5, self._authors_own()
        yield 0.3, self._edits()
        yield 0.3, self._in_turn(_STANDING, "a standing trait of the cast", 16)
        yield 0.3, self._matches()
        yield 0.1, self._in_turn(("unaware",), "what one of the cast does not know", 6)
        rules = [pair for pair in self.facts if pair[1].kind == "rule"]
        yield 0.1, (self._line(pair, "a rule of this world") for pair in self._closest(rules)[:20])
        yield 0.1, self._threads()
        yield 0.25, (self._summary(u, "recent or depended on") for u in reversed(near) if self.canon.summary(u).text)
        yield 0.1, self._neighbours()
        yield 0.2, self._far_story(far)
        yield 0.1, self._in_turn(("relationship", "knowledge", "possession", "event"), "lately, about the cast", 6)
        yield 0.05, (self._line(pair, "the latest on the timeline") for pair in self.about["Timeline"][:-3:-1])
        yield 0.15, self._passages(verbatim)

    def _line(self, pair: Numbered, why: str) -> _Line:
        number, fact = pair
        if fact.by_author:
            return _Line(_AUTHOR, number, wording(fact), "you wrote it")
        text, name = fact_line(number, fact, self.canon.project.plan.noun), self._name(number)
        if self.viewpoint and fact.kind == "unaware" and fact.entity == self.viewpoint.name:
            return _Line(_UNKNOWN, number, text, f"the text says so in {name}", fact.entity)
        if self.viewpoint and fact.kind in ("event", "cause", "knowledge", "status") and not self._saw(number, fact):
            return _Line(_UNKNOWN, number, text, f"{why}; {self.viewpoint.name} is not in {name}", fact.entity)
        return _Line(_CANON, number, text, f"{why}, from {name}" if number else why, fact.entity)

    def _name(self, number: int) -> str:
        return f"{self.canon.project.plan.noun} {number}"

    def _saw(self, number: int, fact: Fact) -> bool:
        """Whether the viewpoint character is in the unit. An unnamed narrator is taken to be them."""
        if not number or not self.viewpoint or fact.entity == self.viewpoint.name:
            return True
        if number not in self._witnessed:
            unit = self.canon.project.units[number - 1]
            text = self.canon.project.manuscript.text(unit)
            self._witnessed[number] = (
                self.viewpoint.name in cast_of(unit, self.names)
                or bool(not unit.viewpoint and _NARRATOR.search(narration(text)))
                or any(mention.entity.name == self.viewpoint.name for mention in self.names.mentions(text))
            )
        return self._witnessed[number]

    def _closest(self, facts: list[Numbered]) -> list[Numbered]:
        return sorted(facts, key=lambda pair: -len(stems(pair[1].statement) & self.words))

    def _authors_own(self) -> Iterator[_Line]:
        own = [pair for pair in self.facts if pair[1].by_author]
        own += [(0, note) for entity in self.canon.entities() for note in entity.noted]
        for _, fact in sorted(self._closest(own), key=lambda pair: pair[1].entity not in self.cast):
            for piece in _in_pieces(fact.statement):
                yield _Line(_AUTHOR, 0, f"{fact.entity}: {piece}", "you wrote it")

    def _edits(self) -> Iterator[_Line]:
        edited = reversed(self.canon.recent_edits(self.as_of))
        return _alternating(islice(self._changes(unit, before, now.text), _EDIT_LINES) for unit, before, now in edited)

    def _changes(self, unit: Unit, before: str, now: str) -> Iterator[_Line]:
        why, name = "changed lately", self._name(unit.number).capitalize()
        for hunk in hunks(before, now) if before else ():
            if fresh := _only_in(hunk.after, hunk.before):
                yield from (_Line(_EDITS, unit.number, f"{name} now says: {piece}", why) for piece in _in_pieces(fresh))
            elif cut := _only_in(hunk.before, hunk.after):
                yield _Line(_EDITS, unit.number, f"{name} no longer says: {cut[:200]}", why)

    def _in_turn(self, kinds: tuple[str, ...], why: str, each: int) -> Iterator[_Line]:
        """Take the cast's facts one from each in turn, so that a lead's long page cannot crowd out the others."""
        queues = []
        for name in self.cast:
            # What a person looks like is said first, and how things stand with them last.
            by_kind = [[pair for pair in self.about[name] if pair[1].kind == kind] for kind in kinds]
            by_kind = [found if kind == "trait" else found[::-1] for kind, found in zip(kinds, by_kind, strict=True)]
            queues.append(islice(_alternating(by_kind), each))
        return (self._line(pair, why) for pair in _alternating(queues))

    def _matches(self) -> Iterator[_Line]:
        facts = {wording(pair[1]): pair for pair in self.facts if not pair[1].by_author}
        words = self._unnamed(self.query)
        found = [text for text in wordings_about(self.canon, words, 4 * _MATCHES, {"", *self.numbers}) if text in facts]
        places = {text: place + _MATCHES * (facts[text][1].entity not in self.cast) for place, text in enumerate(found)}
        found = list(dict.fromkeys([*found[:3], *sorted(found, key=places.__getitem__)]))[:_MATCHES]
        by_words = [self._line(facts[text], "shares words with the blueprint") for text in found]
        by_meaning = [self._line(facts[text], "close in meaning to the blueprint") for text in self._alike(list(facts))]
        return _alternating([by_words, by_meaning])

    def _unnamed(self, text: str) -> str:
        """The cast's names are on most facts, so they are kept from deciding which facts match."""
        for mention in reversed([m for m in self.names.mentions(text) if m.entity.kind == "character"]):
            text = text[: mention.start] + text[mention.end :]
        return text

    def _alike(self, texts: list[str]) -> list[str]:
        if not texts or not (model := self.model):
            return []
        store, best = self.canon.project.cache / "vectors.sqlite", []
        for point in self.points:
            scored = sorted(zip(model.similarities(point, texts, store), texts, strict=True), reverse=True)
            best.append([text for score, text in scored[:_BY_MEANING] if score >= _LEAST_LIKENESS])
        return list(dict.fromkeys(_alternating(best)))[: 2 * _BY_MEANING]

    def _threads(self) -> Iterator[_Line]:
        waiting = [thread for thread in threads(self.canon, self.as_of) if thread.state == "open" and thread.last]
        waiting.sort(key=lambda t: (-len(stems(f"{t.entity.name} {t.steps[-1][1].statement}") & self.words), -t.last))
        for thread in waiting[:8]:
            text = f"{thread.entity.name} (last in {self._name(thread.last)}): {thread.steps[-1][1].statement}"
            yield _Line(_THREADS, thread.first, text, f"open since {self._name(thread.first)}")

    def _neighbours(self) -> Iterator[_Line]:
        """One step along the graph: what ties the cast together, and who or what they are tied to."""
        ties, others = [], {}
        for pair in reversed(self.facts):
            if pair[1].links and pair[1].entity != "Timeline":
                ends = {pair[1].entity, *(e.name for link in pair[1].links if (e := self.names.exact(link)))}
                inside = ends & self.cast.keys()
                if len(inside) > 1:
                    ties.append(pair)
                others |= dict.fromkeys(ends - inside, min(inside)) if inside else {}
        yield from (self._line(pair, "ties members of the cast together") for pair in ties[:6])
        weights = salience(self.canon, self.as_of) if others else {}
        for name in sorted(others, key=lambda name: (-weights.get(name, 0), name))[:4]:
            standing = [pair for kind in _STANDING[:2] for pair in self.about[name] if pair[1].kind == kind]
            yield from (self._line(pair, f"linked to {others[name]}") for pair in standing[:2])

    def _summary(self, unit: Unit, why: str) -> _Line:
        return _Line(_STORY, unit.number, f"{unit.number}. {one_line(self.canon.summary(unit).text)}", why)

    def _far_story(self, units: list[Unit]) -> Iterator[_Line]:
        """Nearer units get a line each. Farther ones are taken in spans, each told by the unit that adds the most."""
        far, nearer = units[:-_IN_A_LINE], units[-_IN_A_LINE:]
        size, weights = max(1, -(-len(far) // _SPANS)), defaultdict(int)
        for number, fact in self.facts:
            weights[number] += 3 if fact.kind in ("setup", "payoff", "status") else 1
        spans = [far[start : start + size] for start in range(0, len(far), size)]
        picks = [
            (max(s, key=lambda u: weights[u.number]), f"stands for {self._name(s[0].number)} to {s[-1].number}")
            for s in spans
        ]
        for unit, why in _alternating([[(u, "earlier, in a line") for u in reversed(nearer)], picks]):
            if text := one_line(self.canon.summary(unit).text):
                yield _Line(_STORY, unit.number, f"{unit.number}. {text[: sentence_spans(text)[0][1]][:240]}", why)

    def _passages(self, verbatim: Collection[int]) -> Iterator[_Line]:
        numbers = {unit.id: unit.number for unit in self.earlier if unit.number not in verbatim}
        for hit in passages_about(self.canon, self.query, 2, numbers) if numbers else ():
            text = f"From {self._name(numbers[hit.source])}: {one_line(around(hit.text, self.words)[0])}"
            yield _Line(_PASSAGES, numbers[hit.source], text, "shares words with the blueprint")


def _alternating(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for row in zip_longest(*queues) for item in row if item is not None)


def _in_pieces(text: str) -> Iterator[str]:
    """Cut a long paragraph at its sentences, so that as much of it as there is room for is shown."""
    start = 0
    for begin, end in sentence_spans(text):
        if end - start > _LONGEST_LINE and begin > start:
            yield text[start:begin].strip()
            start = begin
    yield text[start:]


def _only_in(text: str, other: str) -> str:
    return one_line(" ".join(s for span in sentence_spans(text) if (s := text[slice(*span)]) not in other))

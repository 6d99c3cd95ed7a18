"""What the rest of the book says about whatever a text speaks of. No model is called."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby, zip_longest

from msgspec import Struct

from ..domain.book import Section
from ..domain.canon import Fact
from ..text.counting import count_tokens
from ..text.similarity import Embedder
from ..text.tags import tagged
from ..text.terms import stems
from .passages import Passage, related
from .search import wording
from .slice import fact_line
from .store import Canon, Numbered

_FACTS_SHARE = 4
_HEADINGS_SHARE = 0.07
_LABEL_TOKENS = 6
_STANDING = ("status", "trait", "relationship", "unaware")


class Evidence(Struct, frozen=True):
    """Passages and facts, each with its unit's number. Those of units after `unit` come later in the book."""

    unit: int
    passages: tuple[Passage, ...] = ()
    facts: tuple[Numbered, ...] = ()

    def sections(self, noun: str) -> list[Section]:
        """Return it as parts of a prompt, with what is later set apart."""
        later = f"LATER {noun}s, which this one must stay true to and must not give away"
        found = {
            "Canon on those whom the text names": _facts([f for f in self.facts if f[0] <= self.unit], noun),
            f"Sentences from earlier {noun}s that may speak of the same things": _quoted(
                [passage for passage in self.passages if passage.unit <= self.unit], noun
            ),
            f"Canon from {later}": _facts([f for f in self.facts if f[0] > self.unit], noun),
            f"Sentences from {later}": _quoted([p for p in self.passages if p.unit > self.unit], noun),
        }
        return [Section(heading, text, "looked up from the text") for heading, text in found.items() if text]


def look_up(
    canon: Canon,
    text: str,
    unit: int,
    budget: int,
    *,
    later: bool = False,
    among: Mapping[int, str] | None = None,
    known: str = "",
    model: Embedder | None = None,
) -> Evidence:
    """Return what bears on a text that belongs to unit number `unit`, in about `budget` tokens.

    It searches the committed units before that one, and with `later` those after it. `among` gives other texts to
    search instead, by number. A fact that `known` already states is left out. The first call reads the whole book, so
    make it from a thread.
    """
    if among is None:
        chapters = canon.project.manuscript.chapters()
        among = {u.number: c.text for u, c in chapters if u.number < unit or (later and u.number > unit)}
    budget = round(budget * (1 - _HEADINGS_SHARE))
    facts, room = [], budget // _FACTS_SHARE
    for pair in _about_the_named(canon, text, unit, later):
        cost = count_tokens(wording(pair[1])) + _LABEL_TOKENS
        if cost <= room and pair[1].statement not in known:
            facts.append(pair)
            room -= cost
            budget -= cost
    passages = related(text, among, budget, model, canon.project.cache / "vectors.sqlite")
    return Evidence(unit, tuple(passages), tuple(facts))


def _about_the_named(canon: Canon, text: str, unit: int, later: bool) -> list[Numbered]:
    """Take facts from each page in turn, so that no lead crowds out the rest. Those in the text's words go first."""
    named = dict.fromkeys(mention.entity.name for mention in canon.names().mentions(text))
    words = stems(text)
    facts = canon.facts(unit - 1)
    if later:
        facts += [pair for pair in canon.established() if pair[0] > unit and not pair[1].repeats]
    queues: dict[tuple[str, bool], list[Numbered]] = defaultdict(list)
    for pair in facts:
        if pair[1].entity in named:
            queues[pair[1].entity, pair[0] > unit].append(pair)

    def bearing(fact: Fact) -> float:
        own = stems(fact.statement) - stems(fact.entity)
        return len(own & words) / (len(own) or 1) + (fact.kind in _STANDING) / 2

    ranked = [sorted(queue, key=lambda pair: -bearing(pair[1])) for queue in queues.values()]
    return [pair for row in zip_longest(*ranked) for pair in row if pair]


def _facts(facts: list[Numbered], noun: str) -> str:
    lines = []
    for name, group in groupby(sorted(facts, key=lambda pair: (pair[1].entity, pair[0])), lambda pair: pair[1].entity):
        lines.append(f"{name}:")
        lines += [f"- {fact_line(number, fact, noun)}" for number, fact in group]
    return "\n".join(lines)


def _quoted(passages: list[Passage], noun: str) -> str:
    lines = []
    for number, group in groupby(passages, lambda passage: passage.unit):
        lines += [f"{noun.capitalize()} {number}:", *(f"- {passage.text}" for passage in group)]
    return tagged("passages", "\n".join(lines)) if lines else ""

"""The book as a prompt remembers it: the outline, summaries, and earlier units word for word.

Each part changes only at its end from one unit to the next, or else seldom, so that a host's cache goes on serving it.
"""

from collections.abc import Callable, Mapping, Sequence
from math import ceil

from ...canon.store import Canon
from ...domain.book import Section, Unit, named
from ...text.counting import count_tokens
from ...text.fitting import shortened
from ...text.paragraphs import ending, one_line, sentence_spans
from ...text.tags import tagged

_BLOCK = 10
_IN_A_LINE = 240
_HEADING_TOKENS = 20
_TYPICAL_OF, _ROOM_STEP = 5, 4000


def outline_line(unit: Unit, *, full: bool = True) -> str:
    details = {"Beats": "; ".join(unit.beats), "Sets up": unit.setup, "Pays off": unit.payoff} if full else {}
    parts = [f"{unit.number}. {unit.title}", unit.purpose, *(f"{name}: {x}" for name, x in details.items() if x)]
    return one_line(" | ".join(filter(None, parts)))


def outline(units: Sequence[Unit], number: int, room: int) -> list[Section]:
    """Return the outline in as much detail as fits, or failing that the stretch around unit `number`."""
    if len(units) < 2 or not any(unit.purpose or unit.beats for unit in units):
        return []
    block = (number - 1) // _BLOCK
    brief = [outline_line(unit, full=False) for unit in units]
    full = [outline_line(unit) for unit in units]
    start, end = block * _BLOCK, (block + 1) * _BLOCK + 2
    forms = [
        ("The whole outline", full),
        ("The whole outline", [*brief[:start], *full[start:end], *brief[end:]]),
        ("The whole outline", brief),
        *(("Part of the outline", brief[max(0, start - n * _BLOCK) : end + n * _BLOCK]) for n in (4, 2, 1, 0)),
        ("Part of the outline", brief[number : number + 3]),
    ]
    for heading, lines in forms:
        section = Section(f"{heading}, as planned; written text outranks it", "\n".join(lines), "outline.md")
        if lines and count_tokens(str(section)) <= room:
            return [section]
    return []


def summaries(canon: Canon, units: Sequence[Unit], room: int) -> tuple[Section | None, set[int]]:
    """Return what fits of these units' summaries, and the numbers of those that are given whole.

    The oldest are cut to a sentence first, ten at a time, and then thinned out.
    """
    whole = {unit.number: one_line(text) for unit in units if (text := canon.summary(unit).text)}
    brief = {number: shortened(text[: sentence_spans(text)[0][1]], _IN_A_LINE) for number, text in whole.items()}
    numbers = list(whole)
    cuts = [*range(0, len(numbers), _BLOCK), len(numbers)]
    forms = [(at, 1) for at in cuts] + [(len(numbers), 2**power) for power in range(1, 13)]
    for at, every in forms:
        lines = [f"{n}. {brief[n]}" for n in numbers[:at:every]] + [f"{n}. {whole[n]}" for n in numbers[at:]]
        section = Section("So far, in summary", "\n".join(lines), "too far back to be given word for word")
        if lines and count_tokens(str(section)) <= room:
            return section, set(numbers[at:])
    return None, set()


def later_summaries(canon: Canon, unit: Unit, room: int) -> list[Section]:
    """Return what the committed units after this one tell: the nearest in full, and the rest as there is room."""
    after = [u for u, _ in canon.project.manuscript.chapters() if u.number > unit.number]
    whole = {u.number: one_line(text) for u in after if (text := canon.summary(u).text)}
    shown: dict[int, str] = {}
    room -= 2 * _HEADING_TOKENS
    leaning = {u.number for u in after if unit.id in u.depends_on}
    order = sorted(whole, key=lambda number: (number not in leaning, number))
    wanted = [(n, whole[n]) for n in order[:2]]
    wanted += [(n, shortened(whole[n][: sentence_spans(whole[n])[0][1]], _IN_A_LINE)) for n in order[2:]]
    for number, text in [*wanted, *((n, whole[n]) for n in order[2:])]:
        cost = count_tokens(text) + 2 - count_tokens(shown.get(number, ""))
        if cost <= room:
            shown[number] = text
            room -= cost
    noun = canon.project.plan.noun
    heading = f"What LATER {noun}s tell, which this one must lead to and must not give away"
    lines = "\n".join(f"{number}. {text}" for number, text in sorted(shown.items()))
    return [Section(heading, lines, "a revision must fit what follows")] if shown else []


def first_verbatim(texts: Mapping[int, str], room: Callable[[int], int]) -> int:
    """Return the index of the first of these texts that is shown whole. It moves on by several at a time.

    `room` gives the tokens that there are for the texts from an index on. The last text is always among them.
    """
    sizes = [count_tokens(text) + _HEADING_TOKENS for text in texts.values()]
    if len(sizes) < 2:
        return 0
    typical = sum(sizes[:_TYPICAL_OF]) / len(sizes[:_TYPICAL_OF])
    step = max(1, ceil(room(0) // _ROOM_STEP * _ROOM_STEP / typical / 2))
    for start in range(0, len(sizes) - 1, step):
        if sum(sizes[start:]) <= room(0) and sum(sizes[start:]) <= room(start):
            return start
    return len(sizes) - 1


def verbatim(unit: Unit, text: str, noun: str, room: int | None = None) -> list[Section]:
    """Return a unit's text, or as much of its end as there is room for."""
    size = max(1, count_tokens(text))
    shown = text if room is None or room >= size else ending(text, len(text) * max(0, room) // size)
    name = named(noun, unit.number, unit.title)
    heading = f"The text of {name}" if shown == text else f"The end of {name}"
    return [Section(heading, tagged("previous", shown), "the book so far, word for word")] if shown else []

"""Where a paragraph's lines end. A few rival settings are carried from line to line, and the most even one wins."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from msgspec import Struct

from ...text.counting import UNSPACED

_WIDE = f"{UNSPACED}\u3000-\u303f\uff00-\uffef"
_NEVER_FIRST = "，。、；：！？）》〉」』】〕”’…—·．,.;:!?)\\]ーぁぃぅぇぉっゃゅょァィゥェォッャュョ々 \xa0"
_NEVER_LAST = "（《〈「『【〔“‘(\\[ \xa0"
_BREAK = re.compile(r" ++(?=.)|[-—–/](?<=[\w-].)(?=[^\W\d]\w|[“‘]\w)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WIDE_BREAK = rf"{_BREAK.pattern}|[^{_NEVER_LAST}](?:(?<=[{_WIDE}])|(?=[{_WIDE}]))(?=[^{_NEVER_FIRST}])"
_LETTERS = re.compile(r"[^\W\d_]{6,40}")
_RIVALS = 3
_SHRINK = 0.22
_LINE, _HYPHEN, _SECOND_HYPHEN, _RUNT, _FORCED = 0.3, 1.6, 5.0, 4.0, 1e4
_WORTH_A_HYPHEN = 0.6


class Ending(Struct, frozen=True):
    """A line shows the text up to `shown`, and the next starts at `end`."""

    cost: float
    end: int
    shown: int
    hyphen: bool
    before: "Ending | None"


class Hyphenator:
    def __init__(self, language: str) -> None:
        self._language = {"en": "en_US", "pt": "pt_PT", "no": "nb"}.get(language, language)

    @cached_property
    def points(self) -> Callable[[str], Sequence[int]]:
        """Where a word may be divided. A language with no patterns is not hyphenated."""
        import pyphen

        if not (known := pyphen.language_fallback(self._language)):
            return lambda _: ()
        patterns = pyphen.Pyphen(lang=known, left=2, right=3)
        return cache(lambda word: [int(at) for at in patterns.positions(word) if not at.data])


def break_lines(
    text: str,
    edges: Sequence[float],
    first: float,
    rest: float,
    space: float,
    *,
    justified: bool,
    hyphenator: Hyphenator | None = None,
    fixed: Sequence[tuple[int, int]] = (),
) -> list[Ending]:
    """`edges[i]` is the width of `text[:i]`, and `space` a space's. No hyphen goes inside a `fixed` span."""
    size = len(text)
    if edges[size] <= first:
        return [Ending(0, size, size, False, None)]
    pattern = _BREAK if text.isascii() or not _UNSPACED.search(text) else re.compile(_WIDE_BREAK)
    breaks = [0, *[found.end() for found in pattern.finditer(text)], size]
    give, dash = space * _SHRINK * justified, space * 1.2

    def ending(last: Ending, measure: float, end: int, hyphen: bool) -> Ending | None:
        start = shown = last.end
        shown += len(text[start:end].rstrip(" "))
        slack = measure - edges[shown] + edges[start] - dash * hyphen
        gaps = text.count(" ", start, shown)
        if slack < -give * gaps - 0.01:
            return None
        if slack < 0:
            cost = 2 * (-slack / (give * gaps + 0.01)) ** 3
        elif end == size:
            cost = _RUNT * (measure - slack < 9 * space)
        else:
            cost = (slack / (0.6 * space * (gaps if justified and pattern is _BREAK and gaps else 12))) ** 3
        penalty = _HYPHEN + _SECOND_HYPHEN * last.hyphen if hyphen else 0
        return Ending(last.cost + cost + penalty + _LINE, end, shown, hyphen, last)

    rivals = [Ending(0, 0, 0, False, None)]
    measure = first
    finished = []
    while rivals:
        found: dict[int, Ending] = {}
        for last in rivals:
            start = last.end
            reach = bisect_right(edges, edges[start] + measure, start) - 1
            at = bisect_right(breaks, reach)
            near = [end for end in breaks[max(0, at - 2) : at + 1] if start < end <= reach + 5]
            options = [option for end in near if (option := ending(last, measure, end, False))]
            if (
                hyphenator
                and at < len(breaks) - 1
                and all(o.cost - last.cost > _LINE + _WORTH_A_HYPHEN for o in options)
            ):
                word = _LETTERS.search(text, max(start, breaks[at - 1]), breaks[at])
                if word and not any(a < word.end() and word.start() < b for a, b in fixed):
                    points = [word.start() + point for point in hyphenator.points(word[0])]
                    ends = [end for end in points if end <= reach + 1][-2:]
                    options += [option for end in ends if (option := ending(last, measure, end, True))]
            end = max(reach, start + 1)
            for option in options or [Ending(last.cost + _FORCED, end, end, False, last)]:
                if option.end == size:
                    finished.append(option)
                elif option.end not in found or option.cost < found[option.end].cost:
                    found[option.end] = option
        rivals, measure = sorted(found.values(), key=_cost)[:_RIVALS], rest
        rivals = [rival for rival in rivals if rival.cost < rivals[0].cost + 8]
    lines, line = [], min(finished, key=_cost)
    while line.before:
        lines.append(line)
        line = line.before
    return lines[::-1]


def _cost(ending: Ending) -> float:
    return ending.cost

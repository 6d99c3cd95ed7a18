"""Numbered headings. One line proves little, so they are judged as series: do they count up, and divide the book?"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from .labels import ends_sentence
from .lines import Line, Lines

# Words that number things inside a chapter.
_NOT_DIVISIONS = frozenset(
    ["fig", "figure", "table", "plate", "page", "p", "note", "footnote", "step", "example", "exercise", "illustration"]
)
_LARGEST_SKIP = 3
# In characters: a contents entry with a synopsis, and one with only a title.
_CONTENTS_ENTRY, _BARE_ENTRY = 1200, 120
_LEAST_SPREAD = 1.3


def series_by_style(lines: Lines, candidates: Sequence[Line]) -> dict[str, list[Line]]:
    """Return each style's believable headings. Other lines count too, since a list is known by its whole run."""
    allowed = {line.at for line in candidates}
    styles: dict[str, list[Line]] = defaultdict(list)
    for line in lines.all:
        if (label := line.label) and label.style not in _NOT_DIVISIONS:
            styles[label.style + (" titled" if label.style.startswith("bare") and label.title else "")].append(line)
    believed = {style: [h for h in _believed(lines, heads) if h.at in allowed] for style, heads in styles.items()}
    return {style: heads for style, heads in believed.items() if heads}


def main_series(lines: Lines, styles: dict[str, list[Line]]) -> list[Line]:
    """Return the headings of the chapters, or none."""
    spreads = {style: lines.spread(heads) for style, heads in styles.items()}
    fit = [style for style, heads in styles.items() if len(heads) > 1 and spreads[style] >= _LEAST_SPREAD]
    rival = max(fit, key=spreads.__getitem__, default="")

    def prevails(style: str) -> bool:
        """The word "chapter" outranks any other series, unless it is only in a list or in a mention or two."""
        first = styles[style][0]
        if first.rank != "chapter" or not any(lines.bodies(styles[style])[:-1] or [1]):
            return False
        if not rival or (style in fit and spreads[style] * 2 >= spreads[rival]):
            return True
        covers = lines.size(first.at, lines.end) > lines.size(0, first.at)
        alone = len(styles[style]) == 1 and first.at > styles[rival][0].at
        return (first.number or 1) == 1 and covers and not alone

    if named := list(filter(prevails, styles)):
        best = max(named, key=spreads.__getitem__)
    elif fit:
        # Numbers that start again under a series that does not are its subsections, unless that series is of parts.
        unbroken = [s for s in fit if styles[s][0].rank != "part" and not restarts(styles[s]) and spreads[s] >= 1.8]
        best = rival
        over = [s for s in unbroken if len(restarts(styles[best])) <= len(styles[s]) <= len(styles[best])]
        best = max(over, key=spreads.__getitem__) if over and restarts(styles[best]) else best
    else:
        return []
    return styles[best]


def restarts(heads: Sequence[Line]) -> list[Line]:
    return [b for a, b in pairwise(heads) if b.number == 1 and a.number]


def with_gaps_filled(lines: Lines, heads: Sequence[Line], others: Iterable[Line]) -> list[Line]:
    """Add the headings that were typed in another style, where their numbers are missing from the series."""
    places, added = [head.at for head in heads], dict[int, list[Line]]()
    taken = set(places)
    for line in others:
        if line.at in taken or not line.label or not line.number or line.rank == "part":
            continue
        slot = bisect(places, line.at)
        before = added[slot][-1] if slot in added else heads[slot - 1] if slot else None
        after = heads[slot].number if slot < len(heads) else None
        if before and (before.number is None or lines.size(before.at + 1, line.at) == 0):
            continue
        follows = line.number == ((before.number or 0) if before else 0) + 1
        inside = after is not None and line.number < after
        like = line.rank == "chapter" or (before and line.label.title and _signature(line) == _signature(before))
        if follows and (inside or (like and before and after in (None, 1))) and not _opens_list(lines, line):
            added.setdefault(slot, []).append(line)
    return sorted([*heads, *(line for found in added.values() for line in found)], key=lambda line: line.at)


def _opens_list(lines: Lines, line: Line) -> bool:
    return any(lines[line.at + step].number == (line.number or 0) + step for step in (-1, 1))


def _signature(line: Line) -> tuple[bool, int, bool]:
    return line.text.isupper(), line.block.level, line.block.gap > 1


def _likeness(a: Line, b: Line) -> int:
    alike = sum(x == y for x, y in zip(_signature(a), _signature(b), strict=True))
    return alike + 2 * (a.text.endswith(".") == b.text.endswith("."))


def _believed(lines: Lines, heads: list[Line]) -> list[Line]:
    bodies = dict(zip((head.at for head in heads), lines.bodies(heads), strict=True))
    chains = _chains(heads)
    # The text after a chain's last heading may be anything, so it says nothing about the chain.
    sizes = [median(bodies[head.at] for head in chain[:-1] or chain) for chain in chains]
    usual = max((size for size, chain in zip(sizes, chains, strict=True) if len(chain) > 1), default=0)
    slight = min(_CONTENTS_ENTRY, usual / 8)
    start = min((c[0].at for c, size in zip(chains, sizes, strict=True) if len(c) > 1 and size >= slight), default=0)

    def is_list(chain: list[Line], size: float) -> bool:
        """Contents, or notes chapter by chapter. Once the book has begun, short chapters may be just that."""
        announced = any(lines[chain[0].at - back].name in ("contents", "notes") for back in (1, 2, 3))
        return len(chain) > 1 and size < slight and (chain[0].at < start or announced or size < _BARE_ENTRY)

    chains = [pair for pair in zip(chains, sizes, strict=True) if not is_list(*pair)]
    if heads[0].rank != "other":
        return _without_strays(lines, sorted((head for chain, _ in chains for head in chain), key=lambda head: head.at))
    kept: list[Line] = []
    for chain, size in chains:
        starts = (chain[0].number or 0) <= 2 or (len(chain) > 2 and not kept)
        alone = len(chain) == 1 and not (chain[0].number == 1 and kept and lines[chain[0].at - 1].rank == "part")
        if starts and size and not alone and not _are_pages(lines, chain) and (not kept or kept[-1].at < chain[0].at):
            kept += chain
    return kept


def _chains(heads: list[Line]) -> list[list[Line]]:
    """Sort headings into runs that count upwards, each joining the latest run that it can continue."""
    chains: list[list[Line]] = []
    ending_at: dict[int, list[list[Line]]] = defaultdict(list)
    for head in heads:
        chain = None
        if head.number is None:
            chain = chains[-1] if chains and chains[-1][-1].number is None else None
        elif head.number > 1 or ending_at[0]:
            waiting = next((w for skip in range(1, _LARGEST_SKIP + 1) if (w := ending_at[head.number - skip])), None)
            if waiting:
                alike = len(waiting) > 1 and _likeness(waiting[-2][-1], head) > _likeness(waiting[-1][-1], head)
                chain = waiting.pop(-2 if alike else -1)
        if chain is None:
            chains.append(chain := [])
        chain.append(head)
        if head.number is not None:
            ending_at[head.number].append(chain)
    return chains


def _without_strays(lines: Lines, heads: list[Line]) -> list[Line]:
    """Drop a running head, or a mention such as "Chapter 3." between chapters 7 and 8."""
    kept: list[Line] = []
    for head, following in zip(heads, [*heads[1:], None], strict=True):
        last = kept[-1] if kept else None
        if last and last.number is not None and not head.block.level:
            interrupts = following and following.number == last.number + 1 != head.number
            unlike = _signature(head) != _signature(last) or ends_sentence(head.text) != ends_sentence(last.text)
            falls_back = head.number is not None and 1 < head.number < last.number
            doubled = head.number == last.number and lines.size(last.at + 1, head.at) < _BARE_ENTRY
            running = head.text == last.text and head.number != 1 and following and following.text == head.text
            if running or (doubled and not any(line.is_prose for line in lines.all[last.at : head.at])):
                continue
            if (interrupts and (head.number != last.number or unlike)) or (falls_back and unlike):
                continue
        kept.append(head)
    return kept


def _are_pages(lines: Lines, chain: list[Line]) -> bool:
    """Page numbers fall in the middle of sentences."""
    broken = sum(lines[head.at + 1].block.text[:1].islower() for head in chain)
    return broken > max(1, len(chain) / 4)

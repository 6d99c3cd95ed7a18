"""What became of each word when one text turned into another."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..domain.anchors import Span
from .diff import TOKEN, opcodes, paired, shared_start, word_runs
from .paragraphs import sentence_spans

LINE = re.compile(r"[^\n]*\S[^\n]*")
# In bytes, so that it means as much in Chinese as in English. Anything shorter may be the same by chance.
TELLING = 30
_CLAUSE = re.compile(r"\w[^.!?。！？\n]*\w")
_NEXT_TO_NOTHING = re.compile(r"[^\w\n.!?。！？]*(?:[a-z]{1,3} )?")


class Splice(NamedTuple):
    """Put `text` in place of a span."""

    start: int
    end: int
    text: str


class Block(NamedTuple):
    """Words that stand in both texts."""

    old: int
    new: int
    size: int


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Apply splices that do not overlap."""
    pieces, at = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += text[at:start], new
        at = end
    return "".join([*pieces, text[at:]])


def disjoint(splices: Iterable[Splice]) -> Iterator[Splice]:
    """Yield the splices in order, leaving out any that overlaps one before it."""
    reached = 0
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        if splice.start >= reached:
            reached = splice.end
            yield splice


def is_telling(words: str) -> bool:
    return len(words.encode(errors="replace")) >= TELLING


@lru_cache(maxsize=1 << 11)
def phrases(text: str) -> frozenset[int]:
    """Fingerprint the lines and sentences of a text that would not stand in another by chance."""
    return frozenset(hash(words) for words in (*LINE.findall(text), *_CLAUSE.findall(text)) if is_telling(words))


@lru_cache(maxsize=256)
def traced(old: str, new: str) -> "Trace":
    return Trace(old, new)


class Trace:
    """`splices` turn the old text into the new. `kept` lies between them, and `moved` is in them on both sides."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self._lines = list(LINE.finditer(old)), list(LINE.finditer(new))
        self._moved_lines: list[Block] = []
        self._twins: list[Span] = []
        self.splices = _joined(old, self._between(self._matches()))

    @cached_property
    def kept(self) -> list[Block]:
        blocks, old, new = [], 0, 0
        for start, end, text in [*self.splices, Splice(len(self.old), len(self.old), "")]:
            if start > old:
                blocks.append(Block(old, new, start - old))
            old, new = end, new + start - old + len(text)
        return blocks

    @cached_property
    def moved(self) -> list[Block]:
        settled = [*self.kept, *self._moved_lines]
        gone = gaps(((block.old, block.old + block.size) for block in settled), len(self.old))
        fresh = gaps(((block.new, block.new + block.size) for block in settled), len(self.new))
        return sorted([*self._moved_lines, *copies(self.old, gone, self.new, fresh)])

    @cached_property
    def edits(self) -> list[Splice]:
        """The splices as an author would count them: those with hardly a word between them are one."""
        found: list[Splice] = []
        for splice in self.splices:
            if found and _NEXT_TO_NOTHING.fullmatch(between := self.old[found[-1].end : splice.start]):
                splice = Splice(found[-1].start, splice.end, found.pop().text + between + splice.text)
            found.append(splice)
        return found

    def carry(self, start: int, end: int) -> Span | None:
        """Return where the span is now, unless it was changed or cannot be told from a copy beside it."""
        if start < end and any(a <= start and end <= b for a, b in self._twins):
            return None
        if start == end:
            return self._point(start)
        for blocks in (self.moved, self.kept):
            index = bisect_right(blocks, start, key=lambda block: block.old) - 1
            if index >= 0 and end <= blocks[index].old + blocks[index].size:
                shift = blocks[index].new - blocks[index].old
                return start + shift, end + shift
        return self._across(start, end)

    def share_kept(self, start: int, end: int) -> float:
        """Return how much of a span is still in its place."""
        return sum(b - a for a, b in _overlaps(self.kept, start, end)) / max(1, end - start)

    def share_moved(self, start: int, end: int) -> float:
        """Return how much of a span now stands somewhere else."""
        return sum(b - a for a, b in _overlaps(self.moved, start, end)) / max(1, end - start)

    def keeps_a_phrase(self, start: int, end: int) -> bool:
        """Whether any telling part of a span is still there, in its place or elsewhere."""
        parts = (part for blocks in (self.kept, self.moved) for part in _overlaps(blocks, start, end))
        return is_telling(self.old[start:end]) and any(is_telling(self.old[a:b]) for a, b in parts)

    def reach(self, start: int, end: int) -> tuple[Span, Span]:
        """Widen a span to the splices that overlap it. Return it in the old text and in the new."""
        hit = [s for s in self.splices if (s.start < end and start < s.end) or s.start < start == end < s.end]
        start, end = min([start, *(s.start for s in hit)]), max([end, *(s.end for s in hit)])
        shift = sum(len(s.text) - (s.end - s.start) for s in self.splices if s.end <= start and s not in hit)
        growth = sum(len(s.text) - (s.end - s.start) for s in hit)
        return (start, end), (start + shift, end + shift + growth)

    def _point(self, at: int) -> Span | None:
        """A point goes with the words before it, or else with those after it."""
        if not self.old.strip():
            return len(self.new), len(self.new)
        left = len(self.old[:at].rstrip())
        right = len(self.old) - len(self.old[at:].lstrip())
        if left and (found := self.carry(left - 1, left)):
            point = found[1] + shared_start(self.old[left:at], self.new[found[1] : found[1] + at - left])
        elif right < len(self.old) and (found := self.carry(right, right + 1)):
            point = found[0] - shared_start(self.old[at:right][::-1], self.new[: found[0]][::-1])
        else:
            return None
        return point, point

    def _across(self, start: int, end: int) -> Span | None:
        """A span that runs over several blocks is whole if they still stand together."""
        first = self.carry(start, start + 1) if end - start > 1 else None
        last = first and self.carry(end - 1, end)
        whole = first and last and self.new[first[0] : last[1]] == self.old[start:end]
        return (first[0], last[1]) if whole and first and last else None

    def _matches(self) -> Iterator[Block]:
        olds, news = self._lines
        left, right = [line[0] for line in olds], [line[0] for line in news]
        stretches = opcodes(left, right)
        went, came = self._note_moves([s for s in stretches if s[0] != "equal"])
        self._note_twins(left, right)
        for tag, a, b, c, d in stretches:
            if tag == "equal":
                yield from (Block(olds[a + n].start(), news[c + n].start(), len(left[a + n])) for n in range(b - a))
            elif a < b and c < d and " ".join(left[a:b]).split() == " ".join(right[c:d]).split():
                # Only the breaks between lines have changed.
                sides = (
                    re.compile(r"\S+").finditer(text, lines[first].start(), lines[last - 1].end())
                    for text, lines, first, last in ((self.old, olds, a, b), (self.new, news, c, d))
                )
                yield from (Block(x.start(), y.start(), len(x[0])) for x, y in zip(*sides, strict=True))
            else:
                lefts, rights = [n for n in range(a, b) if n not in went], [n for n in range(c, d) if n not in came]
                for x, y in paired(left, right, lefts, rights):
                    if x is not None and y is not None:
                        yield from _shared_words(olds[x], news[y])

    def _note_moves(self, stretches: Sequence[tuple[str, int, int, int, int]]) -> tuple[set[int], set[int]]:
        """Find the lines that left one place and stand whole at another. Return their numbers on each side."""
        olds, news = self._lines
        left, arrived = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for _, a, b, c, d in stretches:
            for n in range(a, b):
                left[olds[n][0]].append(n)
            for n in range(c, d):
                arrived[news[n][0]].append(n)
        pairs = [
            pair
            for line, numbers in left.items()
            if len(numbers) == len(arrived[line])
            for pair in zip(numbers, arrived[line], strict=True)
        ]
        self._moved_lines = [Block(olds[x].start(), news[y].start(), len(olds[x][0])) for x, y in pairs]
        return {x for x, _ in pairs}, {y for _, y in pairs}

    def _note_twins(self, left: list[str], right: list[str]) -> None:
        """Of equal lines that stand together, nothing shows which one was cut."""
        lost = Counter(left) - Counter(right)
        for n, line in enumerate(left):
            if line in lost and line in (*left[max(0, n - 1) : n], *left[n + 1 : n + 2]) and len(left) > len(right):
                self._twins.append(self._lines[0][n].span())

    def _between(self, blocks: Iterable[Block]) -> Iterator[Splice]:
        old = new = 0
        for block in [*blocks, Block(len(self.old), len(self.new), 0)]:
            was, now = self.old[old : block.old], self.new[new : block.new]
            if was != now:
                yield from _narrowed(old, was, now)
            old, new = block.old + block.size, block.new + block.size


def _overlaps(blocks: Sequence[Block], start: int, end: int) -> Iterator[Span]:
    """Yield the parts of a span of the old text that the blocks hold."""
    first = max(0, bisect_right(blocks, start, key=lambda block: block.old) - 1)
    for old, _, size in blocks[first : bisect_right(blocks, end, key=lambda block: block.old)]:
        if max(start, old) < min(end, old + size):
            yield max(start, old), min(end, old + size)


def gaps(spans: Iterable[Span], length: int) -> list[Span]:
    """Return the parts of a text that the spans leave uncovered."""
    found, at = [], 0
    for start, end in [*sorted(spans), (length, length)]:
        if start > at:
            found.append((at, start))
        at = max(at, end)
    return found


def copies(old: str, among: Sequence[Span], new: str, fresh: Sequence[Span]) -> Iterator[Block]:
    """Find the sentences of the fresh spans that stand in the given spans of the old text, with all that they share."""
    for low, high in fresh:
        for clause in _CLAUSE.finditer(new, low, high):
            if clause.start() < low or not is_telling(clause[0]):
                continue
            for start, end in among:
                if (at := old.find(clause[0], start, end)) >= 0:
                    back = shared_start(old[start:at][::-1], new[low : clause.start()][::-1])
                    size = back + shared_start(old[at:end], new[clause.start() : high])
                    yield Block(at - back, clause.start() - back, size)
                    low = clause.start() - back + size
                    break


def _shared_words(old: re.Match[str], new: re.Match[str]) -> Iterator[Block]:
    """Compare two lines sentence by sentence, and then word by word."""
    olds, news = sentence_spans(old[0]), sentence_spans(new[0])
    left, right = [old[0][a:b] for a, b in olds], [new[0][a:b] for a, b in news]
    # An empty block at each end keeps the splices of one paragraph apart from those of the next.
    yield Block(old.start(), new.start(), 0)
    for tag, a, b, c, d in opcodes(left, right):
        for n, m in (
            zip(range(a, b), range(c, d), strict=True)
            if tag == "equal"
            else paired(left, right, range(a, b), range(c, d))
        ):
            if n is None or m is None:
                continue
            x, y = old.start() + olds[n][0], new.start() + news[m][0]
            for kind, words in [("same", left[n])] if tag == "equal" else word_runs(left[n], right[m]):
                if kind == "same":
                    yield Block(x, y, len(words))
                x += len(words) * (kind != "added")
                y += len(words) * (kind != "removed")
    yield Block(old.end(), new.end(), 0)


def _narrowed(at: int, was: str, now: str) -> Iterator[Splice]:
    """Leave out the spaces that both sides begin or end with."""
    head = shared_start(was[: len(was) - len(was.lstrip())], now)
    was, now = was[head:], now[head:]
    tail = shared_start(was[len(was.rstrip()) :][::-1], now[::-1])
    yield Splice(at + head, at + head + len(was) - tail, now[: len(now) - tail])


def _joined(old: str, splices: Iterable[Splice]) -> list[Splice]:
    """Join the splices that touch."""
    joined: list[Splice] = []
    for splice in splices:
        if joined and joined[-1].end == splice.start:
            splice = _trimmed(old, Splice(joined[-1].start, splice.end, joined.pop().text + splice.text))
        if old[splice.start : splice.end] != splice.text:
            joined.append(splice)
    return joined


def _trimmed(old: str, splice: Splice) -> Splice:
    was, now = TOKEN.findall(old[splice.start : splice.end]), TOKEN.findall(splice.text)
    head = shared_start(was, now)
    tail = shared_start(was[head:][::-1], now[head:][::-1])
    start = splice.start + sum(map(len, was[:head]))
    end = splice.end - sum(map(len, was[len(was) - tail :]))
    return Splice(start, end, "".join(now[head : len(now) - tail]))

"""Whose words a new text holds, worked out from the texts that it came from."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise, zip_longest
from typing import Literal, NamedTuple

from ..domain.anchors import Span
from ..domain.critique import Hand, Hands
from .counting import count_words
from .paragraphs import paragraph_spans, sentence_spans
from .quotes import straightened
from .trace import LINE, Block, copies, is_telling, traced

# Who wrote the words that come from nowhere. "neighbour" is for a new name or note mark, which makes no text anyone
# else's, and "kept" for words that are brought back or rearranged.
Writer = Hand | Literal["neighbour", "kept"]
_WRAP = re.compile(r"(?<=[^\n])\n(?=[^\n])")
_PRECEDENCE: tuple[Hand, ...] = ("unknown", "edited", "assisted", "author", "imported", "engine")


class Written(NamedTuple):
    """A text with its hands. Words are known to come from one that is `named`, however few they are."""

    text: str
    hands: Hands
    named: bool = False


def runs(hands: Hands) -> Iterator[tuple[Hand, int, int]]:
    start = 0
    for hand, size in hands:
        yield hand, start, start + size
        start += size


def within(hands: Hands, spans: Iterable[Span]) -> Iterator[Hands]:
    """Yield the hands of each span."""
    stretches = list(runs(hands))
    ends = [end for _, _, end in stretches]
    for start, end in spans:
        own = stretches[bisect_right(ends, start) : bisect_left(ends, end) + 1]
        yield tuple((hand, min(b, end) - max(a, start)) for hand, a, b in own)


def hand_of(hands: Hands) -> Hand:
    """Return the one hand that best describes a paragraph of several."""
    found: set[Hand] = {hand for hand, _ in hands}
    if "engine" in found and len(found) > 1:
        return "assisted" if found & {"assisted", "author", "imported"} and "edited" not in found else "edited"
    return _PRECEDENCE[min(map(_PRECEDENCE.index, found), default=0)]


def by_paragraph(text: str, hands: Hands) -> list[tuple[Span, Hands]]:
    """Return each paragraph's place, with its hands."""
    spans = paragraph_spans(text)
    return list(zip(spans, within(hands, spans), strict=True))


def words_by_hand(text: str, hands: Hands) -> Counter[str]:
    """Count a text's words. One that two hands share goes to the first."""
    words, counted = Counter[str](), 0
    for hand, _, end in runs(hands):
        so_far = count_words(text[:end])
        words[hand] += so_far - counted
        counted = so_far
    return words


def attributed(
    text: str, writer: Writer, parent: Written | None, sources: Iterable[Written]
) -> tuple[Hands, list[tuple[int, Block]]]:
    """Return the text's hands, and each passage that it took from a source, with that source's index.

    A sentence is the writer's unless most of it was there before. Words that stay in a paragraph which the other side
    has changed become "edited" or "assisted".
    """
    text, parent = _level(text), parent and parent._replace(text=_level(parent.text))
    sources = (source._replace(text=_level(source.text)) for source in sources)
    sheet = _Sheet(text)
    trace = traced(parent.text if parent else "", text)
    blocks = sorted([*trace.kept, *trace.moved], key=lambda block: block.new)
    old_lines = {line[0] for line in LINE.finditer(trace.old)}
    lines = [
        line.span() for line in LINE.finditer(text) if line[0] not in old_lines or not _covered(line.span(), blocks)
    ]
    if parent:
        sheet.take(parent, blocks)
    fresh, whole = sheet.free(), set[Span]()
    lent: list[tuple[Written, list[Block]]] = [(source, []) for source in sources if lines]
    # A source that has a whole line says more of it than one that has only some of its sentences.
    for source, found in lent:
        if source.named or sheet.free():
            found += _same_lines(source, text, lines if source.named else [line for line in lines if line not in whole])
            sheet.take(
                source, [block for block in found if (block.new, block.new + block.size) not in whole], over=True
            )
            whole |= {(block.new, block.new + block.size) for block in found}
    for source, found in lent:
        parts = _parts(source, text, fresh if source.named else sheet.free())
        sheet.take(source, parts)
        found += parts
    borrowed = [(n, block) for n, (source, found) in enumerate(lent) for block in _joined(source.text, text, found)]
    cuts = sorted(_cuts(trace.old, blocks))
    changed, taken = [start for start, end in lines if (start, end) not in whole], sorted(start for start, _ in whole)
    for start, end in paragraph_spans(text):
        cut = _any_between(cuts, start, end + 1)
        if _any_between(changed, start, end) or (cut and not _any_between(taken, start, end)):
            sheet.settle(start, end, writer, cut=cut)
    return sheet.hands(writer), borrowed


def _level(text: str) -> str:
    """Curling quotation marks and wrapping lines make no words anyone else's. The length stays as it is."""
    return _WRAP.sub(" ", straightened(text))


class _Sheet:
    """The hand of each character, as far as it is known."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.known: list[Hand | None] = [None] * len(text)

    def take(self, source: Written, blocks: Sequence[Block], *, over: bool = False) -> None:
        spans = ((old, old + size) for old, _, size in blocks)
        for (_, new, _), hands in zip(blocks, within(source.hands, spans), strict=True):
            for hand, start, end in runs(hands):
                there = self.known[new + start : new + end]
                filled: list[Hand | None] = (
                    [hand] * len(there) if over or not any(there) else [known or hand for known in there]
                )
                self.known[new + start : new + end] = filled

    def free(self) -> list[Span]:
        """Return the stretches with words whose hand is not known."""
        found, at = [], 0
        for hand, group in groupby(self.known):
            end = at + len(list(group))
            if hand is None and self.text[at:end].strip():
                found.append((at, end))
            at = end
        return found

    def settle(self, start: int, end: int, writer: Writer, *, cut: bool) -> None:
        """Give a hand to every word of a paragraph that is not simply an earlier one."""
        text, known = self.text, self.known
        added = any(known[at] is None and not text[at].isspace() for at in range(start, end))
        if writer == "neighbour" or not (added or cut):
            return
        for first, last in sentence_spans(text[start:end]):
            places = range(start + first, start + last)
            letters: list[Hand | None] = [known[at] for at in places if text[at].isalnum()] or [
                known[at] for at in places
            ]
            if writer == "kept":
                for at in places:
                    known[at] = known[at] or _unless_space(text[at])
            elif 2 * letters.count(None) > len(letters):
                for at in places:
                    known[at] = writer
            else:
                hand: Hand = next(hand for hand in letters if hand)
                for at in places:
                    hand = known[at] or hand
                    known[at] = _after_change(hand, writer)

    def hands(self, writer: Writer) -> Hands:
        """Spaces and unknown words go with their neighbours in their line, or else with what is before."""
        known: list[tuple[Hand, int, int]] = []
        at = 0
        for hand, group in groupby(self.known):
            start, at = at, at + len(list(group))
            if hand and (words := self.text[start:at].strip()):
                start = self.text.index(words, start)
                known.append((hand, start, start + len(words)))
        found: list[tuple[Hand, int]] = []
        at = 0
        for (hand, _, end), following in zip_longest(known, known[1:]):
            if following is None or following[0] != hand:
                line = self.text.rfind("\n", end, following[1]) + 1 if following else 0
                end = line or (following[1] if following else len(self.text))
                found.append((hand, end - at))
                at = end
        otherwise: Hand = "author" if writer in ("neighbour", "kept") else writer
        return tuple(found) or ((otherwise, len(self.text)),)


def _unless_space(character: str) -> Hand | None:
    return None if character.isspace() else "author"


def _after_change(was: Hand, writer: Hand) -> Hand:
    if writer == "unknown":
        return "unknown"
    if writer == "engine":
        return "assisted" if was in ("author", "imported") else was
    return "edited" if was == "engine" else "author" if was == "imported" else was


def _any_between(places: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(places, start) < bisect_left(places, end)


def _covered(span: Span, blocks: Sequence[Block]) -> bool:
    index = bisect_right(blocks, span[0], key=lambda block: block.new) - 1
    return index >= 0 and span[1] <= blocks[index].new + blocks[index].size


def _cuts(old: str, blocks: Sequence[Block]) -> list[int]:
    """Return the places in the new text at which a paragraph that is still there has lost words."""
    found = []
    ordered = [Block(0, 0, 0), *sorted(blocks), Block(len(old), 0, 0)]
    for before, after in pairwise(ordered):
        start = before.old + before.size
        lost = old[start : after.old]
        if lost.partition("\n")[0].strip() and old[start - 1 : start] not in ("", "\n"):
            found.append(before.new + before.size)
        if lost.rpartition("\n")[2].strip() and old[after.old : after.old + 1] not in ("", "\n"):
            found.append(after.new)
    return found


def _same_lines(source: Written, text: str, lines: Sequence[Span]) -> list[Block]:
    """Find the lines that stand whole in the source. A short one counts only beside others that do."""
    if not any(text[a:b] in source.text for a, b in lines if source.named or is_telling(text[a:b])):
        return []
    theirs, found = list(LINE.finditer(source.text)), list[Block]()
    while lines:
        matcher = SequenceMatcher(None, [line[0] for line in theirs], [text[a:b] for a, b in lines], autojunk=False)
        taken = set[int]()
        for x, y, size in matcher.get_matching_blocks():
            if source.named or is_telling("".join(line[0] for line in theirs[x : x + size])):
                found += [Block(theirs[x + n].start(), lines[y + n][0], len(theirs[x + n][0])) for n in range(size)]
                taken.update(range(y, y + size))
        if not taken:
            break
        lines = [line for n, line in enumerate(lines) if n not in taken]
    return found


def _parts(source: Written, text: str, fresh: Sequence[Span]) -> list[Block]:
    """Find the fresh words that are in the source, though their paragraph is not."""
    if not fresh:
        return []
    if not source.named:
        return list(copies(source.text, [(0, len(source.text))], text, fresh))
    trace = traced(source.text, text)
    return [
        Block(old + max(new, low) - new, max(new, low), min(new + size, high) - max(new, low))
        for old, new, size in (*trace.kept, *trace.moved)
        for low, high in fresh
        if new < high and low < new + size
    ]


def _joined(old: str, new: str, blocks: Iterable[Block]) -> list[Block]:
    """Make one block of those that overlap, or that only the same spaces part."""
    found: list[Block] = []
    for block in sorted(blocks, key=lambda block: block.new):
        if found and block.old - block.new == found[-1].old - found[-1].new:
            last = found[-1]
            if old[last.old + last.size : block.old] == new[last.new + last.size : block.new]:
                found[-1] = last._replace(size=max(last.size, block.new + block.size - last.new))
                continue
        found.append(block)
    return [block for block in found if new[block.new : block.new + block.size].strip()]

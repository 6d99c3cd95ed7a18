"""Making anchors, and finding them in a text. Nothing here guesses: where two places fit, neither is given."""

from collections.abc import Iterable, Iterator, Sequence

from ..domain.anchors import Anchor, Span
from ..domain.changes import Edit
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from .diff import shared_start
from .quotes import closed_up, locate, normalised, occurrences, places
from .trace import Splice, Trace, spliced, traced

_CONTEXT, _WIDEST_CONTEXT = 40, 640


def anchors_at(text: str, spans: Iterable[Span], page: str = "") -> Iterator[Anchor]:
    basis = digest(text)
    for start, end in spans:
        quote, width = text[start:end], _CONTEXT
        while width < _WIDEST_CONTEXT and _repeats(text, text[max(0, start - width) : end + width]):
            width *= 2
        before, after = text[max(0, start - width) : start], text[end : end + width]
        yield Anchor(quote, page, before, after, _repeats(text, quote), basis, start)


def anchor_at(text: str, span: Span, page: str = "") -> Anchor:
    return next(anchors_at(text, [span], page))


def anchor_within(text: str, span: Span, quote: str, page: str = "") -> Anchor:
    """Anchor a quote that was taken from one part of a text, or else that whole part."""
    start, end = locate(text[slice(*span)], quote) or (0, span[1] - span[0])
    return anchor_at(text, (span[0] + start, span[0] + end), page)


def narrowed(anchor: Anchor, span: Span) -> Anchor:
    """Anchor a span of an anchor's own words. It counts as repeated, since the rest of the text is not at hand."""
    start, end = span
    before, after = anchor.before + anchor.quote[:start], anchor.quote[end:] + anchor.after
    return Anchor(anchor.quote[start:end], anchor.page, before, after, True, anchor.basis, anchor.start + start)


def anchor_of(text: str, quote: str, page: str = "") -> Anchor:
    """Anchor a quote that stands once. One that is missing or repeated stays a bare quote, which names no copy."""
    found = places(text, quote)
    return anchor_at(text, found[0], page) if len(found) == 1 else Anchor(quote, page, repeated=bool(found))


def chosen(text: str, quote: str, occurrence: int | None, page: str) -> Anchor:
    """Anchor the passage that the author means, and refuse if it cannot be told which copy that is."""
    if not (found := places(text, quote)):
        raise BadInput("That passage is not in the text, so nothing was changed. Give its words exactly.")
    if occurrence is None and len(found) > 1:
        raise BadInput(
            f"That passage stands {len(found)} times, so nothing was changed. Give more of the words around it, or say "
            f"which with --occurrence, from 1 to {len(found)}."
        )
    if occurrence is not None and not 1 <= occurrence <= len(found):
        raise BadInput(f"--occurrence must be from 1 to {len(found)}, the number of times that the passage stands.")
    return anchor_at(text, found[(occurrence or 1) - 1], page)


def selection(text: str, span: Span) -> dict[str, str | int]:
    """Return the arguments by which a command is given these words: the inverse of `chosen`."""
    if not (passage := text[slice(*span)].strip()):
        return {}
    if len(found := places(text, passage)) < 2:
        return {"passage": passage}
    shared = [min(end, span[1]) - max(start, span[0]) for start, end in found]
    return {"passage": passage, "occurrence": shared.index(max(shared)) + 1}


def aimed(text: str, words: str, anchors: Sequence[Anchor]) -> list[Span]:
    """Return where an edit of some words is to be made, if it answers remarks on the anchors.

    Words that stand several times are changed in the copies that are anchored. No place is given for an edit that
    could be meant for several remarks, or that would change only a copy which nobody remarked on.
    """
    found = occurrences(text, words)
    placed = {span: anchor for anchor in anchors if (span := find(anchor, text))}
    hits = [(span, anchor) for span in found for there, anchor in placed.items() if _overlap(span, there)]
    if len(found) == 1:
        others = (copy for anchor in placed.values() if anchor.repeated for copy in occurrences(text, anchor.quote))
        return found if hits or not any(_overlap(found[0], copy) for copy in others) else []
    meant = [anchor for _, anchor in hits]
    is_clear = len({anchor.quote for anchor in meant}) == 1 and len(set(meant)) == len(meant) and meant[0].repeated
    return list(dict.fromkeys(span for span, _ in hits)) if is_clear else []


def edits_of(text: str, splices: Sequence[Splice], page: str) -> tuple[Edit, ...]:
    anchors = anchors_at(text, (splice[:2] for splice in splices), page)
    return tuple(Edit(anchor, splice.text) for anchor, splice in zip(anchors, splices, strict=True))


def edits_between(before: str, after: str, page: str) -> tuple[Edit, ...]:
    return edits_of(before, traced(before, after).edits, page)


def find(anchor: Anchor, text: str) -> Span | None:
    """Find an anchor with no history to go by: by its words and, among copies of them, by what stands around them."""
    if anchor.basis and anchor.basis == digest(text):
        return anchor.span
    whole = anchor.before + anchor.quote + anchor.after
    if whole != anchor.quote and whole in text and not _repeats(text, whole):
        start = text.index(whole) + len(anchor.before)
        return start, start + len(anchor.quote)
    found = places(text, anchor.quote)
    if len(found) > 1 or anchor.repeated:
        found = [span for span in found if whole != anchor.quote and _surrounds(anchor, text, span)]
    return found[0] if len(found) == 1 else None


def core(anchor: Anchor) -> Span:
    """Return the anchor's span without the spaces at its ends, which belong to its neighbours as much as to it."""
    if not (words := anchor.quote.strip()):
        return anchor.span
    start = anchor.start + anchor.quote.index(words)
    return start, start + len(words)


def fitted(edit: Edit, text: str, span: Span) -> Splice | None:
    """Return the splice that makes an edit in a text where its anchor's `core` stands at the span."""
    anchor, (start, end) = edit.anchor, span
    if not anchor.quote:
        return _inserted(edit, text, start)
    first, last = core(anchor)
    lead, trail = anchor.quote[: first - anchor.start], anchor.quote[last - anchor.start :]
    same_spaces = text[:start].endswith(lead) and text.startswith(trail, end)
    wide = start - len(lead), end + len(trail)
    breaks = _at_break(anchor.before[-1:]), _at_break(anchor.after[:1])
    same_breaks = breaks == (_at_break(text[: wide[0]][-1:]), _at_break(text[wide[1] :][:1]))
    if same_spaces and (same_breaks or "\n" not in lead + trail):
        return Splice(*wide, edit.text)
    if not edit.text.strip():
        left, right = text[:start], text[end:]
        closed = closed_up(left, right)
        kept = len(left.rstrip())
        return Splice(kept, len(text) - len(right.lstrip()), closed[kept : len(closed) - len(right.lstrip())])
    if edit.text.startswith(lead) and edit.text.endswith(trail):
        return Splice(start, end, edit.text[len(lead) : len(edit.text) - len(trail)])
    return None


def widened(trace: Trace, splices: Sequence[Splice]) -> list[tuple[list[int], Splice]]:
    """Rebase splices whose words have changed since, each taking the place of all that it clashes with.

    Those that meet in one clash become one splice, given with their indexes.
    """
    groups: list[tuple[list[int], int, int]] = []
    for index in sorted(range(len(splices)), key=lambda index: splices[index][:2]):
        (start, end), _ = trace.reach(*splices[index][:2])
        members = [index]
        while groups and start < groups[-1][2]:
            earlier, low, high = groups.pop()
            members, start, end = earlier + members, min(start, low), max(end, high)
        groups.append((members, start, end))
    found = []
    for members, start, end in groups:
        own = (Splice(splices[n].start - start, splices[n].end - start, splices[n].text) for n in members)
        found.append((members, Splice(*trace.reach(start, end)[1], spliced(trace.old[start:end], own))))
    return found


def is_paragraph(edit: Edit) -> bool:
    """Whether the edit adds whole paragraphs between others."""
    anchor = edit.anchor
    opens = edit.text.endswith("\n") and _at_break(anchor.before[-1:])
    return not anchor.quote and (opens or (edit.text.startswith("\n") and _at_break(anchor.after[:1])))


def _inserted(edit: Edit, text: str, at: int) -> Splice:
    anchor, words = edit.anchor, edit.text.strip()
    beside = text[:at].rstrip().endswith(words) or text[at:].lstrip().startswith(words)
    near = words[-len(anchor.before.rstrip()) :], words[: len(anchor.after.lstrip()) or None]
    if words and beside and not (anchor.before.rstrip().endswith(near[0]) or anchor.after.lstrip().startswith(near[1])):
        return Splice(at, at, "")
    if not is_paragraph(edit) or not words:
        return Splice(at, at, edit.text)
    leads = edit.text.startswith("\n") and _at_break(anchor.after[:1])
    gap = "\n" * shared_start(edit.text if leads else edit.text[::-1], "\n" * len(edit.text))
    lines = edit.text[len(gap) :] if leads else edit.text[: -len(gap)]
    if _at_break(text[:at][-1:]) and not (leads and _at_break(text[at:][:1])):
        return Splice(at, at, lines + gap * (at < len(text) or text.endswith("\n")))
    end = text.find("\n", at) % (len(text) + 1)
    return Splice(end, end, gap * bool(end) + lines)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _at_break(neighbour: str) -> bool:
    return neighbour in ("", "\n")


def _repeats(text: str, words: str) -> bool:
    return text.find(words) != text.rfind(words)


def _surrounds(anchor: Anchor, text: str, span: Span) -> bool:
    before, after = normalised(anchor.before), normalised(anchor.after)
    near = normalised(text[max(0, span[0] - 2 * len(anchor.before)) : span[0]])
    beyond = normalised(text[span[1] : span[1] + 2 * len(anchor.after)])
    return near.endswith(before) and beyond.startswith(after)

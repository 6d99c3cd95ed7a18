"""Reading a whole piece in portions that each fit the model's window, so that every word of it is read."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from ...domain.anchors import Anchor, Remark
from ...domain.book import Unit
from ...domain.errors import BadInput, Overflow
from ...hosts.calls import Call
from ...hosts.quoting import located
from ...text.anchors import anchor_of
from ...text.counting import count_tokens
from ...text.fitting import in_pieces
from ...text.paragraphs import joined
from ...text.quotes import locate
from ...text.tags import tagged
from ..context import Context

# Models attend less well to the middle of a very long prompt, whatever their window.
_LONGEST, _SHORTEST = 24_000, 300
ANSWER_TOKENS = 2400
# A reading that must see both ends of a book may take this much, which keeps its prompt under 40,000 tokens.
WHOLE = 38_500


class Said(Protocol):
    """A point as a model gives it."""

    unit: int
    quote: str
    note: str


class Portion(Struct, frozen=True):
    """`passages` are whole units, or parts of one that is too long."""

    passages: tuple[tuple[Unit, str], ...]

    @property
    def text(self) -> str:
        return joined([tagged("unit", f"# {u.title}\n\n{text}", u.number) for u, text in self.passages])

    @property
    def tokens(self) -> int:
        return sum(count_tokens(text) for _, text in self.passages)

    def halves(self) -> "list[Portion]":
        """Divide a portion that the host found too long. Raises `Overflow` once that cannot help."""
        if self.tokens < _SHORTEST:
            raise Overflow("The model's window is too small to read this piece. Choose a model with a larger one.")
        return _packed(self.passages, self.tokens * 6 // 10)


async def room_for(context: Context, beside: str, longest: int) -> int:
    """Return the tokens of text that one prompt can hold. `beside` is what else it holds."""
    room = await context.models.window("critic") - count_tokens(beside) - ANSWER_TOKENS - 1200
    return max(_SHORTEST, min(longest, room))


async def portions(context: Context, beside: str, longest: int = _LONGEST) -> list[Portion]:
    """Divide the committed text. `beside` is what else each prompt holds."""
    chapters = [(unit, chapter.text) for unit, chapter in context.project.manuscript.chapters() if chapter.text.strip()]
    if not chapters:
        raise BadInput(f"No {context.project.plan.noun} is written yet, so there is nothing to read. `run` writes one.")
    return _packed(chapters, await room_for(context, beside, longest))


async def pinned(context: Context, portion: Portion, remarks: Sequence[Said], call: Call) -> list[Remark]:
    """Tie each remark to the unit in which its quote stands. One whose quote is not found is kept, unverified."""
    quotes = await located(context.models, portion.text, [(remark.note, remark.quote) for remark in remarks], call)
    points = []
    for remark, (quote, _) in zip(remarks, quotes, strict=True):
        nearest = sorted(portion.passages, key=lambda passage: passage[0].number != remark.unit)
        found = next((unit for unit, text in nearest if locate(text, quote)), None)
        given = remark.unit if nearest[0][0].number == remark.unit else 0
        anchor = anchor_of(context.project.manuscript.text(found), quote, found.id) if found else Anchor(quote)
        points.append(Remark("", remark.note, anchor, verified=bool(found), unit=found.number if found else given))
    return points


def _packed(passages: Sequence[tuple[Unit, str]], room: int) -> list[Portion]:
    groups: list[list[tuple[Unit, str]]] = []
    left = 0
    for unit, text in passages:
        for part in in_pieces(text, room):
            size = count_tokens(part + unit.title) + 12
            if size > left:
                groups.append([])
                left = room
            groups[-1].append((unit, part))
            left -= size
    return [Portion(tuple(group)) for group in groups]

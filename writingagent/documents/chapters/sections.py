"""Cutting a document at its marks. Every block lands in one section, as its heading or its text."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...text.footnotes import relabelled, with_their_notes
from ..document import SCENE_BREAK, Block
from .lines import UNITS, Mark, with_next

# Text under a part's heading opens its first chapter, unless it has this many characters.
_OWN_UNIT = 3000


class Segment(Struct, frozen=True):
    """`front` says that it comes before the first unit."""

    mark: Mark
    text: str
    part: str = ""
    front: bool = False

    @property
    def is_unit(self) -> bool:
        return self.mark.kind in UNITS


def cut(blocks: Sequence[Block], marks: Sequence[Mark]) -> list[Segment]:
    """Return the units and the matter, in order. Parts become the `part` of their units."""
    last_chapter = max((mark.at for mark in marks if mark.kind == "chapter"), default=0)
    sections: list[Segment] = []
    bodies: list[list[str]] = []
    carried: Sequence[Block] = []
    part, front, stacked = "", True, False
    for mark, following in with_next(marks):
        body = [*carried, *blocks[mark.at + mark.taken : following.at if following else len(blocks)]]
        carried = []
        if mark.kind == "part":
            part = f"{part}, {mark.title}" if stacked else mark.title
            leads_on = following is not None and following.kind in (*UNITS, "part")
            if stacked := leads_on and sum(len(block.text) for block in body) < _OWN_UNIT:
                carried = body
                continue
            mark = replace(mark, kind="unnumbered")
        elif mark.kind == "unnumbered" and mark.at > last_chapter and not stacked:
            part = ""
        stacked, front = False, front and mark.kind not in UNITS
        sections.append(Segment(mark, "", part if mark.kind in UNITS else "", front))
        bodies.append(_paragraphs(body))
    texts = ("\n\n".join(relabelled(body)) for body in with_their_notes(bodies))
    sections = [replace(section, text=text) for section, text in zip(sections, texts, strict=True)]
    return [section for section in sections if section.text or (section.mark.title and section.is_unit)]


def _paragraphs(body: list[Block]) -> list[str]:
    """A unit's title is its only first-level heading, so its subheads start at the second level."""
    top = min((block.level for block in body if block.level), default=2)
    texts = [replace(b, level=min(6, b.level - top + 2)).markdown if b.level else b.text for b in body]
    edges = (SCENE_BREAK, "---", "***", "")
    start = next((at for at, text in enumerate(texts) if text not in edges), len(texts))
    while len(texts) > start and texts[-1] in edges:
        texts.pop()
    return texts[start:]

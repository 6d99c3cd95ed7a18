"""What stands on a page. A box is a strip across the text; its marks are placed from its top left corner."""

from msgspec import Struct

from ..pictures import Picture
from .faces import Face


class Piece(Struct, frozen=True, gc=False):
    """Letters in one font, from `x` along their line. `imitated` is a style that the font does not have."""

    text: str
    face: Face
    size: float
    x: float
    width: float
    rise: float = 0
    href: str = ""
    struck: bool = False
    imitated: int = 0


class Line(Struct, frozen=True, gc=False):
    pieces: tuple[Piece, ...]
    baseline: float
    word_space: float = 0
    letter_space: float = 0


class Patch(Struct, frozen=True):
    """A filled rectangle: a rule, or the ground behind code. `grey` runs from black at 0 to white."""

    x: float
    y: float
    width: float
    height: float
    grey: float = 0


class Plate(Struct, frozen=True):
    picture: Picture
    x: float
    width: float
    height: float


class Reference(Struct, frozen=True):
    """The page number of an anchor, at the right margin. It is known only once every page is made."""

    anchor: str
    baseline: float
    size: float
    dots_from: float


Mark = Line | Patch | Plate | Reference


class Box(Struct, gc=False):
    """`space` above it is dropped at the top of a page. With `keep`, no page ends after it.

    `notes` go to the foot of its page, and `head` is set above it if it starts one. `floats` counts the
    boxes, from this one, that may wait for the next page while the text goes on.
    """

    height: float
    marks: tuple[Mark, ...] = ()
    space: float = 0
    keep: bool = False
    anchor: str = ""
    notes: "tuple[list[Box], ...]" = ()
    head: "tuple[Box, ...]" = ()
    bookmark: str = ""
    floats: int = 0

    @property
    def extent(self) -> float:
        return self.space + self.height


def spaced(boxes: list[Box], space: float) -> list[Box]:
    if boxes:
        boxes[0].space = max(boxes[0].space, space)
    return boxes


def kept(boxes: list[Box]) -> list[Box]:
    """Keep the boxes together, and with whatever follows."""
    for box in boxes:
        box.keep = True
    return boxes


def without_widows(boxes: list[Box]) -> list[Box]:
    """Never leave a paragraph's first or last line alone on a page."""
    if len(boxes) > 1:
        boxes[0].keep = boxes[-2].keep = True
    return boxes

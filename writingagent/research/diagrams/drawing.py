"""Painting a laid-out diagram as a PNG, which every export format can embed."""

from html import escape
from io import BytesIO
from math import copysign

import resvg_py
from PIL import Image

from .shapes import FOREIGN, LEADING, Box, Drawing, Point, font_file

_INK = "#1f2430"
# Each group also has its own border, so that the legend still works in grey.
_PAINTS = (
    ("#dfebf7", "#2b5d8f", ""), ("#fcebd5", "#9a5610", "7 3"), ("#e0f1e3", "#2c6b3c", "2 3"),
    ("#efe3f4", "#6b3f85", "9 3 2 3"), ("#fae1e1", "#9b3535", "14 4"), ("#f6f2cf", "#6e6414", "1 6"),
)  # fmt: skip
_PLAIN = ("#f5f5f2", "#70747c", "")
_PIXELS = 1600


def png(drawing: Drawing) -> bytes:
    text = "".join(line for box in drawing.boxes for line in box.lines)
    painted = resvg_py.svg_to_bytes(
        svg(drawing),
        background="white",
        width=_PIXELS,
        font_files=[str(font_file(r)) for r in ("node", "heading")],
        skip_system_fonts=not FOREIGN.search(text),
    )
    saved = BytesIO()
    Image.open(BytesIO(bytes(painted))).convert("RGB").save(saved, "PNG")
    return saved.getvalue()


def svg(drawing: Drawing) -> str:
    groups = [box.group for box in drawing.boxes if box.role == "swatch"]
    paints = dict(zip(groups, _PAINTS, strict=False))
    shapes = [_rectangle(band, f'fill="{paints[band.group][0]}" fill-opacity="0.45"') for band in drawing.bands]
    shapes += map(_arrow, drawing.arrows)
    for box in drawing.boxes:
        fill, border, dashes = paints.get(box.group, _PLAIN)
        solid = box.role == "heading" and bool(box.group)
        if solid or box.role == "tag":
            shapes.append(_rectangle(box, f'fill="{border if solid else "white"}"'))
        elif box.role in ("node", "swatch"):
            look = f'fill="{fill}" stroke="{border}" stroke-width="1.5" stroke-dasharray="{dashes or "none"}"'
            shapes.append(_rectangle(box, look))
        shapes += _lines(box, "white" if solid else _INK)
    size = f'viewBox="0 0 {drawing.width:.0f} {drawing.height:.0f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="Noto Serif">{"".join(shapes)}</svg>'


def _rectangle(box: Box, look: str) -> str:
    return f'<rect x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}" rx="5" {look}/>'


def _lines(box: Box, colour: str) -> list[str]:
    (x, y), step = box.centre, box.size * LEADING
    first = y - step * (len(box.lines) - 1) / 2 + 0.36 * box.size
    weight = "bold" if box.role == "heading" else "normal"
    look = f'font-size="{box.size}" font-weight="{weight}" text-anchor="middle" fill="{colour}"'
    return [f'<text x="{x:.1f}" y="{first + n * step:.1f}" {look}>{escape(t)}</text>' for n, t in enumerate(box.lines)]


def _arrow(points: list[Point]) -> str:
    (from_x, from_y), (x, y) = points[-2:]
    dx, dy = (0, copysign(1, y - from_y)) if from_x == x else (copysign(1, x - from_x), 0)
    base = x - 9 * dx, y - 9 * dy
    head = [(x, y), (base[0] - 4.5 * dy, base[1] - 4.5 * dx), (base[0] + 4.5 * dy, base[1] + 4.5 * dx)]
    line, tip = (" ".join(f"{a:.1f},{b:.1f}" for a, b in run) for run in ([*points[:-1], base], head))
    return (
        f'<polyline points="{line}" fill="none" stroke="{_INK}" stroke-width="1.4" stroke-linejoin="round"/>'
        f'<polygon points="{tip}" fill="{_INK}"/>'
    )

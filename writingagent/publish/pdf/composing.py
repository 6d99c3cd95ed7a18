"""Runs of text to lines of type."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, islice

from msgspec import Struct

from ...text.blocks import BOLD, CODE, ITALIC, RAISED, STRUCK, Run, Runs
from .boxes import Box, Line, Piece
from .breaking import Ending, Hyphenator, break_lines
from .design import Style
from .faces import Face, Typecase, cleaned

_CODE_SIZE, _RAISED_SIZE, _RISE = 0.88, 0.66, 0.36
# Past this many spaces' worth in each gap, a short line is less ugly than a stretched one.
_LOOSEST = 5


class _Span(Struct, frozen=True, gc=False):
    start: int
    end: int
    face: Face
    size: float
    run: Run
    imitated: int


class Composer:
    """`note` gives the boxes of a footnote, for the line that has its mark."""

    def __init__(self, typecase: Typecase, hyphenator: Hyphenator | None, measure: float) -> None:
        self._typecase, self._hyphenator, self.measure = typecase, hyphenator, measure
        self.notes_before = 0
        self.note: Callable[[int], list[Box]] = lambda _: []

    def width(self, runs: Runs, style: Style) -> float:
        return self._measured(runs, style)[1][-1]

    def lines(self, runs: Runs, style: Style) -> list[Box]:
        """Return one box for each line. After a line break, the text starts again as a first line does."""
        return [box for verse in _verses(runs) for box in self._lines(verse, style)]

    def _lines(self, runs: Runs, style: Style) -> list[Box]:
        text, edges, spans = self._measured(runs, style)
        room, justified = self.measure - style.left - style.right, style.align == "justify"
        hyphenator = self._hyphenator if justified else None
        fixed = [(span.start, span.end) for span in spans if span.run.style & CODE or "/" in span.run.text[:8]]
        space = self._typecase.regular.widths[" "] * style.size
        endings = break_lines(
            text, edges, room - style.indent, room, space, justified=justified, hyphenator=hyphenator, fixed=fixed
        )
        boxes, start, ends = [], 0, [span.end for span in spans]
        for ending in endings:
            indent = 0 if start else style.indent
            on_line = spans[bisect_right(ends, start) : bisect_right(ends, ending.shown - 1) + 1]
            dash = on_line[-1].face.widths.get("-", 0) * on_line[-1].size if ending.hyphen else 0
            slack = room - indent - (edges[ending.shown] - edges[start]) - dash
            x = style.left + indent + slack * {"center": 0.5, "right": 1}.get(style.align, 0)
            stretched = justified and (ending.end < len(text) or slack < 0)
            spacing = _spacing(text[start : ending.shown], slack, space) if stretched else (0, 0)
            pieces = _pieces(text, edges, on_line, start, ending, x, *spacing)
            line = Line(pieces, baseline(style), spacing[0], spacing[1] + style.tracking * style.size)
            notes = [self.note(span.run.note) for span in on_line if span.run.note and span.start >= start]
            boxes.append(Box(style.leading, (line,), notes=tuple(notes)))
            start = ending.end
        return boxes

    def _measured(self, runs: Runs, style: Style) -> tuple[str, list[float], list[_Span]]:
        texts, spans, edges = [], [], [0.0]
        for run in runs:
            # Emphasis inside italics is upright.
            flags = (run.style | style.flags) ^ (run.style & style.flags & ITALIC)
            size = style.size * (_RAISED_SIZE if run.note or flags & RAISED else _CODE_SIZE if flags & CODE else 1)
            text = str(self.notes_before + run.note) if run.note else cleaned(run.text)
            text = f",{text}" if run.note and spans and spans[-1].run.note else text
            for face, piece in self._typecase.split(text.upper() if style.capitals else text, flags) if text else ():
                imitated = flags & (ITALIC | BOLD) if face.stands_in else 0
                widths, extra = face.widths, style.tracking * style.size
                spans.append(_Span(len(edges) - 1, len(edges) - 1 + len(piece), face, size, run, imitated))
                steps = [widths[letter] * size + extra for letter in piece]
                edges += islice(accumulate(steps, initial=edges[-1]), 1, None)
                texts.append(piece)
        return "".join(texts), edges, spans


def baseline(style: Style) -> float:
    return style.leading / 2 + style.size * 0.33


def _verses(runs: Runs) -> list[Runs]:
    verses: list[list[Run]] = [[]]
    for run in runs:
        if "\n" not in run.text:
            verses[-1].append(run)
            continue
        first, *others = (Run(text, run.style, run.href) for text in run.text.split("\n"))
        verses[-1].append(first)
        verses += [[other] for other in others]
    return list(map(tuple, verses))


def _gaps(text: str) -> int:
    """reportlab draws a no-break space as a space, so it stretches too."""
    return text.count(" ") + text.count("\xa0")


def _spacing(text: str, slack: float, space: float) -> tuple[float, float]:
    """Return the space to add between words, and between letters where a script has no spaces."""
    gaps = _gaps(text)
    if gaps and (slack < 0 or (gaps * 12 > len(text) or max(text) < "\u3000")):
        return (slack / gaps if slack < _LOOSEST * space * gaps else 0), 0
    return 0, slack / (len(text) - 1) if len(text) > 1 and slack < space * len(text) else 0


def _pieces(
    text: str,
    edges: list[float],
    spans: list[_Span],
    start: int,
    ending: Ending,
    x: float,
    word_space: float,
    letter_space: float,
) -> tuple[Piece, ...]:
    pieces = []
    for span in spans:
        first = max(start, span.start)
        last = min(ending.shown, span.end)
        run = span.run
        letters = text[first:last]
        width = edges[last] - edges[first] + word_space * _gaps(letters) + letter_space * len(letters)
        rise = span.size / _RAISED_SIZE * _RISE if run.note or run.style & RAISED else 0
        if ending.hyphen and last == ending.shown:
            letters += "-"
        pieces.append(
            Piece(letters, span.face, span.size, x, width, rise, run.href, bool(run.style & STRUCK), span.imitated)
        )
        x += width
    return tuple(pieces)

"""PDF: blocks become boxes a line high, boxes fill pages, and pages are drawn on a reportlab canvas."""

import threading

from ..book import Book
from ..options import Options
from .design import design_for
from .drawing import draw
from .faces import Typecase
from .sheets import lay_out

# reportlab keeps one registry of fonts, and a font serves one document at a time.
_PRESS = threading.Lock()


def render(book: Book, options: Options) -> bytes:
    with _PRESS:
        design = design_for(book, options.trim)
        typecase = Typecase(book.language, options.font)
        return draw(book, design, typecase, lay_out(book, design, typecase))

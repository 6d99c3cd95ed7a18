"""Which font draws each letter. reportlab would print a missing one as a box, and say nothing."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from ...domain.errors import BadInput
from ...domain.fingerprints import digest
from ...text.blocks import BOLD, CODE, ITALIC
from .. import fonts

# Scripts whose letters join or change places. Drawn one by one they would be misspelt.
_SHAPED = re.compile("[\u0600-\u0dff\u0e00-\u109f\u1780-\u17ff\ufb50-\ufdff\ufe70-\ufefc]")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_HEBREW = re.compile("[\u0590-\u05ff]+")
_SPACES = re.compile("[\t\u2028\u2029]")


class Face:
    """`widths` are shares of the type size, and hold only the letters that the font has."""

    def __init__(self, path: Path) -> None:
        self.name, self.stands_in = digest(str(path)), path.parent != fonts.serif().parent
        font = TTFont(self.name, str(path))
        pdfmetrics.registerFont(font)
        glyphs, widths = font.face.charToGlyph, font.face.charWidths
        self.widths: dict[str, float] = {chr(code): widths[code] / 1000 for code in widths if glyphs.get(code)}
        self.widths["\n"] = 0
        self.letters = frozenset(self.widths)


_load = cache(Face)


def cleaned(text: str) -> str:
    """Return the text as it is printed: accents composed, and without what has no shape."""
    if text.isascii():
        return text.replace("\t", " ")
    return unicodedata.normalize("NFC", text if text.isprintable() else _SPACES.sub(" ", _INVISIBLE.sub("", text)))


class Typecase:
    def __init__(self, language: str, named: str) -> None:
        if language.partition("-")[0] in ("he", "yi"):
            raise BadInput("A PDF cannot be set from right to left. Export EPUB, DOCX or HTML instead.")
        self._own = [cache(lambda style=style: _load(fonts.serif(style))) for style in fonts.SERIF]
        self._mono = cache(lambda: _load(fonts.monospaced()))
        self._named = Path(named).expanduser() if named else None
        self._untried = fonts.fallbacks(language, named)
        self._others: dict[str, Face] = {}
        self._opened: list[Face] = []
        self.regular = self._own[0]()
        if named:
            self._open_next()

    def split(self, text: str, style: int) -> Iterator[tuple[Face, str]]:
        """Yield the text in pieces that one font can draw. Raises `BadInput` for a letter that none can."""
        face = self._mono() if style & CODE else self._own[style & (ITALIC | BOLD)]()
        if face.letters.issuperset(text):
            yield face, text
            return
        others = self._others
        for letter in sorted(set(text) - face.letters, key=text.index):
            if letter not in others:
                others[letter] = self._find(letter, text)
        # A Hebrew word inside a line that runs from left to right is drawn from its last letter.
        text = _HEBREW.sub(lambda word: word[0][::-1], text)
        for found, letters in groupby(text, lambda letter: face if letter in face.letters else others[letter]):
            yield found, "".join(letters)

    def _find(self, letter: str, text: str) -> Face:
        at = text.index(letter)
        around = text[max(0, at - 20) : at + 20]
        named = f"{letter} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed')}), in “{around}”"
        if _SHAPED.match(letter):
            raise BadInput(f"A PDF cannot shape the script of {named}. Export EPUB, DOCX or HTML instead.")
        while True:
            for face in (self.regular, *self._opened, self._mono()):
                if letter in face.letters:
                    return face
            if not self._open_next():
                raise BadInput(
                    f"No font here has the character {named}. Name a TrueType font that has it with the pdf_font "
                    "setting, or change the character. The other formats need no font."
                )

    def _open_next(self) -> bool:
        for path in self._untried:
            try:
                self._opened.append(_load(path))
            except (TTFError, struct.error, KeyError) as error:
                if path == self._named:
                    raise BadInput(
                        f"pdf_font names {path}, which cannot be embedded ({error}). Use a TrueType font."
                    ) from error
            else:
                return True
        return False

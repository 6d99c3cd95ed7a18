"""The header and licence that Project Gutenberg puts around a book."""

import re

from msgspec.structs import replace

from ..text.language import language_code
from .document import Document
from .escaping import unmarked

_START = re.compile(r"\W*(?:START OF (?:THE|THIS) PROJECT GUTENBERG|END\W*THE SMALL PRINT)", re.I)
_END = re.compile(r"\W*(?:END OF (?:THE |THIS )?PROJECT GUTENBERG|THE FULL PROJECT GUTENBERG\W* LICENSE)", re.I)
_CREDIT = re.compile(
    r"Produced by|E-?text prepared by|This e-?(?:text|book) was (?:prepared|produced)|Transcribed ", re.I
)
_HEADER_REACH = 200


def unwrapped(document: Document) -> Document:
    """Move the wrapper out of the text, and take the title, author and language from it."""
    blocks = document.blocks
    openings = [block.text[:90].replace("\\", "") for block in blocks]
    start = next((at + 1 for at, text in enumerate(openings[:_HEADER_REACH]) if _START.match(text)), 0)
    if start and start < len(blocks) and _CREDIT.match(openings[start]):
        start += 1
    end = next((at for at in range(start, len(blocks)) if _END.match(openings[at])), len(blocks))
    if (start, end) == (0, len(blocks)):
        return document
    header = "\n".join(unmarked(block.text) for block in blocks[:start])
    closing = re.search(r"(?:E-?Book of|Etext of|Gutenberg['’]s) (.+), by (.+)", openings[end] if blocks[end:] else "")

    def field(name: str) -> str:
        found = re.search(rf"^{name}: *(.+?)(?= +(?:Author|Release [Dd]ate):|$)", header, re.M)
        return found[1].strip() if found else ""

    return replace(
        document,
        blocks=blocks[start:end],
        wrapper="\n\n".join(b.markdown for b in (*blocks[:start], *blocks[end:])),
        title=document.title or field("Title") or (closing[1] if closing else ""),
        author=document.author or field("Author") or (closing[2] if closing else ""),
        language=document.language or language_code(field("Language")),
    )

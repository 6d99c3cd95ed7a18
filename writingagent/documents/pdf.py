"""The text layer of a PDF."""

import logging
from pathlib import Path

from pypdf import PdfReader

from ..domain.errors import BadInput
from ..text.harmless import harmless
from .document import Document
from .plain import plain_blocks

MOST_PAGES = 5_000
# pypdf logs each oddity that it gets past, which with no handler would be printed over the screen.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(path: Path) -> Document:
    reader = PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(""):
        raise BadInput(f"{path} needs a password. Save a copy without one.")
    if len(reader.pages) > MOST_PAGES:
        raise BadInput(f"{path} has {len(reader.pages):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    pages = [harmless(page.extract_text()).strip() for page in reader.pages]
    if not any(pages):
        raise BadInput(f"{path} holds no text, only pictures of it. Run it through text recognition (OCR) first.")
    notices = ["A PDF gives only its text: italics, pictures and footnote links are lost, and running heads stay in."]
    if blank := [str(number) for number, text in enumerate(pages, 1) if not text]:
        notices.append(f"These pages of the PDF hold no text: {', '.join(blank[:20])}{'…' if len(blank) > 20 else ''}.")
    facts = reader.metadata
    title, author = (str(facts.title or ""), str(facts.author or "")) if facts else ("", "")
    return Document(tuple(plain_blocks("\n".join(filter(None, pages)))), title, author, notices=tuple(notices))

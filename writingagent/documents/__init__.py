"""Reading a file of any supported format as markdown. Each format's library loads on first use."""

from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from ..domain.errors import BadInput, WritingAgentError
from ..text.decoding import read_text
from ..text.harmless import harmless
from .document import Block, Document, Gallery

__all__ = ["SUFFIXES", "Block", "Document", "read_document"]

MOST_FILE_BYTES = 256 * 2**20
_KINDS = {
    ".md": "markdown", ".markdown": "markdown", ".mdown": "markdown", ".txt": "text", ".text": "text",
    ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML", ".docx": "DOCX", ".epub": "EPUB", ".pdf": "PDF",
}  # fmt: skip
SUFFIXES = tuple(_KINDS)


def read_document(path: Path, root: Path | None = None, gallery: Gallery | None = None) -> Document:
    """Read a file, or raise `BadInput` saying why not. Files read together share a `root` folder and a `gallery`."""
    from .gutenberg import unwrapped

    if not path.is_file():
        raise BadInput(f"{path} is not a file." if path.exists() else f"There is no file at {path}. Check the path.")
    if not (kind := _KINDS.get(path.suffix.lower() or ".txt")):
        raise BadInput(f"{path} is in a format that cannot be read. Save it as DOCX, EPUB, markdown, HTML or text.")
    if (size := path.stat().st_size) > MOST_FILE_BYTES:
        raise BadInput(f"{path} is {size >> 20:,} MB, and the limit is {MOST_FILE_BYTES >> 20} MB. Split it.")
    gallery = gallery or Gallery()
    try:
        document = unwrapped(_read(path, kind, root or path.parent, gallery))
    except (WritingAgentError, PermissionError):
        raise
    except Exception as error:
        # The zip, XML and PDF libraries report a broken file with errors of many kinds.
        if kind in ("markdown", "text"):
            raise
        raise BadInput(
            f"{path} is damaged, has a password, or is not really {kind} ({harmless(str(error))[:120]}). "
            "Open it in the program that made it, and save a fresh copy."
        ) from error
    return replace(
        document,
        blocks=tuple(replace(block, text=_clean(block.text)) for block in document.blocks),
        title=_clean(document.title),
        author=_clean(document.author),
        images=gallery.images,
        notices=tuple(dict.fromkeys([*document.notices, *gallery.notices])),
    )


def _clean(text: str) -> str:
    return normalize("NFC", harmless(text))


def _read(path: Path, kind: str, root: Path, gallery: Gallery) -> Document:
    if kind == "text":
        from .plain import plain_blocks

        return Document(tuple(plain_blocks(read_text(path))))
    if kind == "markdown":
        from .marked import read_markdown

        return read_markdown(read_text(path), path.parent, root, gallery)
    if kind == "DOCX":
        from .word import read_word

        return read_word(path, gallery)
    if kind == "EPUB":
        from .epub import read_epub

        return read_epub(path, gallery)
    if kind == "PDF":
        from .pdf import read_pdf

        return read_pdf(path)
    from .webpage import read_webpage

    return read_webpage(path, root, gallery)

"""Bytes to text, however the file was saved."""

from pathlib import Path

from ..domain.errors import Damaged

MOST_BYTES = 64 * 2**20


def decode(data: bytes, name: str = "The file") -> str:
    """Return the text with plain line ends and no byte-order mark."""
    try:
        # Valid UTF-8 is never left to a guess: it is what we write ourselves.
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        text = str(from_bytes(data).best() or "\0")
    if "\0" in text:
        raise Damaged(f"{name} is not readable text. Save it as UTF-8, or restore it from a backup.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    if (size := path.stat().st_size) > MOST_BYTES:
        raise Damaged(
            f"{path} is {size >> 20} MB, and the limit is {MOST_BYTES >> 20} MB. Split it into smaller files."
        )
    return decode(path.read_bytes(), str(path))

"""Bytes to text, however the file was saved."""

from pathlib import Path

from ..domain.errors import Damaged

MOST_BYTES = 64 * 2**20
# What editors save in. Rarer code pages are left out because a line or two cannot tell them from these.
_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "iso8859-1", "cp1250", "iso8859-2", "cp1251",
    "koi8-r", "cp1253", "cp1255", "cp1256", "gb18030", "big5hkscs", "cp932", "euc-jp", "cp949",
)  # fmt: skip


def decode(data: bytes, name: str = "The file") -> str:
    """Return the text with plain line ends and no byte-order mark."""
    try:
        # Valid UTF-8 is never left to a guess: it is what we write ourselves.
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        _refuse_broken_utf8(data, name, error.start)
        text = "\0"
    if "\0" in text:
        import chardet

        found = chardet.detect(data, max_bytes=len(data), prefer_superset=True, include_encodings=_ENCODINGS)
        try:
            text = data.decode(found["encoding"] or "utf-8")
        except UnicodeDecodeError:
            text = "\0"
    if "\0" in text:
        raise Damaged(f"{name} is not readable text. Save it as UTF-8, or restore it from a backup.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _refuse_broken_utf8(data: bytes, name: str, fault: int) -> None:
    """UTF-8 with a few bad bytes would pass for another encoding, and every accent in it would be garbled."""
    sound = data.decode("utf-8", "ignore")
    accented = len(sound) - len(sound.encode("ascii", "ignore"))
    bad = len(data) - len(sound.encode())
    if accented > 4 * bad:
        line = data.count(b"\n", 0, fault) + 1
        raise Damaged(f"{name}, line {line}: a character is damaged. Retype it and save, or restore a backup.")


def read_text(path: Path) -> str:
    if (size := path.stat().st_size) > MOST_BYTES:
        raise Damaged(
            f"{path} is {size >> 20} MB, and the limit is {MOST_BYTES >> 20} MB. Split it into smaller files."
        )
    return decode(path.read_bytes(), str(path))

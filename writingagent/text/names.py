"""File names."""

import re
import unicodedata

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)")


def slug(text: str, longest: int = 48) -> str:
    """Return a readable file name in the text's own script that is legal on every system."""
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", text.lower()))
    name = "-".join("".join(kept).split())
    if len(name) > longest:
        name = name[: longest + 1].rpartition("-")[0] or name[:longest]
    return f"{name}-page" if _RESERVED.fullmatch(name) else name or "untitled"

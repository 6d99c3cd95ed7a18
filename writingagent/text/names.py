"""File names and fingerprints."""

import re
import unicodedata
from hashlib import blake2b

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)")


def slug(text: str, longest: int = 48) -> str:
    """Return a readable file name in the text's own script that is legal on every system."""
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", text.lower()))
    name = "-".join("".join(kept).split())
    if len(name) > longest:
        name = name[: longest + 1].rpartition("-")[0] or name[:longest]
    return f"{name}-page" if _RESERVED.fullmatch(name) else name or "untitled"


def digest(*parts: object) -> str:
    """Return a short fingerprint of the parts."""
    return blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=10).hexdigest()

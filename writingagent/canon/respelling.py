"""Putting one name in place of another, as whole words."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ..text.counting import UNSPACED

_LETTER = rf"[^\W_{UNSPACED}]"


def respelled(text: str, names: Mapping[str, str]) -> str:
    """Replace each old name by its new one, in capitals too. A name mapped to itself shields the words inside it."""
    if not names:
        return text
    every = {old.upper(): new.upper() for old, new in names.items()} | dict(names)

    def replacement(found: re.Match[str]) -> str:
        old = " ".join(found[0].split())
        return found[0] if every[old] == old else every[old]

    return pattern(tuple(every)).sub(replacement, text)


@lru_cache(maxsize=256)
def pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Match any of the names, the longest first, even across a line break."""
    options = []
    for name in sorted(names, key=len, reverse=True):
        before = f"(?<!{_LETTER})" if re.match(_LETTER, name) else ""
        after = f"(?!{_LETTER}|['’]t\\b)" if re.match(_LETTER, name[-1]) else ""
        options.append(before + r"(?:[^\S\n]+\n?|\n)".join(map(re.escape, name.split())) + after)
    return re.compile("|".join(options) or "(?!)")

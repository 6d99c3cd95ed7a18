"""Putting one name in place of another, as whole words."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ..text.counting import UNSPACED

# Accents written apart, and the vowel signs of Indian scripts, belong to their word.
_MARK = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_LETTER = rf"(?:[^\W_{UNSPACED}]|[{_MARK}])"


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
    # Looking at the first letter before anything else is many times quicker on a whole book.
    firsts = "".join(re.escape(name[0]) for name in names)
    return re.compile(f"(?=[{firsts}])(?:{'|'.join(options)})" if names else "(?!)")

"""Setting an author's or a model's text apart in a prompt."""

import re

from ..domain.fingerprints import digest


def tagged(name: str, text: str, number: int = 0) -> str:
    """Return the text, unchanged, between tags that it cannot close.

    A model copies edits and quotes from it letter for letter, so where the text holds the tag, it is the tag that
    changes.
    """
    if re.search(rf"[<＜﹤][^\w<＜﹤]*{name}", text, re.I):
        name = f"{name}-{digest(text)}"
    return f"<{name}{f' number={number}' if number else ''}>\n{text}\n</{name}>"

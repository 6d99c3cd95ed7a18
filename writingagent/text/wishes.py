"""Whether a brief, written in English, asks for something or rules it out."""

import re

_CLAUSE_END = re.compile(r"[.;:,!?\n]|\b(?:but|and (?=use|with|write|add))", re.I)
_REFUSAL = re.compile(r"\b(?:no|not|never|without|avoid|nothing|nor|omit|skip|instead of|rather than)\b|n['’]t\b", re.I)
# An interview's question names the choices, and only its answer makes one.
_QUESTION = re.compile(r"^- .*\? Answer:", re.M)


def last_asked(text: str, pattern: str) -> int:
    """Return where the text last names the thing without refusing it, or -1."""
    text = _QUESTION.sub(lambda found: " " * len(found[0]), text)
    starts = (found.start() for found in re.finditer(rf"\b(?:{pattern})\b", text, re.I))
    return max((start for start in starts if not _REFUSAL.search(_CLAUSE_END.split(text[:start])[-1])), default=-1)


def asks_for(text: str, pattern: str) -> bool:
    return last_asked(text, pattern) >= 0

"""The text inside one HTML paragraph, as markdown."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from ..text.code import fence_for
from .document import LINE_BREAK
from .escaping import escape_inline

# A piece of text, the emphasis that it is under (outermost first), and whether it is markdown already.
Run = tuple[str, tuple[str, ...], bool]
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(r" *\n[ \n]*")


def written(runs: Iterable[Run]) -> str:
    """Return the runs as markdown. A line break is given as a newline that is markdown already."""
    merged: list[tuple[str, tuple[str, ...]]] = []
    for (marks, ready), group in groupby(runs, key=lambda run: run[1:]):
        text = "".join(run[0] for run in group)
        if not ready:
            text = escape_inline(_SPACES.sub(" ", text))
            text = f"\\{text}" if text[:1] in ("(", ":") and merged and merged[-1][0].endswith("]") else text
        elif text[:1] == "[" and text[:2] != "[^" and merged and merged[-1][0].endswith("!"):
            merged[-1] = merged[-1][0][:-1] + "\\!", merged[-1][1]
        merged.append((text, marks))
    return _BREAKS.sub(LINE_BREAK, _nested(merged).strip())


def code_span(code: str) -> str:
    ticks = fence_for(code, 1)
    pad = " " if "`" in code else ""
    return f"{ticks}{pad}{_SPACES.sub(' ', code)}{pad}{ticks}"


def destination(address: str) -> str:
    return re.sub(r"[\s()<>\\]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), address)


def _nested(runs: list[tuple[str, tuple[str, ...]]]) -> str:
    """Open whichever emphasis lasts longest first, so that bold inside italics stays inside."""
    out, at = [], 0
    while at < len(runs):
        text, marks = runs[at]
        if not marks:
            out.append(text[1:] if text[:1] == " " and out and out[-1].endswith(" ") else text)
            at += 1
            continue
        end, mark = max((_reach(runs, at, mark), mark) for mark in marks)
        inner = _nested([(text, tuple(m for m in marks if m != mark)) for text, marks in runs[at:end]])
        out.append(_wrapped(inner, mark, out[-1][-1:] if out else "", runs[end][0][:1] if end < len(runs) else ""))
        at = end
    return "".join(out)


def _reach(runs: list[tuple[str, tuple[str, ...]]], at: int, mark: str) -> int:
    while at < len(runs) and mark in runs[at][1]:
        at += 1
    return at


def _wrapped(text: str, mark: str, before: str, after: str) -> str:
    """Markdown cannot emphasise outer spaces, nor outer punctuation that touches a letter, so those stay outside."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if not start and before.isalnum():
        while start < end and _is_loose(text[start]):
            start += 1
    if end == len(text) and after.isalnum():
        while end > start and _is_loose(text[end - 1]) and text[end - 2 : end - 1] != "\\":
            end -= 1
    return text if start >= end else f"{text[:start]}{mark}{text[start:end]}{mark}{text[end:]}"


def _is_loose(character: str) -> bool:
    return character not in "*~`\\[]()" and unicodedata.category(character)[0] in "PSZ"

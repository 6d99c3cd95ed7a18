"""Outside text, made safe to put in markdown or in a prompt."""

import re
from collections.abc import Iterable

from ..text.harmless import harmless
from ..text.paragraphs import one_line
from .sources import Passage

_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^[#+-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# Anything that could be read as a tag, in ASCII or in look-alike brackets.
_TAG = re.compile(r"[<＜﹤](?=[\s\u200b-\u200f\u2060]*[/／]|[^\W\d])")


def literal(text: str) -> str:
    """Return markdown that shows exactly this text, on one line."""
    return _MARKUP.sub(lambda found: "\\" + found[0], one_line(text))


def autolink(url: str) -> str:
    from urllib.parse import quote

    return f"<{quote(url, safe='%/:?#@!$&()*+,;=')}>" if re.match(r"https?://", url) else literal(url)


def inert(text: str) -> str:
    """Return text that can neither open nor close a tag."""
    return _TAG.sub("‹", harmless(text))


def fence(tag: str, text: str) -> str:
    return f"<{tag}>\n{inert(text)}\n</{tag}>"


def fenced(passages: Iterable[Passage]) -> str:
    """Show passages to a model, grouped under the mark that cites each source."""
    grouped: dict[str, list[Passage]] = {}
    for passage in passages:
        grouped.setdefault(passage.source.id, []).append(passage)
    blocks = []
    for name, (first, *rest) in grouped.items():
        source = first.source
        kind = (
            "supplied by the author"
            if source.origin == "own"
            else "a search snippet"
            if source.read == "snippet"
            else "web"
        )
        text = "\n[…]\n".join(dict.fromkeys(passage.text for passage in (first, *rest)))
        blocks.append(fence("source", f"[@{name}] {source.label[:300]}; {kind}\n{text}"))
    return "\n".join(blocks)

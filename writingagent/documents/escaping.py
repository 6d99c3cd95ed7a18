"""Plain text written so that markdown reads it as the same text, with no more backslashes than it needs."""

import html
import re

_INLINE = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|\s*$)|`|(?<=\S)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<=~)~"
    r"|<(?=[^\s\d]|\S*@|$)|&(?=#?\w+;)|\[(?=[\^@\[]|$)|(?<=\])\(|(?<=\^)\[",
    re.M,
)
_LINE_START = re.compile(
    r"^(?:(\d{1,9})(?=[.)](?:\s|$))|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=:|][-=:| ]*$|\[[^\n]*\]:))", re.M
)
_UNDERSCORED = re.compile(r"(?<![\w\\])_(?=[^\s_])([^_]*[^\s_\\])_(?!\w)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|(&#?\w+;)|\[\^[^\]\s]+\]|!\[[^\]]*\]\([^)]*\)|\[([^\[\]]*)\]\([^)]*\)")
_EMPHASIS = re.compile(r"(?<![\\\w])(\*{1,3}|_{1,3})(?=[^\s*_])(.+?)(?<=[^\s\\])\1(?!\w)", re.S)


def escape_inline(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def escape_line_starts(markdown: str) -> str:
    """Keep lines from being read as headings, lists, quotations or definitions."""
    return _LINE_START.sub(lambda found: f"{found[1] or ''}\\", markdown)


def escape(text: str) -> str:
    """Escape a paragraph of a text file. `_Underscores_` around words stay, as they mean italics there too."""
    pieces = _UNDERSCORED.split(text) if "_" in text else [text]
    return escape_line_starts("_".join(map(escape_inline, pieces)))


def unmarked(markdown: str) -> str:
    """Return a short piece of markdown, such as a heading, as the text that it shows."""
    text = _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", markdown))
    return _ESCAPED.sub(lambda found: found[1] or found[3] or html.unescape(found[2] or ""), text).replace("  \n", "\n")

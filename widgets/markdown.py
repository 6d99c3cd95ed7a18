"""Emphasis and headings, styled line by line so that an editor can do it on every key."""

import re

from rich.text import Text

from writingagent.text.harmless import harmless
from writingagent.text.paragraphs import paragraphs

from .layout import BLANK, Row, wrapped

_HEADING = re.compile(r"#{1,6} +")
_BREAK = re.compile(r" *([-*_])(?: *\1){2,} *")
_BULLET = re.compile(r" *(?:[-*+]|\d+\.) +|> ?")
_INLINE = re.compile(
    r"(?P<code>`+)[^`]+(?P=code)|(?P<link>\[\[[^\[\]]+\]\]|\[[@^][^\[\]]+\])"
    r"|(?<![\\*])(?P<stars>\*{1,3})(?=[^\s*])(?:[^*]|\*\*[^*]+\*\*)+?(?<=[^\s\\])(?P=stars)"
    r"|(?<![\w\\])(?P<bars>_{1,3})(?=[^\s_])[^_]+(?<=\S)(?P=bars)(?!\w)|(?P<struck>~~)[^~]+~~"
)
_EMPHASIS = ("", "italic", "bold", "bold italic")


def styled(line: str, *, marks: bool = True) -> Text:
    """Style one line. With `marks`, its characters stay exactly as they are."""
    text = Text(end="", no_wrap=marks or None)
    if _BREAK.fullmatch(line):
        return text.append(line, "muted")
    at = 0
    if title := _HEADING.match(line):
        text.append(title[0] * marks, "muted")
        return text.append(line[title.end() :], "heading")
    for found in _INLINE.finditer(line):
        mark = found["code"] or found["stars"] or found["bars"] or found["struck"] or ""
        style = "accent" if found["code"] or found["link"] else "strike" if found["struck"] else _EMPHASIS[len(mark)]
        inner = line[found.start() + len(mark) : found.end() - len(mark)]
        text.append(line[at : found.start()]).append(mark * marks, "muted")
        text.append(inner, style).append(mark * marks, "muted")
        at = found.end()
    text.append(line[at:])
    if line.startswith(">"):
        text.stylize("italic")
    if bullet := _BULLET.match(line):
        text.stylize("primary", 0, bullet.end())
    return text


def prose_rows(markdown: str, measure: int = 88) -> list[Row]:
    """Return markdown as rows for reading, with its marks hidden."""

    def row(block: str) -> Row:
        def lay(width: int) -> list[Text]:
            width, lines = min(width, measure), harmless(block).split("\n")
            if block.lstrip().startswith(("```", "~~~")):
                return [part for line in lines for part in wrapped(Text.assemble((line, "accent")), width)]
            return [part for line in lines for part in _hanging(line, width)]

        return Row(lay)

    return [part for block in paragraphs(markdown) for part in (row(block), BLANK)][:-1]


def _hanging(line: str, width: int) -> list[Text]:
    if _BREAK.fullmatch(line):
        return [Text.assemble(("* * *".center(width), "muted"))]
    lead = bullet[0] if (bullet := _BULLET.match(line)) else ""
    shown = re.sub(r"[-*+]", "•", lead).replace(">", "│")
    return wrapped(styled(line[len(lead) :], marks=False), width, Text.assemble((shown, "primary")))

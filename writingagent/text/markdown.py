"""Chapter text to blocks: CommonMark with tables, strikethrough and footnotes.

Comments are dropped, `<br>` breaks a line, and any other HTML stays text.

Most of a book is plain paragraphs. Those are read here, and only the rest goes through markdown-it, which takes
longer to import than they take to read.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from .blocks import (
    BOLD,
    CODE,
    ITALIC,
    STRUCK,
    Block,
    Blocks,
    Code,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Run,
    Runs,
    SceneBreak,
    Table,
    plain,
)
from .counting import UNSPACED
from .harmless import harmless

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A line that can open no block. After a blank line, a paragraph of them ends whatever came before, unless that is a
# fence, so a one-line token can stand in for any number of such paragraphs while the rest is parsed.
_LINE = r"(?:[^\s#>*+\-=_~`|:\[<\d]|(?:\*\*?|_)[^\s*_]|\d++(?![.)]))[^\n]*+"
_PLAIN = re.compile(rf"(?:\A|(?<=\n\n))(?:(?:{_LINE}(?:\n{_LINE})*+|\* \* \*)(?:\n\n++|\n?\Z))++")
_HELD = re.compile("\x01(\\d+)\n*")
_MARKUP = re.compile(r"[*_`\[\\<&~\n]")
_INSIDE = r"[^\s*_`\[\\<&~](?:[^*_`\[\\<&~\n]*[^\s*_`\[\\<&~])?"
_EMPHASIS = re.compile(rf"""(\*\*|\*|_)(?:(?<![^\s("“].)|(?<=\*\*)(?<![^\s("“]..))({_INSIDE})\1(?![^\s,.;:!?)"”—])""")
_SOFT_BREAK = re.compile(r"(?<=[^\s\\])\n(?=\S)")
_WIDE = f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]"
_CODE_OR_COMMENT = re.compile(
    r"(^[ \t>]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*\2|\Z)|(?<!`)(`++)[^\n]*?\3|^(?: {4}|\t)[^\n]*|\\<)"
    r"|<!--(?:(?!<!--).)*?-->",
    re.S | re.M,
)
_STYLES = {"em": ITALIC, "strong": BOLD, "s": STRUCK}
_LONGEST_UNDERLINED_HEADING = 80


class Parsed(Struct, frozen=True):
    """A run with `note` n refers to `notes[n - 1]`."""

    blocks: Blocks
    notes: tuple[Blocks, ...] = ()
    problems: tuple[str, ...] = ()


def parse(text: str) -> Parsed:
    return _Reader(without_comments(printable(text)).strip("\n")).parsed()


def printable(text: str) -> str:
    """Drop the characters that XML cannot hold."""
    if text.replace("\n", "").isprintable():
        return text
    return harmless(text).replace("\ufffe", "").replace("\uffff", "")


def without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", text) if "<!--" in text else text


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])
    return parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)


def _simple_runs(source: str) -> Runs | None:
    """Read a paragraph that has at most plain emphasis. Return None if it takes the full parser."""
    if not _MARKUP.search(source):
        return (Run(source),)
    pieces = _EMPHASIS.split(_SOFT_BREAK.sub(" ", source) if "\n" in source else source)
    if _MARKUP.search("".join(pieces[::3])):
        return None
    runs = [Run(pieces[0])]
    for mark, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        runs += [Run(inside, BOLD if mark == "**" else ITALIC), Run(after)]
    return tuple(run for run in runs if run.text)


def _trimmed(runs: Sequence[Run]) -> Runs:
    """Join neighbours of one style, and drop the space at either end."""
    groups: list[tuple[Run, list[str]]] = []
    for run in runs:
        last = groups[-1][0] if groups else None
        if last and not (run.note or last.note) and (last.style, last.href) == (run.style, run.href):
            groups[-1][1].append(run.text)
        elif run.text or run.note:
            groups.append((run, [run.text]))
    kept = []
    for index, (run, texts) in enumerate(groups):
        text = "".join(texts)
        if not run.style & CODE:
            text = text.lstrip(" \n") if index == 0 else text
            text = text.rstrip(" \n") if index == len(groups) - 1 else text
        if text or run.note:
            kept.append(Run(text, run.style, run.href, run.note))
    return tuple(kept)


class _Reader:
    def __init__(self, text: str) -> None:
        self._held: list[str] = []
        self._skeleton = _PLAIN.sub(self._hold, text)
        self._environment: dict[str, Any] = {}
        self._definitions: dict[str, list[Token]] = {}
        self._marks: list[str] = []
        self._problems: list[str] = []
        self._in_note = False

    def parsed(self) -> Parsed:
        if self._skeleton in ("", "\x010\n\n"):
            blocks = tuple(self._plain_blocks(0)) if self._held else ()
        else:
            tokens: list[Token] = []
            _parser().block.parse(self._skeleton, _parser(), self._environment, tokens)
            blocks = self._blocks(iter(self._without_definitions(tokens)))
        self._in_note = True
        notes = tuple(self._blocks(iter(self._definitions[label])) for label in self._marks)
        used = set(self._marks)
        self._problems += [
            f"Nothing refers to the note [^{label}], so it is left out."
            for label in self._definitions
            if label not in used
        ]
        return Parsed(blocks, notes, tuple(self._problems))

    def _hold(self, found: re.Match[str]) -> str:
        self._held.append(found[0])
        return f"\x01{len(self._held) - 1}\n\n"

    def _plain_blocks(self, index: int) -> Iterator[Block]:
        for source in self._held[index].split("\n\n"):
            if (source := source.strip()) == "* * *":
                yield SceneBreak()
            elif source:
                yield from self._paragraph(source)

    def _without_definitions(self, tokens: "list[Token]") -> "list[Token]":
        open_lists: list[list[Token]] = [[]]
        for token in tokens:
            if token.type == "footnote_reference_open":
                open_lists.append(self._definitions.setdefault(token.meta["label"], []))
            elif token.type == "footnote_reference_close":
                open_lists.pop()
            else:
                open_lists[-1].append(token)
        return open_lists[0]

    def _blocks(self, tokens: "Iterator[Token]") -> Blocks:
        """Read blocks up to the token that closes their container."""
        blocks: list[Block] = []
        for token in tokens:
            if token.nesting < 0:
                break
            match token.type:
                case "paragraph_open" | "heading_open":
                    source, _ = next(tokens).content, next(tokens)
                    blocks += self._text_block(token, source)
                case "blockquote_open":
                    blocks.append(Quote(self._blocks(tokens)))
                case "bullet_list_open" | "ordered_list_open":
                    items = []
                    while next(tokens).nesting > 0:
                        items.append(self._blocks(tokens))
                    start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                    blocks.append(Listing(tuple(items), start))
                case "fence" | "code_block":
                    text = _HELD.sub(lambda held: self._held[int(held[1])], token.content)
                    blocks.append(Code(text.rstrip("\n"), token.info.strip().partition(" ")[0]))
                case "table_open":
                    blocks.append(self._table(tokens))
                case "hr":
                    blocks.append(SceneBreak())
        return tuple(blocks)

    def _text_block(self, opening: "Token", source: str) -> list[Block]:
        if held := _HELD.fullmatch(source):
            return list(self._plain_blocks(int(held[1])))
        if opening.tag == "p":
            return self._paragraph(source)
        # Writers put --- straight under a paragraph to end a scene, which CommonMark would make a heading.
        if opening.markup == "-" and (len(source) > _LONGEST_UNDERLINED_HEADING or source[-1] in '.!"”»…。'):
            return [*self._paragraph(source), SceneBreak()]
        runs = self._runs(source)
        return [Heading(runs, int(opening.tag[1]))] if plain(runs) else []

    def _table(self, tokens: "Iterator[Token]") -> Table:
        rows: list[list[Runs]] = []
        aligns = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "th_open":
                aligns.append(str(token.attrs.get("style", "left")).removeprefix("text-align:"))
            elif token.type == "inline":
                rows[-1].append(self._runs(token.content))
        return Table(tuple(map(tuple, rows)), tuple(aligns))

    def _paragraph(self, source: str) -> list[Block]:
        """Read a paragraph. A picture inside it divides it, and stands as a figure."""
        if "\n" in source and not source.isascii():
            source = re.sub(f"(?<={_WIDE})\n(?={_WIDE})", "", source)
        if simple := _simple_runs(source):
            return [Paragraph(simple)]
        blocks: list[Block] = []
        runs: list[Run] = []
        for piece in (*self._inline(source), None):
            if isinstance(piece, Run):
                runs.append(piece)
                continue
            blocks += [Paragraph(kept)] if (kept := _trimmed(runs)) else []
            blocks += [piece] if piece else []
            runs = []
        return blocks

    def _runs(self, source: str) -> Runs:
        pieces = list(self._inline(source))
        self._problems += [
            f"The picture {piece.source} is in a heading or a table, so only its description is shown."
            for piece in pieces
            if isinstance(piece, Figure)
        ]
        return _trimmed([Run(piece.alt) if isinstance(piece, Figure) else piece for piece in pieces])

    def _inline(self, source: str) -> Iterator[Run | Figure]:
        tokens: list[Token] = []
        _parser().inline.parse(source, _parser(), self._environment, tokens)
        styles, href = [0], ""
        for token in tokens:
            match token.type:
                case "text" | "text_special":
                    yield Run(re.sub("<br ?/?>", "\n", printable(token.content)), styles[-1], href)
                case "code_inline":
                    yield Run(token.content, styles[-1] | CODE, href)
                case "softbreak" | "hardbreak":
                    yield Run(" " if token.type == "softbreak" else "\n", styles[-1], href)
                case "link_open" | "link_close":
                    href = str(token.attrs.get("href", ""))
                case "image":
                    alt = "".join(
                        child.content or (" " if "break" in child.type else "") for child in token.children or ()
                    )
                    caption = " ".join(str(token.attrs.get("title", "")).split())
                    yield Figure(str(token.attrs["src"]), printable(alt), printable(caption))
                case "footnote_ref":
                    yield self._mark(token.meta["label"])
                case _ if token.nesting > 0:
                    styles.append(styles[-1] | _STYLES[token.tag])
                case _:
                    styles.pop()

    def _mark(self, label: str) -> Run:
        if label in self._definitions and not self._in_note:
            self._marks.append(label)
            return Run("", note=len(self._marks))
        fault = "is inside another note" if label in self._definitions else "has no note"
        self._problems.append(f"The mark [^{label}] {fault}, so it is printed as it stands.")
        return Run(f"[^{label}]")

"""Text files: paragraphs are unwrapped, verse keeps its lines, and nothing turns into markup by accident."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..text.counting import UNSPACED
from .chapters.labels import ends_sentence, looks_like_title, read_label, section_name
from .document import LINE_BREAK, SCENE_BREAK, Block, is_scene_break
from .escaping import escape

_WIDE = re.compile(f"[{UNSPACED}\u3000-\u303f\ufe30-\ufe6f\uff00-\uffef]")
_NOTE = re.compile(r"\[Footnote (\w{1,4}): +(.*)\]", re.S)
_NARROWEST, _WIDEST = 48, 135
_LONGEST_VERSE = 80
_NOTE_REACH = 60


def plain_blocks(text: str) -> list[Block]:
    lines = [line.rstrip() for line in text.expandtabs(4).replace("\f", "\n\n\n").splitlines()]
    layout = _Layout(lines)
    if not layout.width and not any(a and b for a, b in pairwise(lines[len(lines) // 2 :][:200])):
        # Some files have a blank line after every wrapped line.
        halved = re.sub(r"\n\n", "\n", "\n".join(lines)).split("\n")
        if (tighter := _Layout(halved)).width and tighter.run_on > 0.5:
            lines, layout = halved, tighter
    blocks: list[Block] = []
    for gap, group in _groups(lines):
        blocks += layout.blocks(group, gap)
    return _with_notes(blocks) if "[Footnote " in text else blocks


def _groups(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of lines with the number of blank lines above it."""
    gap, group = 1, []
    for line in [*lines, ""]:
        if line:
            group.append(line)
        elif group:
            yield gap, group
            gap, group = 1, []
        else:
            gap += 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _opens_in_capital(line: str) -> bool:
    return line.lstrip(" \u3000\"'“‘«„(_—–-")[:1].isupper()


def _is_heading(line: str) -> bool:
    label = read_label(line)
    if label is None:
        return bool(section_name(line)) and len(line.split()) <= 3 and looks_like_title(line)
    return label.number is not None and (label.rank != "other" or not label.title)


class _Layout:
    """How a file was typed. `width` is the column at which it wraps, or 0 if each paragraph is one line."""

    def __init__(self, lines: list[str]) -> None:
        filled = [line for line in lines if line]
        sample = "".join(filled[:: len(filled) // 200 + 1])
        self.scale = 2 if len(_WIDE.findall(sample)) > len(sample) / 3 else 1
        lengths = sorted(map(len, filled)) or [0]
        width = lengths[len(lengths) * 9 // 10]
        breaks = [(a, b) for a, b in pairwise(lines) if a and b]
        full = [(a, b) for a, b in breaks if len(a) > 0.8 * width]
        running = sum(not ends_sentence(a) and not _opens_in_capital(b) and _indent(b) <= _indent(a) for a, b in full)
        self.run_on = running / max(1, len(filled))
        wraps = _NARROWEST <= width * self.scale <= _WIDEST and running > 0.3 * len(full) and self.run_on > 0.05
        self.width = width if wraps else 0
        self.margin = sorted(map(_indent, filled))[len(filled) // 4] if filled else 0

    def blocks(self, lines: list[str], gap: int) -> Iterator[Block]:
        """Split a run of lines at its headings and rules, and read what lies between."""
        start = 0
        for at, line in enumerate(lines):
            if is_scene_break(line):
                underlines = at == start + 1 and line.strip()[:3] in ("===", "---", "~~~")
                if underlines and looks_like_title(lines[start]):
                    yield Block(escape(lines[start].strip()), gap=gap, set_off=True)
                else:
                    yield from self._paragraphs(lines[start:at], gap)
                    yield Block(SCENE_BREAK, gap=gap if at == 0 else 0)
                start, gap = at + 1, 0
            elif len(lines) > 1 and (at == start or not self._wraps(lines[at - 1], line)) and _is_heading(line):
                yield from self._paragraphs(lines[start:at], gap)
                start, gap = at, gap if at == start else 0
                # Chinese wraps at a fixed column, so a heading that stops short of it is whole.
                whole = self.scale == 2 and len(line) < self.width - 1
                if at + 1 == len(lines) or whole or not self._wraps(line, lines[at + 1]):
                    yield Block(escape(line.strip()), gap=gap)
                    start, gap = at + 1, 0
        yield from self._paragraphs(lines[start:], gap)

    def _wraps(self, line: str, following: str) -> bool:
        """Whether the line ended only because the next word would not fit."""
        if not self.width:
            return False
        if _indent(following) > _indent(line) and (self.scale == 2 or ends_sentence(line)):
            return False
        word = 1 if self.scale == 2 else len(following.split(maxsplit=1)[0])
        return len(line) + 1 + word > (0.9 if ends_sentence(line) else 0.75) * self.width

    def _is_verse(self, lines: list[str]) -> bool:
        if len(lines) < 2 or max(len(line.strip()) for line in lines) * self.scale > _LONGEST_VERSE:
            return False
        if not self.width:
            return not all(map(ends_sentence, lines))
        indented = min(map(_indent, lines)) > self.margin
        if self.scale == 2:
            return indented
        spills = len(lines) == 2 and self._wraps(*lines) and len(lines[1]) < len(lines[0]) / 2
        if (
            not spills
            and all(_opens_in_capital(line) and not line.isupper() for line in lines)
            and (indented or len(lines) > 3)
        ):
            return not all(map(ends_sentence, lines))
        return sum(not self._runs_on(a, b) for a, b in pairwise(lines)) > 0.6 * (len(lines) - 1)

    def _runs_on(self, line: str, following: str) -> bool:
        """As `_wraps`, allowing for a quotation that is set narrower than the page."""
        narrower = len(line) > 0.6 * self.width > 0 and following.lstrip()[0].islower()
        return self._wraps(line, following) or (narrower and not ends_sentence(line))

    def _paragraphs(self, lines: list[str], gap: int) -> Iterator[Block]:
        if not lines:
            return
        verse, pieces = self._is_verse(lines), [lines[0].strip()]
        centred = len(lines) == 1 and _indent(lines[0]) > self.margin + 12
        for line, following in pairwise(lines):
            couplet = self.scale == 2 and len(line) == len(following) and _indent(line) == _indent(following) > 0
            if verse or (couplet and len(line) < self.width - 1):
                pieces.append(LINE_BREAK)
            elif self._runs_on(line, following):
                wide = _WIDE.match(line[-1]) or _WIDE.match(following.lstrip())
                pieces.append("" if (wide and self.scale == 2) or (line[-1] == "-" and line[-2:-1].isalpha()) else " ")
            elif (
                ends_sentence(line)
                or max(len(line), len(following)) * self.scale > _LONGEST_VERSE
                or (len(pieces) == 1 and looks_like_title(line))
            ):
                yield Block(escape("".join(pieces)), gap=gap)
                pieces, gap = [], 0
            else:
                pieces.append(LINE_BREAK)
            pieces.append(following.strip())
        yield Block(escape("".join(pieces)), gap=gap, set_off=centred)


def _with_notes(blocks: list[Block]) -> list[Block]:
    """Turn a transcriber's `[Footnote 1: …]`, and the `[1]` before it, into a footnote."""
    for at, block in enumerate(blocks):
        if note := _NOTE.fullmatch(block.text):
            for earlier in range(at - 1, max(-1, at - _NOTE_REACH), -1):
                marked = blocks[earlier]
                before, mark, after = marked.text.rpartition(f"[{note[1]}]")
                if mark and before:
                    blocks[earlier] = Block(f"{before}[^{at}]{after}", gap=marked.gap)
                    blocks[at] = Block(f"[^{at}]: " + note[2].replace("\n", "\n    "))
                    break
    return blocks

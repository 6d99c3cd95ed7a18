"""A contents list, whose entries look just like the headings that they repeat."""

from msgspec import Struct

from .lines import Line, Lines, key

_LOOK_BACK = 5


class Contents(Struct, frozen=True):
    """`spans` are ranges of blocks, each opening with its heading. `titles` are the keys of the entries."""

    spans: tuple[range, ...]
    titles: frozenset[str]


def find_contents(lines: Lines) -> Contents:
    spans: list[range] = []
    for line in lines.all:
        heads = line.name == "contents" and not (spans and line.at in spans[-1]) and line.block.role in ("", "matter")
        if heads and (end := _end(lines, line)) > line.at + 1:
            spans.append(range(line.at, end))
    entries = (entry for span in spans for at in span[1:] for entry in lines[at].block.text.split("\n"))
    return Contents(tuple(spans), frozenset(filter(None, map(key, entries))))


def _end(lines: Lines, heading: Line) -> int:
    """The list runs up to the first prose, less the headings that belong to that prose."""
    end, first_seen = heading.at + 1, dict[str, int]()
    while end < lines.end and not _is_text(lines[end]):
        line = lines[end]
        if line.block.level and (not heading.block.level or line.block.level <= heading.block.level + 1):
            return end
        for entry in line.block.text.split("\n"):
            first_seen.setdefault(key(entry), end)
        end += 1
    if end == lines.end:
        return end
    last = [lines[at] for at in range(max(heading.at + 2, end - _LOOK_BACK), end)]
    for line in last:
        counts_on = line.rank != "part" and any(
            later.rank == line.rank and later.number == 2 for later in last[last.index(line) :]
        )
        repeats = line.text and not line.label and first_seen.get(key(line.block.text), end) < line.at
        if repeats or (line.number == 1 and not counts_on):
            return line.at
    return end - 1 if last and last[-1].text and (last[-1].name or last[-1].block.gap > 1) else end


def _is_text(line: Line) -> bool:
    return line.is_prose and len(line.block.text) > 0 and not line.block.text[-1].isdigit()

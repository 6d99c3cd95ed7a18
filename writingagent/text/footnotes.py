"""Footnotes follow their marks when text is cut up or joined, since a label means something only within one unit."""

import re
from collections.abc import Iterable, Sequence

_DEFINITION = re.compile(r"^\[\^([^\]\s]+)\]:", re.M)
_MARK = re.compile(r"(`+)[^`]*\1|(?<!\\)\[\^([^\]\s]+)\]")
_LINK_DEFINITION = re.compile(r"^\[([^\]^][^\]]*)\]: +\S.*$", re.M)


def with_their_notes(pieces: Sequence[Sequence[str]]) -> list[list[str]]:
    """Given the paragraphs of each piece of one text, end each piece with the notes that it refers to.

    A piece's own definition of a label is used before another's. One that nothing refers to stays where it was.
    """
    parted = [_parted(piece) for piece in pieces]
    anywhere = {label: (index, note) for index, (_, notes) in enumerate(parted) for label, note in notes.items()}
    used, results = set[tuple[int, str]](), []
    for index, (body, notes) in enumerate(parted):
        wanted: dict[str, str] = {}
        queue = _labels(body)
        for label in queue:
            if label not in wanted and label in anywhere:
                home, wanted[label] = (index, notes[label]) if label in notes else anywhere[label]
                used.add((home, label))
                queue += _labels([wanted[label]])
        results.append([*body, *wanted.values()])
    for index, (_, notes) in enumerate(parted):
        results[index] += [note for label, note in notes.items() if (index, label) not in used]
    return _with_their_links(results)


def relabelled(blocks: Sequence[str], first: int = 1) -> list[str]:
    """Number the notes that are defined in the paragraphs from `first`, in the order of their marks."""
    defined = _parted(blocks)[1]
    numbers = {label: n for n, label in enumerate((x for x in dict.fromkeys(_labels(blocks)) if x in defined), first)}

    def numbered(mark: re.Match[str]) -> str:
        return f"[^{numbers[mark[2]]}]" if mark[2] in numbers else mark[0]

    return [_MARK.sub(numbered, block) if _may_have_marks(block) else block for block in blocks]


def joined_with_notes(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """Put two units' paragraphs together with the notes last, giving the second's new labels if any clash."""
    labels = set(_labels(first))
    if labels & set(_labels(second)):
        second = relabelled(second, max((int(label) for label in labels if label.isdecimal()), default=0) + 1)
    (opening, notes), (closing, more) = _parted(first), _parted(second)
    return [*opening, *closing, *notes.values(), *more.values()]


def _may_have_marks(block: str) -> bool:
    return "[^" in block and not block.lstrip(" ").startswith(("```", "~~~"))


def _labels(blocks: Iterable[str]) -> list[str]:
    return [mark[2] for block in blocks if _may_have_marks(block) for mark in _MARK.finditer(block) if mark[2]]


def _parted(blocks: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """Return the text's paragraphs and its notes by label. A label's second definition counts as text."""
    body: list[str] = []
    notes: dict[str, str] = {}
    label = ""
    for block in blocks:
        if label and block.startswith(("    ", "\t")):
            notes[label] += "\n\n" + block
            continue
        label = ""
        if not _DEFINITION.match(block):
            body.append(block)
            continue
        starts = list(_DEFINITION.finditer(block))
        for start, end in zip(starts, [*(later.start() for later in starts[1:]), len(block)], strict=True):
            note = block[start.start() : end].rstrip("\n")
            label = "" if start[1] in notes else start[1]
            if label:
                notes[label] = note
            else:
                body.append(note)
    return body, notes


def _with_their_links(pieces: list[list[str]]) -> list[list[str]]:
    """Repeat a `[name]: address` line in each other piece that uses the name."""
    own = [
        {
            found[1].lower(): found[0]
            for block in piece
            if block[:1] == "["
            for found in _LINK_DEFINITION.finditer(block)
        }
        for piece in pieces
    ]
    anywhere = {name: line for links in own for name, line in links.items()}
    for piece, links in zip(pieces, own, strict=True) if anywhere else ():
        names = dict.fromkeys(name.lower() for block in piece for name in re.findall(r"\[([^\[\]]+)\]", block))
        if needed := [anywhere[name] for name in names if name in anywhere and name not in links]:
            piece.append("\n".join(needed))
    return pieces

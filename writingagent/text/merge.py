"""Exact three-way merge of paragraphs."""

from itertools import count

from msgspec import Struct

from .diff import aligned
from .paragraphs import joined, paragraphs


class Merged(Struct, frozen=True):
    """Both sides' changes. Where they clash, `text` has mine and `theirs` has the other's."""

    text: str
    theirs: str

    @property
    def clean(self) -> bool:
        return self.text == self.theirs


def merge(base: str, mine: str, theirs: str) -> Merged:
    """Combine two edits of one text. Paragraphs that both sides added at one place are all kept."""
    if base in (mine, theirs) or mine == theirs:
        text = theirs if mine == base else mine
        return Merged(text, text)
    (my_slots, my_extra), (their_slots, their_extra) = _changes(base, mine), _changes(base, theirs)
    ours: list[str] = []
    other: list[str] = []
    for number, original in zip(count(1), [*paragraphs(base), ""]):
        added = my_extra.get(number, [])
        added = added + [paragraph for paragraph in their_extra.get(number, []) if paragraph not in added]
        a, b = my_slots.get(number, ""), their_slots.get(number, "")
        ours += [*added, b if a == original else a]
        other += [*added, a if b == original else b]
    return Merged(joined(ours), joined(other))


def _changes(base: str, edited: str) -> tuple[dict[int, str], dict[int, list[str]]]:
    """Return what each paragraph became, and what was added before each."""
    slots: dict[int, str] = {}
    extra: dict[int, list[str]] = {}
    for pair in aligned(base, edited):
        if pair.before:
            slots[pair.number] = pair.after
        else:
            extra.setdefault(pair.number, []).append(pair.after)
    return slots, extra

"""The numbers that a planner puts in its titles. Code numbers the units, so these serve only to show a gap."""

import re
from collections.abc import Sequence

from ...documents.chapters.labels import Label, read_label
from ...domain.book import Unit

_STANDS_FOR_SEVERAL = re.compile(r"\W*|\W*(?:chapters|sections) +\d+\D{1,9}\d+.*", re.I)


def skips_ahead(title: str, before: Sequence[Unit]) -> bool:
    """Whether a blueprint is an ellipsis, or says that it is a later chapter than the next."""
    if label := _label(title):
        # An imported book may count from further on than its first unit.
        ahead = [(own.number or 0) - unit.number for unit in before if (own := _label(unit.title))]
        return (label.number or 0) > len(before) + 1 + max([0, *ahead])
    return bool(_STANDS_FOR_SEVERAL.fullmatch(title))


def without_number(title: str) -> str:
    """Return the title alone, since a number in it would go stale when a unit is inserted or moved."""
    return label.title if (label := _label(title)) and label.title else title


def _label(title: str) -> Label | None:
    return label if (label := read_label(title)) and label.rank == "chapter" and label.number else None

"""Where a link into the manuscript leads, and why if it leads nowhere."""

from typing import NamedTuple

from msgspec.structs import replace

from ..domain.anchors import Anchor, Span
from ..domain.book import Unit
from ..text.anchors import find
from ..text.quotes import places
from ..text.trace import traced
from .locator import Locator
from .project import Project

GONE = "Those words are not in the text as it now stands."


class Destination(NamedTuple):
    """With no `span`, the link leads only to the unit, and `problem` says why if it had words to go to."""

    unit: Unit
    text: str
    span: Span | None = None
    problem: str = ""

    def within(self, shown: str) -> Span | None:
        """Return the span in a copy of the text that may have been typed in since."""
        return self.span and (self.span if shown == self.text else traced(self.text, shown).carry(*self.span))


def destination(project: Project, number: int, anchor: Anchor) -> Destination:
    """Follow a link. `number` is its unit, for an anchor that names none or whose own has left the book."""
    units, locator = {unit.id: unit for unit in project.units}, Locator(project)
    anchor = anchor if anchor.page else replace(anchor, page=project.unit(number).id)
    if anchor.quote and (place := locator.find(anchor)) and place.page in units:
        return Destination(units[place.page], locator.text(place.page), (place.start, place.end))
    unit = units.get(anchor.page) or project.unit(number)
    text = locator.text(unit.id)
    return Destination(unit, text, None, _problem(anchor, text) if anchor.quote else "")


def span_in(project: Project, unit: Unit, anchor: Anchor, shown: str) -> Span | None:
    """Return where an anchor's words are in a unit's text as it is on the screen."""
    if (span := find(anchor, shown)) or not (anchor.basis and places(shown, anchor.quote)):
        return span
    found = destination(project, unit.number, anchor)
    return found.within(shown) if found.unit.id == unit.id else None


def _problem(anchor: Anchor, text: str) -> str:
    if not (copies := len(places(text, anchor.quote))):
        return GONE
    if copies == 1:
        return "The passage that was meant has been changed or cut. The same words stand in one other place here."
    return f"Those words stand {copies} times here, and it cannot be told which copy is meant."

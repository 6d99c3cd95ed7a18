"""The look-ups that cards, the controller and the writer may make. None of them runs a command or changes the book."""

from ...canon.slice import build_slice
from ...domain.book import Unit
from ...text.paragraphs import joined
from .desk import Desk
from .sources import look_up, verify_fact

_CANON_TOKENS = 600


async def use_tool(desk: Desk, tool: str, query: str) -> str:
    """Answer a query from `research`, `verify` or, for anything else, canon as of this unit."""
    if tool == "research":
        return await look_up(desk.context, query)
    if tool == "verify":
        return await verify_fact(desk.context, query)
    asking = Unit(desk.unit.id, desk.unit.title, desk.unit.number, purpose=query)
    sections = build_slice(desk.context.canon, asking, desk.progress.as_of, _CANON_TOKENS)
    return joined([section.text for section in sections]) or "Canon has nothing on that."

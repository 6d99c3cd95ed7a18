"""`plan.md` as text: reading it, and changing only what is to change."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import asdict

from ..domain.book import Plan
from .pages import amend_page, changed_fields, read_fields, split_page


def parse_plan(text: str, path: Path) -> Plan:
    front, body = split_page(text, path)
    return read_fields(front | {"body": body.strip()}, Plan, path)


def rewrite_plan(text: str, path: Path, change: Callable[[Plan], Plan]) -> str:
    """Return the text with the plan changed. `path` is only named in errors."""
    before = parse_plan(text, path)
    after = change(before)
    fields = changed_fields(before, after) if text.strip() else asdict(after)
    body = fields.pop("body", None)
    return amend_page(text, path, fields, body)

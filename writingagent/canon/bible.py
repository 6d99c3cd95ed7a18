"""The story bible: what is meant to be so, on the pages of canon, before the text has shown it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..brain import files
from ..brain.pages import amend_page
from ..domain.book import Section
from ..domain.canon import Entity
from ..text.paragraphs import joined
from .filing import Filing
from .pages import blank_page, fileable, plain, with_planned
from .store import Canon


def story_page(canon: Canon) -> Entity | None:
    return next((page for page in canon.entities() if page.kind == "bible" and page.planned), None)


def cast_and_places(canon: Canon) -> list[Entity]:
    """Return the pages that have a part in the bible, but for the story itself and its ledger."""
    return [page for page in canon.entities() if page.planned and page.kind != "bible" and not page.entry]


def story_section(canon: Canon) -> list[Section]:
    page, fiction = story_page(canon), canon.project.plan.fiction
    heading = "The story bible, of which the reader knows only what has been told" if fiction else "The argument"
    return [Section(heading, plain(page.planned), "canon/bible.md")] if page else []


def pages_section(pages: Iterable[Entity]) -> list[Section]:
    text = joined([f"### {' / '.join(page.names)}\n{plain(page.planned)}" for page in pages])
    return [Section("People and places, as the bible has them", text, "their pages in canon/")] if text else []


def authors_notes(canon: Canon) -> list[Section]:
    """Return whatever the author has written in canon, for planning to build on."""
    own = ((page, [f.statement for f in (*page.noted, *page.facts) if f.by_author]) for page in canon.entities())
    text = joined([joined([f"### {page.name}", *lines]) for page, lines in own if lines])
    return [Section("The author's own notes, which bind you", text, "canon/")] if text else []


def plan_page(canon: Canon, name: str, kind: str, planned: str, front: Mapping[str, Any] | None = None) -> None:
    """Give a page its part of the bible, making the page if need be. A part that it has already is left."""
    with canon.project.writing():
        page = Filing(canon).page_for(fileable(name), kind)
        path = Path(page.path)
        if not page.planned and not page.problem and planned.strip():
            files.update(
                path, lambda old: with_planned(amend_page(old or blank_page(page), path, front or {}), planned)
            )

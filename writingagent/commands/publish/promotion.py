"""Search and promotion. They write local files, and never change the manuscript."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from ...domain.views import Action, Done, Item, Items, Note, Result, View
from ..session import Session
from ..table import command

Kind = Literal["x-thread", "linkedin", "newsletter", "tldr", "headlines", "blurb", "synopsis", "medium", "substack"]
_FOR_BOOKS, _PASTED = ("blurb", "synopsis"), ("medium", "substack")


@command("Publish", "spends")
async def seo(
    session: Session, *, keyword: Annotated[str, "The search phrase to aim for. It is kept with the project."] = ""
) -> Result:
    """Make the keyword pack, and audit the piece as a search engine would see it."""
    from asyncio import to_thread

    from msgspec.structs import replace

    from ...publish.assembly import assemble
    from ...publish.audit import guessed_keywords
    from ...publish.keywords import read_keywords
    from ...publish.promoting import seo_report

    project, notes = session.project, []
    if keyword.strip():
        project.store_settings({"keyword": keyword.strip()})
        if not project.manuscript.chapters():
            return Done(f"The piece will be written for “{keyword.strip()}”.", (Action("Write it", "run"),))
    book = await to_thread(assemble, session.home, project, session.settings)
    if session.is_ready() and not project.demo:
        async with session.context() as context:
            from ...engine.finish.promotion import keyword_pack

            pack = await keyword_pack(context, book)
    else:
        pinned, known = session.settings.keyword, read_keywords(project)
        pack = replace(known, keyword=pinned or known.keyword) if known.keyword else guessed_keywords(book, pinned)
        notes.append("No model was used, so a new pack is counted from the text and has no hashtags.")
    return await to_thread(seo_report, project, book, pack, notes)


class Promoted(Result, frozen=True):
    """`files` and `texts` are by kind."""

    files: dict[str, str]
    texts: dict[str, str]

    def view(self) -> View:
        how = "Open it in a browser, select all, copy, and paste into the editor."
        items = [Item(f"{kind}: {path}", self.texts.get(kind, how)) for kind, path in self.files.items()]
        return View(
            "Promotion", (Items(tuple(items)), Note("Nothing was posted. Put your address in place of {LINK}."))
        )


@command("Publish", "spends")
async def promote(
    session: Session, *, to: Annotated[Sequence[Kind], "Make only this. Repeat it for more."] = ()
) -> Promoted:
    """Draft posts, headlines, a blurb and a synopsis, and make copy to paste into Medium and Substack."""
    from asyncio import to_thread

    from ...publish.assembly import assemble, typeset
    from ...publish.drafted import refresh
    from ...publish.keywords import keywords_page, keywords_path
    from ...publish.promoting import save_copy

    project = session.project
    settings = session.settings
    texts = {}
    kinds = to or [kind for kind in get_args(Kind) if project.plan.mode == "book" or kind not in _FOR_BOOKS]
    book = await to_thread(assemble, session.home, project, settings, "article")
    if any(kind not in _PASTED for kind in kinds):
        async with session.context() as context:
            from ...engine.finish.promotion import keyword_pack, write_copy

            pack = await keyword_pack(context, book)
            refresh(project, keywords_path(project), keywords_page(pack))
            texts = await write_copy(context, book, pack, kinds)
    paths = await to_thread(lambda: save_copy(project, typeset(book) if settings.smart_quotes else book, texts, kinds))
    return Promoted({kind: str(path) for kind, path in paths.items()}, texts)

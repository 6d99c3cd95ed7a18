"""Making the front and back matter. Facts come from the author; a model drafts only a preface or an afterword."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...brain.copies import write_over
from ...brain.home import Home
from ...brain.profile import update_profile
from ...brain.project import Project
from ...domain.assets import prompt
from ...domain.errors import Overflow, Unreadable
from ...domain.questions import Author, Question
from ...hosts.calls import Call
from ...publish import drafted
from ...publish.assembly import language_of
from ...publish.matter import facts_of, page_path
from ...publish.selection import chosen_matter, first_text
from ...text.language import language_name
from ..context import Context
from .overview import overview

_DRAFTED = ("preface", "afterword")
_PROFILE_QUESTIONS = {"name": "What name goes on the book?", "bio": "A few lines about you, for the last page?"}
_PAGE_QUESTIONS = {"dedication": "Is there a dedication?", "epigraph": "Is there an epigraph? Give it with its source."}
_FROM_CANON = ("glossary", "index")


async def produce(context: Context) -> list[Path]:
    """Make the pages that the piece needs and lacks, and return those written."""
    return make_pages(context.project, (), await drafts_of(context, to_draft(context.project)))


def to_draft(project: Project, add: Sequence[str] = ()) -> list[str]:
    """Return the missing pages that a model can draft."""
    return [kind for kind in _missing(project, add) if kind in _DRAFTED and not project.demo]


async def drafts_of(context: Context, kinds: Sequence[str]) -> dict[str, str]:
    return dict(zip(kinds, await context.together(*(_draft(context, kind) for kind in kinds)), strict=True))


def make_pages(project: Project, add: Sequence[str], drafts: Mapping[str, str]) -> list[Path]:
    """Write the missing pages, and bring those drawn from canon up to date unless the author has edited them."""
    kinds = [*_missing(project, add), *(kind for kind in _FROM_CANON if page_path(project, kind).exists())]
    language = language_of(project)
    texts = {page_path(project, kind): first_text(project, kind, language, drafts.get(kind, "")) for kind in kinds}
    return [path for path, text in texts.items() if drafted.refresh(project, path, text)]


def _missing(project: Project, add: Sequence[str]) -> list[str]:
    """A page that the author deleted stays deleted, unless it is asked for."""
    usual = [kind for kind in chosen_matter(project) if not drafted.was_drafted(project, page_path(project, kind))]
    return [kind for kind in dict.fromkeys([*usual, *add]) if not page_path(project, kind).exists()]


async def _draft(context: Context, kind: str) -> str:
    language = language_name(language_of(context.project))
    about = await overview(context, "producer", planned=True)
    call = Call("producer", kind, prompt("producer", language=language), (about, prompt(kind)), 900)
    try:
        written = await context.models.prose(call, most_words=600)
    except (Unreadable, Overflow) as error:
        context.notice(f"The {kind} was not drafted, and its page is left for you. {error}", "warn")
        return ""
    text = "\n".join(line for line in written.text.split("\n") if not line.startswith("#")).strip()
    if not written.complete:
        context.notice(f"The model did not bring the {kind} to an end, so its page is left for you.", "warn")
        return ""
    return f"<!-- Drafted by a model from the plan. Read it before you publish. -->\n\n{text}"


async def ask_for_facts(home: Home, project: Project, author: Author) -> None:
    """Ask for what only the author knows. An empty answer leaves the page marked."""
    known, is_book = facts_of(home, project), project.plan.mode == "book"

    async def asked(text: str) -> str:
        return (await author.ask(Question(f"{text} Leave it empty to decide later."))).text.strip()

    for fact, text in _PROFILE_QUESTIONS.items():
        if (
            fact.replace("name", "author") not in known
            and (is_book or fact == "name")
            and (answer := await asked(text))
        ):
            update_profile(home, {fact: answer})
    language = language_of(project)
    for kind, text in _PAGE_QUESTIONS.items():
        path = page_path(project, kind)
        if path.exists() and not drafted.is_edited(project, path) and (answer := await asked(text)):
            write_over(project, path, first_text(project, kind, language, answer))

"""The essay loop: one unit, through the same episode as any chapter."""

import re
from pathlib import Path
from typing import Annotated, Any

from ...domain.book import Plan, Unit
from ...domain.errors import BadInput
from ..craft.styles import PersonaOption, RegisterOption, layers_chosen
from ..read.status import Status
from ..session import Session
from ..table import command
from .run import Language, Sources, run

_LOOP: dict[str, Any] = {
    "ranking": "scorer", "rubric": True, "voice_gate": "strict", "max_revisions": 1, "approve_each": True,
    "auto_promote": False, "images": "off",
}  # fmt: skip
_ESSAY, _SHORT_POST = 900, 150
_FEWEST_WORDS, _MOST_WORDS, _LONGEST_SPARK = 20, 5_000, 40_000
_POINT = re.compile(r"^ *(?:[-*+•]|\d+[.)]) +(.+)$", re.M)
_IMAGINED = "A piece that stands alone, grown from the author's topic."
_ARGUED = "A piece that stands alone. Find the most arguable claim in the author's topic, and make the case for it."


@command("Write", "spends")
async def draft(
    session: Session,
    spark: Annotated[str, "A line, an outline or a clipping, or a file that holds one."],
    *,
    words: Annotated[int | None, "The length. Default: 900, or 150 for a short post."] = None,
    drafts: Annotated[int, "How many drafts to choose from, 3 to 5."] = 3,
    register: RegisterOption = "",
    persona: PersonaOption = "",
    language: Language = "",
    source: Sources = (),
    output: Annotated[Path | None, "A file to export it to, once you approve it."] = None,
) -> Status:
    """Turn a spark into an essay or a post: several drafts, the gates, one revision, then your call."""
    from ...craft.compositor import check_names
    from ...craft.layers import Register
    from ...craft.library import Library
    from ...text.language import detect, language_code
    from ...text.paragraphs import one_line
    from ..publish.export import check_delivery
    from ..research.sources import add_sources, check_sources

    if session.demo:
        raise BadInput("The demo has one story of its own, so it cannot draft yours. Leave out --demo.")
    check_names(session.home, session.overrides)
    layers = layers_chosen(session, register=register, persona=persona)
    settings = _LOOP | {"drafts": drafts, "autonomous": not session.author.present} | session.overrides | layers
    words = words if words is not None else _SHORT_POST if settings.get("register") == "short-post" else _ESSAY
    named = settings.get("register") or session.home.settings().register
    fiction = bool(named) and Library(session.home).get(Register, named).kind != "nonfiction"
    if not 3 <= drafts <= 5:
        raise BadInput(f"--drafts takes 3, 4 or 5, not {drafts}.")
    if not _FEWEST_WORDS <= words <= _MOST_WORDS:
        raise BadInput(f"A draft has {_FEWEST_WORDS} to {_MOST_WORDS:,} words. For more, use `write --mode article`.")
    text, clipping = _spark(spark)
    check_sources(sources := [*source, *clipping])
    if output:
        check_delivery(session, output)
    await session.check_host()
    title = one_line(text.partition("\n")[0].lstrip("#-*> "))
    title = (title if len(title) <= 80 else title[:80].rpartition(" ")[0] or title[:80]) or "Untitled"
    # A heading inside the spark would end the plan's section early.
    body = "## Topic\n\n" + re.sub(r"^#+ +", "", text, flags=re.M)
    plan = Plan(title, "article", fiction, language_code(language) or detect(text), "essay", "", 1, words, body)
    session = session.branch()
    project = session.home.create(plan, settings)
    session.overrides = {}
    session.switch_to(project)
    beats = () if clipping and len(_POINT.sub("", text).split()) > 100 else tuple(_POINT.findall(text))
    project.change_outline(
        lambda _: [Unit("", title, purpose=_IMAGINED if fiction else _ARGUED, beats=beats, words=words)]
    )
    with project.changing_state() as state:
        state.outlined = state.outline_accepted = True
        state.deliver = str(output) if output else None
    await add_sources(session, sources)
    return await run(session)


def _spark(given: str) -> tuple[str, list[str]]:
    """Return the spark's text, and its file if it came from one, which then serves as a source too."""
    from ...documents import SUFFIXES, read_document
    from ...text.harmless import harmless

    named = "\n" not in given and len(given) < 250 and given.lower().endswith(SUFFIXES)
    path = Path(given).expanduser().absolute() if named else None
    is_file = path is not None and (path.is_file() or " " not in given)
    text = read_document(path).markdown if path and is_file else harmless(given).strip()
    if not 0 < len(text) <= _LONGEST_SPARK:
        raise BadInput(
            f"Give a spark of up to {_LONGEST_SPARK:,} characters. Longer material can be added with --source."
        )
    return text, [str(path)] if is_file else []

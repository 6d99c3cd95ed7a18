"""Research on demand, for task cards, the controller and the writer's tools. Results are ready to put in a prompt."""

import asyncio

from ...domain.assets import prompt
from ...research.claims import Claim
from ...research.escaping import fenced, inert
from ...research.marks import marks_in
from ...research.sources import Passage
from ...text.paragraphs import joined, one_line
from ..context import Context
from .claims import mark_for, verdicts_on


async def look_up(context: Context, query: str) -> str:
    """Return fenced, citable passages from the author's sources and, where that is allowed, the web."""
    research = context.research
    found = await research.search([query], 4) if query.strip() else ()
    if not (passages := await asyncio.to_thread(research.library.passages, query, 6, besides=found)):
        return "No source was found for this. Do not state it as a sourced fact."
    return joined(
        [prompt("research_background" if context.project.plan.fiction else "research_found"), fenced(passages)]
    )


async def verify_fact(context: Context, claim: str) -> str:
    """Say whether the sources support a statement, with their words. A `[@id]` in it names the source to check."""
    asked = Claim(one_line(claim), tuple(dict.fromkeys(name for mark in marks_in(claim) for name in mark.ids)))
    verdict = (await verdicts_on(context, [asked]))[asked]
    if verdict is None:
        return "Not checked: the verifier gave no usable answer. Do not rely on it."
    sources = context.research.library.all()
    support = verdict.support or verdict.instead
    quoted = support or ((verdict.nearest,) if verdict.nearest else ())
    words = fenced(Passage(sources[found.source], found.quote) for found in quoted if found.source in sources)
    return joined(
        [f"Supported. Cite {mark_for(support)}." if support else f"Not supported. {inert(verdict.problem)}", words]
    )

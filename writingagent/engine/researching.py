"""Research on demand, for task cards, the controller and the writer's tools. Results are ready to put in a prompt."""

import asyncio

from ..domain.assets import prompt
from ..research.claims import Claim
from ..research.escaping import fenced, inert
from ..research.marks import marks_in
from ..research.sources import Passage
from ..text.paragraphs import joined, one_line
from .grounding import mark_for, verdicts_on
from .specialists.research import Researcher
from .studio import Studio


async def look_up(studio: Studio, query: str) -> str:
    """Return fenced, citable passages from the author's sources and, where that is allowed, the web."""
    researcher = studio.specialist(Researcher)
    found = await researcher.search([query], 4) if query.strip() else ()
    if not (passages := await asyncio.to_thread(researcher.library.passages, query, 6, besides=found)):
        return "No source was found for this. Do not state it as a sourced fact."
    return joined(
        [prompt("research_background" if studio.project.plan.fiction else "research_found"), fenced(passages)]
    )


async def verify_fact(studio: Studio, claim: str) -> str:
    """Say whether the sources support a statement, with their words. A `[@id]` in it names the source to check."""
    asked = Claim(one_line(claim), tuple(dict.fromkeys(name for mark in marks_in(claim) for name in mark.ids)))
    verdict = (await verdicts_on(studio, [asked]))[asked]
    if verdict is None:
        return "Not checked: the verifier gave no usable answer. Do not rely on it."
    sources = studio.specialist(Researcher).library.all()
    support = verdict.support or verdict.instead
    quoted = support or ((verdict.nearest,) if verdict.nearest else ())
    words = fenced(Passage(sources[found.source], found.quote) for found in quoted if found.source in sources)
    return joined(
        [f"Supported. Cite {mark_for(support)}." if support else f"Not supported. {inert(verdict.problem)}", words]
    )

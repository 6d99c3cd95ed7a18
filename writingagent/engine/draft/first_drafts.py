"""The ways in which a unit gets its first drafts: whole, from cards, or from the best of several skeletons."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace
from pydantic import BaseModel

from ...brain.journal import add_up
from ...domain.assets import prompt
from ...domain.changes import Origin
from ...domain.errors import Unreadable
from ...hosts.models import Written
from ...text.counting import count_words
from ...text.paragraphs import joined
from ...text.tags import tagged
from .cards.scheduler import Scheduler
from .cards.tree import ROOT
from .desk import Desk
from .lookups import use_tool
from .prose import extended, write

_LOOK_UP = re.compile(r"<lookup(?: +tool=\"?(\w+)\"?)?>(.*?)(?:</lookup>|\Z)", re.S)
_FEWEST_WORDS = 100


class Pick(BaseModel):
    winner: int


async def first_drafts(desk: Desk) -> list[int]:
    """Write the unit's first drafts, and return their versions."""
    desk.context.began("drafting", desk.unit.number)
    scheduler = Scheduler(desk)
    if await scheduler.splits():
        return [
            await _kept(desk, await extended(desk, await scheduler.compose(), 0), "composed from its cards", "cards")
        ]
    root, wanted = scheduler.tree.cards.get(ROOT), await _drafts_wanted(desk)
    aim = f"Its goal, as now planned: {root.goal}" if root and root.goal != desk.unit.purpose else ""
    if wanted > 1 and desk.context.settings.skeletons:
        aim = joined([aim, f"Follow this skeleton:\n{await _best_skeleton(desk, wanted)}"])
        wanted = 1
    drafts = await write_drafts(desk, range(wanted), aim)
    if root and (tree := scheduler.tree).cards.get(ROOT) == root:
        tree.finish(root, "")
    return drafts


async def write_drafts(desk: Desk, variants: range, aim: str = "") -> list[int]:
    """Write divergent drafts at once. One goes a moment ahead, so that the others find its prefix in the cache."""
    prefix_cached = asyncio.Event()

    async def one(variant: int) -> int:
        if variant != variants[0]:
            await prefix_cached.wait()
        try:
            written = await write_draft(desk, variant, aim, prefix_cached.set)
        finally:
            prefix_cached.set()
        return await _kept(desk, written, f"draft {variant + 1}")

    return await desk.context.together(*map(one, variants))


async def write_draft(desk: Desk, variant: int, aim: str = "", on_start: Callable[[], None] = lambda: None) -> Written:
    """Write one draft. If look-ups are allowed, the writer may stop for one and is then asked for the rest."""
    task = prompt("draft", noun=desk.project.plan.noun, approach=_approach(variant))
    left = desk.context.settings.writer_lookups
    text = ""
    answers: list[str] = []
    usd = 0.0
    while True:
        so_far = (tagged("draft", text), prompt("draft_resume")) if text else (task,)
        parts = aim, *answers, *so_far, prompt("draft_lookups", left=left) if left else ""
        words = max(desk.progress.target - count_words(text), min(desk.progress.target, _FEWEST_WORDS))
        written = await write(desk, "draft", *parts, words=words, variant=variant, on_start=on_start)
        asked, usd = _LOOK_UP.search(written.text), add_up(usd, written.usd)
        if not (asked and left):
            whole = joined([text, _LOOK_UP.sub("", written.text).strip()])
            return await extended(desk, replace(written, text=whole, usd=usd), variant)
        text = joined([text, written.text[: asked.start()].strip()])
        left -= 1
        query = asked[2].strip()[:300]
        answers.append(f"## You looked up: {query}\n{await use_tool(desk, asked[1] or 'canon', query)}")


async def _kept(desk: Desk, written: Written, why: str, origin: Origin = "draft") -> int:
    for specialist in desk.context.specialists:
        written = replace(written, text=await specialist.dress(desk, written.text))
    return desk.keep(written, why, origin).number


async def _drafts_wanted(desk: Desk) -> int:
    settings, project = desk.context.settings, desk.project
    at_an_end = desk.unit.number in (1, project.planned_units)
    wanted = settings.drafts if settings.drafts != "auto" else 2 if at_an_end else 1
    while wanted > 1 and await desk.room(wanted) < 1500:
        wanted -= 1
    return wanted


async def _best_skeleton(desk: Desk, count: int) -> str:
    models, noun = desk.context.models, desk.project.plan.noun
    asked = (
        desk.ask(
            models.prose,
            "writer",
            "skeleton",
            prompt("skeleton", noun=noun, approach=_approach(n)),
            variant=n,
            temperature=1.0,
        )
        for n in range(count)
    )
    skeletons = [written.text for written in await desk.context.together(*asked)]
    shown = joined([tagged("skeleton", text, n) for n, text in enumerate(skeletons, 1)])
    with suppress(Unreadable):
        pick = await desk.ask(
            lambda call: models.structured(call, Pick), "critic", "pick", shown, prompt("skeleton_pick", noun=noun)
        )
        return skeletons[min(max(pick.winner, 1), count) - 1]
    return skeletons[0]


def _approach(variant: int) -> str:
    approaches = prompt("approaches").split("\n")
    return approaches[(variant - 1) % len(approaches)] if variant else ""

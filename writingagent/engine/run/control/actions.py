"""What a policy may do between units, beyond drafting and finishing. All text still passes the gates and the locks."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct

from ....brain.authorship import is_authors
from ....brain.requests import outline_requests
from ....canon.report import open_contradictions
from ....domain.book import Unit
from ....domain.critique import Critique
from ...assess.continuity import consolidate
from ...assess.table_read import table_read
from ...context import Context
from ...finish.matter import produce
from ...lessons import learn
from ...plan.outline import discard_unwritten, untouched_by_author
from ...revise.chapter import improve
from ...revise.contradictions import repair


class Option(Struct, frozen=True):
    """`legal` is told how many units are committed and how many are to come. `most` bounds its uses in a book."""

    meaning: str
    legal: Callable[[Context, int, int], Any]
    do: Callable[[Context, str], Awaitable[Any]]
    most: int


def weakest(context: Context) -> tuple[Unit, Critique] | None:
    """Return the engine's own, unlocked unit that the critic thought least of."""
    heads = [
        (unit, context.project.history(unit).head)
        for unit, _ in context.project.manuscript.chapters()
        if not unit.locked
    ]
    judged = [(unit, head.critique) for unit, head in heads if head and head.critique and not is_authors(head)]
    return min(judged, key=lambda pair: pair[1].rank, default=None)


async def _revise(context: Context, detail: str) -> None:
    if not (found := weakest(context)):
        return
    unit, critique = found
    orders = " ".join([detail, *map(str, critique.findings)]).strip() or "Sharpen its weakest passage."
    await improve(context, unit, orders, "The controller revised the weakest unit.")


async def _reoutline(context: Context, detail: str) -> None:
    discard_unwritten(context.project, outline_requests(context.project), detail)


async def _escalate(context: Context, detail: str) -> None:
    with context.project.changing_state() as state:
        state.question = detail or "Is the piece going the way you want?"


OPTIONS = {
    "reoutline": Option(
        "plan the unwritten units again from what was really written; say what should change",
        lambda context, done, left: (
            done and left > 1 and context.settings.autonomous and untouched_by_author(context.project)
        ),
        _reoutline,
        2,
    ),
    "revise": Option("revise the weakest committed unit; say how", lambda context, *_: weakest(context), _revise, 2),
    "consolidate": Option(
        "look for contradictions across the book", lambda _, done, left: done > 1, lambda s, _: consolidate(s), 6
    ),
    "repair": Option(
        "mend the open contradictions",
        lambda context, *_: open_contradictions(context.project),
        lambda s, _: repair(s, open_contradictions(s.project)),
        4,
    ),
    "table_read": Option(
        "have a sceptical reader read it all", lambda _, done, left: done > 1, lambda s, _: table_read(s), 2
    ),
    "escalate": Option(
        "put a question to the author with the next draft; give the question",
        lambda context, done, left: left and not context.settings.autonomous,
        _escalate,
        3,
    ),
    "produce": Option("make the front and back matter", lambda _, done, left: not left, lambda s, _: produce(s), 1),
    "learn": Option("turn the author's corrections into lessons", lambda _, done, left: done, lambda s, _: learn(s), 2),
}

"""What a policy may do between units, beyond drafting and finishing. All text still passes the gates and the locks."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct

from ...domain.book import Unit
from ...domain.critique import Critique
from ..consolidation import consolidate, open_contradictions, repair
from ..learning import learn
from ..outlining import discard_unwritten, untouched_by_author
from ..production import produce
from ..revision import improve
from ..studio import Studio
from ..tableread import table_read


class Option(Struct, frozen=True):
    """`legal` is told how many units are committed and how many are to come. `most` bounds its uses in a book."""

    meaning: str
    legal: Callable[[Studio, int, int], Any]
    do: Callable[[Studio, str], Awaitable[Any]]
    most: int


def weakest(studio: Studio) -> tuple[Unit, Critique] | None:
    """Return the engine's own, unlocked unit that the critic thought least of."""
    heads = [
        (unit, studio.project.history(unit).head) for unit, _ in studio.project.manuscript.chapters() if not unit.locked
    ]
    judged = [(unit, head.critique) for unit, head in heads if head and head.critique and set(head.hands) == {"engine"}]
    return min(judged, key=lambda pair: pair[1].rank, default=None)


async def _revise(studio: Studio, detail: str) -> None:
    if not (found := weakest(studio)):
        return
    unit, critique = found
    orders = " ".join([detail, *map(str, critique.findings)]).strip() or "Sharpen its weakest passage."
    await improve(studio, unit, orders, "The controller revised the weakest unit.")


async def _reoutline(studio: Studio, detail: str) -> None:
    discard_unwritten(studio.project)
    studio.project.remember("outline_hint", detail)


async def _escalate(studio: Studio, detail: str) -> None:
    studio.project.remember("question", detail or "Is the piece going the way you want?")


OPTIONS = {
    "reoutline": Option(
        "plan the unwritten units again from what was really written; say what should change",
        lambda studio, done, left: (
            done and left > 1 and studio.settings.autonomous and untouched_by_author(studio.project)
        ),
        _reoutline,
        2,
    ),
    "revise": Option("revise the weakest committed unit; say how", lambda studio, *_: weakest(studio), _revise, 2),
    "consolidate": Option(
        "look for contradictions across the book", lambda _, done, left: done > 1, lambda s, _: consolidate(s), 6
    ),
    "repair": Option(
        "mend the open contradictions",
        lambda studio, *_: open_contradictions(studio.project),
        lambda s, _: repair(s),
        4,
    ),
    "table_read": Option(
        "have a sceptical reader read it all", lambda _, done, left: done > 1, lambda s, _: table_read(s), 2
    ),
    "escalate": Option(
        "put a question to the author with the next draft; give the question",
        lambda studio, done, left: left and not studio.settings.autonomous,
        _escalate,
        3,
    ),
    "produce": Option("make the front and back matter", lambda _, done, left: not left, lambda s, _: produce(s), 1),
    "learn": Option("turn the author's corrections into lessons", lambda _, done, left: done, lambda s, _: learn(s), 2),
}

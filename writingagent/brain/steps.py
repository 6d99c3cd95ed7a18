"""`versions/steps/`: each change that has landed, as it is needed to finish it after a crash or to take it back.

No text is ever in a step: it only says which of a page's saved texts is to stand.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..domain.anchors import Remark
from ..domain.book import Unit
from ..domain.canon import Fact, Reading, Summary
from ..domain.changes import Change, Origin
from ..domain.critique import Review
from . import files

# A fingerprint of the command that is being carried out, if giving it again after a kill must not do it twice.
REQUEST: ContextVar[str] = ContextVar("request", default="")

Shape = Literal["edits", "units", "split", "join"]


class Swap(Struct, frozen=True, omit_defaults=True):
    """The version of a unit before and after, or 0 for none: in the book, or if it is a `draft` in hand.

    `link` is where its file led, if that is a link which goes or comes back.
    """

    unit: str
    before: int
    after: int
    draft: bool = False
    link: str = ""


class Rewrite(Struct, frozen=True):
    """The digests of another page's text before and after."""

    page: str
    before: str
    after: str


class Remembered(Struct, frozen=True):
    """What canon held about a unit. `own` are the author's lines that were tied to it."""

    reading: Reading
    summary: Summary
    own: tuple[Fact, ...] = ()


class Paper(Struct, frozen=True):
    """A review to open, with its change, or to close, with its answer and what was refused."""

    review: Review
    change: Change
    body: str = ""


class Step(Struct, frozen=True, omit_defaults=True):
    """`before` and `after` are the outline, if it changes, and `sizes` the plan's units and words.

    `shape` says whether units come or go, and if they are split or joined the first swap is the first half. `moves` put
    working files away or bring them back. `canon` is what it held beforehand, filled in when it follows the step.
    """

    number: int
    what: str
    at: str
    origin: Origin = "structure"
    change: str = ""
    shape: Shape = "edits"
    before: tuple[Unit, ...] = ()
    after: tuple[Unit, ...] = ()
    swaps: tuple[Swap, ...] = ()
    pages: tuple[Rewrite, ...] = ()
    sizes: tuple[tuple[int, int], tuple[int, int]] | None = None
    moves: tuple[tuple[str, str], ...] = ()
    papers: tuple[Paper, ...] = ()
    names: dict[str, str] = {}
    canon: dict[str, Remembered] | None = None
    remarks: tuple[Remark, ...] = ()
    undoes: tuple[int, ...] = ()
    request: str = ""

    @property
    def changes_anything(self) -> bool:
        return bool(self.swaps or self.pages or self.before or self.names or self.undoes)


class Steps:
    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder / "versions" / "steps"
        self.pending = self.folder / "pending.json"

    def all(self, after: int = 0) -> list[Step]:
        return [step for number in self._numbers() if number > after and (step := self.get(number))]

    def get(self, number: int) -> Step | None:
        return files.load(self.folder / f"{number:04}.json", Step)

    def save(self, step: Step) -> None:
        files.save(self.folder / f"{step.number:04}.json", step)

    def in_force(self) -> list[Step]:
        """Return the steps that have not been undone, oldest first. Taking back an undo restores its step."""
        standing: dict[int, Step] = {}
        undone: dict[int, Step] = {}
        for step in self.all():
            if taken_back := [standing.pop(number) for number in step.undoes if number in standing]:
                undone[step.number] = taken_back[0]
            elif step.undoes and step.undoes[0] in undone:
                standing[step.number] = replace(step, what=undone[step.undoes[0]].what)
            elif step.changes_anything and not step.undoes:
                standing[step.number] = step
        return list(standing.values())

    def last_number(self) -> int:
        return max(self._numbers(), default=0)

    def next_number(self) -> int:
        return 1 + max((int(path.stem) for path in self.folder.glob("[0-9]*") if path.stem.isdecimal()), default=0)

    def reached(self, by: Literal["canon", "author"]) -> int:
        """Return the last step that canon has followed, or that the author has been told is done."""
        return files.load(self.folder / f"{by}.json", int) or 0

    def reach(self, by: Literal["canon", "author"], number: int) -> None:
        if by == "author":
            # Written in place, as the command's last act: a torn number only means that a repeat is questioned.
            (self.folder / "author.json").write_text(str(number))
        else:
            files.save(self.folder / f"{by}.json", number, durable=False)

    def _numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("[0-9]*.json") if path.stem.isdecimal())


def rearranged(now: Sequence[Unit], before: Sequence[Unit], after: Sequence[Unit]) -> list[Unit]:
    """Make in `now` the change that turns `before` into `after`, keeping whatever else has been changed in it."""
    old, new, present = ({unit.id: unit for unit in units} for units in (before, after, now))
    blocks = SequenceMatcher(None, list(old), list(new), autojunk=False).get_matching_blocks()
    still = {unit.id for start, _, size in blocks for unit in before[start : start + size]}
    order = [unit.id for unit in now if unit.id in still or unit.id not in old | new]
    previous = ""
    for name in new:
        if name not in still and (name in present or name not in old):
            order.insert(order.index(previous) + 1 if previous else 0, name)
        previous = name if name in order else previous

    def changed(name: str) -> Unit:
        if name not in present or name not in old or name not in new:
            return present.get(name) or new[name]
        was = asdict(old[name])
        return replace(present[name], **{key: value for key, value in asdict(new[name]).items() if value != was[key]})

    return [changed(name) for name in order]

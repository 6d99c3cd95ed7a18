"""Changes to the book's structure. Each is written down before it is made, so it is finished after a crash and can be
taken back. No text is ever in a step: a step only says which of a unit's versions stands in the book."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..domain.book import Unit
from ..domain.canon import Fact, Reading, Summary
from ..domain.errors import Conflict, Damaged
from . import files
from .manuscript import Chapter

if TYPE_CHECKING:
    from .project import Project


class Swap(Struct, frozen=True):
    """The version of a unit that is in the book before and after, or 0 for none."""

    unit: str
    before: int
    after: int


class Remembered(Struct, frozen=True):
    """What canon held about a unit. `own` are the author's lines that were tied to it."""

    reading: Reading
    summary: Summary
    own: tuple[Fact, ...] = ()


class Flag(Struct, frozen=True):
    """Something in a unit that a step may have left without its footing."""

    unit: str
    problem: str
    quote: str = ""


class Step(Struct, frozen=True):
    """`sizes` are the plan's units and words, before and after. `moves` put working files away or bring them back."""

    number: int
    what: str
    at: str
    before: tuple[Unit, ...]
    after: tuple[Unit, ...]
    swaps: tuple[Swap, ...]
    sizes: tuple[tuple[int, int], tuple[int, int]]
    moves: tuple[tuple[str, str], ...] = ()
    canon: dict[str, Remembered] = {}
    flags: tuple[Flag, ...] = ()
    undoes: int = 0


class Steps:
    def __init__(self, project: "Project") -> None:
        self._project, self.folder = project, project.folder / "versions" / "steps"
        self._pending = self.folder / "pending.json"

    def all(self) -> list[Step]:
        paths = sorted(self.folder.glob("[0-9]*.json"), key=lambda path: (len(path.name), path.name))
        return [step for path in paths if (step := files.load(path, Step))]

    def in_force(self) -> list[Step]:
        """Return the steps that have not been undone, oldest first. Taking back an undo restores its step."""
        standing: dict[int, Step] = {}
        undone: dict[int, Step] = {}
        for step in self.all():
            if step.undoes in standing:
                undone[step.number] = standing.pop(step.undoes)
            else:
                standing[step.number] = replace(step, what=undone[step.undoes].what) if step.undoes in undone else step
        return list(standing.values())

    def next_number(self) -> int:
        return 1 + max((int(path.stem) for path in self.folder.glob("[0-9]*") if path.stem.isdecimal()), default=0)

    def moves(self, number: int, units: Iterable[str], restoring: Step | None) -> tuple[tuple[str, str], ...]:
        """Plan to shelve the units' drafts, cards and open questions, and to restore what an earlier step shelved."""
        root, reviews = self._project.folder, self._project.reviews
        paths: list[Path] = []
        for unit in units:
            paths += [root / "run" / "episodes" / f"{unit}.json", root / "cards" / unit]
            paths += map(reviews.path, reviews.waiting(unit))
        names = [path.relative_to(root).as_posix() for path in paths if path.exists()]
        shelved = [(name, f"versions/steps/{number:04}/{name}") for name in names]
        earlier = restoring.moves if restoring else ()
        return (*shelved, *((shelf, name) for name, shelf in earlier if shelf.startswith("versions/")))

    def take(self, step: Step) -> None:
        with self._project.writing():
            files.save(self._pending, step)
            self.finish()

    def finish(self) -> None:
        """Carry out the step that is written down, if any. Doing any part of it twice does no harm."""
        project = self._project
        with project.writing():
            if not (step := files.load(self._pending, Step)):
                return
            units = {unit.id: unit for unit in (*step.before, *step.after)}
            named = [*(name for move in step.moves for name in move), *(f"versions/{name}" for name in units)]
            if not all(files.within(project.folder, name) for name in named):
                raise Damaged(f"{self._pending} names files outside its project, and is not carried out. Delete it.")
            for swap in step.swaps:
                if swap.after:
                    # A file that was edited between a crash and now is the author's last word, and stays.
                    with suppress(Conflict):
                        project.manuscript.land(units[swap.unit], swap.after, over=swap.before)
            project.change_outline(lambda now: rearranged(now, step.before, step.after))
            paths = project.manuscript.paths()
            for swap in step.swaps:
                if swap.before and not swap.after:
                    self._withdraw(units[swap.unit], paths.get(swap.unit), swap.before)
            for source, target in ((project.folder / a, project.folder / b) for a, b in step.moves):
                if source.exists() and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    source.rename(target)
            if step.sizes[0] != step.sizes[1]:
                project.save_plan(replace(project.plan, units=step.sizes[1][0], words=step.sizes[1][1]))
            self._pending.replace(self.folder / f"{step.number:04}.json")

    def _withdraw(self, unit: Unit, path: Path | None, version: int) -> None:
        chapter = Chapter(path) if path else None
        history = self._project.history(unit)
        if chapter is None or chapter.digest == history[version].digest:
            if chapter:
                chapter.path.unlink()
            history.set_head(0)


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

"""Steps gain a shape and an origin, which format 1 left to be seen from their swaps."""

from pathlib import Path

from ....domain.anchors import Anchor, Remark
from ...steps import Shape, Step, Swap
from .records import OldStep, read_record


def converted_steps(folder: Path) -> dict[Path, Step]:
    """Return the steps by their files, oldest first. One that a kill left pending is the last."""
    home = folder / "versions" / "steps"
    paths = [path for path in home.glob("*.json") if path.stem.isdecimal() or path.stem == "pending"]
    found = [(path, old) for path in paths if (old := read_record(path, OldStep))]
    return {path: _step(old) for path, old in sorted(found, key=lambda pair: pair[1].number)}


def _step(old: OldStep) -> Step:
    shape, swaps = _shaped(old)
    # A waiting change now has its edits in a file beside its page, and the two move together.
    beside = [(_edits_of(a), _edits_of(b)) for a, b in old.moves if Path(a).parent.name == "reviews"]
    return Step(
        old.number,
        old.what,
        old.at,
        origin="undo" if old.undoes else "structure",
        shape=shape,
        before=old.before,
        after=old.after,
        swaps=swaps,
        sizes=old.sizes if old.sizes[0] != old.sizes[1] else None,
        moves=(*old.moves, *beside),
        canon=old.canon,
        remarks=tuple(Remark("structure", flag.problem, Anchor(flag.quote, flag.unit)) for flag in old.flags),
        undoes=(old.undoes,) if old.undoes else (),
    )


def _shaped(old: OldStep) -> tuple[Shape, tuple[Swap, ...]]:
    """In a split or a join, and in the undoing of either, only the first half has a text both before and after."""
    halves = [swap for swap in old.swaps if swap.before and swap.after]
    others = [swap for swap in old.swaps if swap not in halves]
    if len(halves) == len(others) == 1 and (others[0].before or others[0].after):
        return "split" if others[0].after else "join", (*halves, *others)
    return "units" if old.swaps else "edits", old.swaps


def _edits_of(page: str) -> str:
    return f"{page.removesuffix('.md')}.json"

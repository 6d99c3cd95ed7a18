"""One piece's folder. Every read goes to the files, so what they say is what is used."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from ..domain.book import Instruction, Plan, Unit
from ..domain.errors import BadInput, Conflict, Damaged
from ..domain.settings import checked
from ..text.paragraphs import one_line
from . import files
from .episodes import Progress
from .formats import FORMAT
from .history import History
from .journal import Journal, Ledger
from .manuscript import Manuscript
from .outline import Outline, parse_outline, rewrite_outline, rewrite_preamble
from .plan import parse_plan, rewrite_plan
from .removed_blueprints import RemovedBlueprints
from .reviews import Reviews
from .state import State
from .toml import read_toml, update_toml
from .trust import Trust

if TYPE_CHECKING:
    from filelock import BaseFileLock

_INSTRUCTION = re.compile(r"^(?!#)(?:[-*] +)?(?:\((u\d+)\) *)?(\S.*)$", re.M)


class Project:
    def __init__(self, folder: Path, cache: Path, trust: Trust | None = None) -> None:
        self.id, self.folder, self.cache = folder.name, folder, cache
        self._trust = trust or Trust(cache / "trusted.jsonl")
        self.run_folder = folder / "run"
        self.parsed = files.Parsed()
        self.reviews = Reviews(folder / "reviews", self.parsed)
        self.journal = Journal(self.run_folder / "journal")
        self.ledger = Ledger(self.run_folder / "spend.jsonl", folder / "spending")
        self.manuscript = Manuscript(self)
        self._histories: dict[str, History] = {}
        self._threads = threading.RLock()

    def verified(self) -> Self:
        if (found := self._head.get("format")) != FORMAT:
            mend = (
                "Upgrade Writing Agent." if isinstance(found, int) else f"Its first line should be format = {FORMAT}."
            )
            raise Damaged(
                f"{self.folder / 'project.toml'} gives {f'format {found}' if found else 'no format'}, and this "
                f"release reads format {FORMAT}. The project is untouched. {mend}"
            )
        return self

    @property
    def demo(self) -> bool:
        return bool(self._head.get("demo"))

    @property
    def created(self) -> str:
        return str(self._head.get("created", ""))

    @property
    def own_settings(self) -> dict[str, Any]:
        untrusted = self.untrusted_settings
        return {key: value for key, value in self._written_settings.items() if key not in untrusted}

    @property
    def untrusted_settings(self) -> dict[str, Any]:
        """What `project.toml` sets, and is not obeyed in, because it may have come from someone else."""
        return self._trust.lacking(self.created, self._written_settings)

    def store_settings(self, values: Mapping[str, Any]) -> None:
        """Change this project's settings. None goes back to the general one."""

        def change(head: dict[str, Any]) -> dict[str, Any]:
            merged = head.get("settings", {}) | public
            return head | {"settings": {key: value for key, value in merged.items() if value is not None}}

        public = self._trust.grant(self.created, values)
        update_toml(self.folder / "project.toml", change)

    @property
    def plan(self) -> Plan:
        return self.parsed.get(self.folder / "plan.md", _read_plan)

    def save_plan(self, plan: Plan) -> None:
        """Make `plan.md` say this plan. To change some of one that exists, use `change_plan`."""
        self.change_plan(lambda _: plan)

    def change_plan(self, change: Callable[[Plan], Plan]) -> None:
        """Rewrite `plan.md` from what it says at the moment of writing."""
        path = self.folder / "plan.md"
        files.update(path, lambda text: rewrite_plan(text, path, change))

    @property
    def outline(self) -> Outline:
        outline = self.parsed.get(self.folder / "outline.md", _read_outline)
        if all(unit.id for unit in outline.units):
            return outline
        self.change_outline(list)
        return self.outline

    @property
    def units(self) -> tuple[Unit, ...]:
        return self.outline.units

    @property
    def planned_units(self) -> int:
        """How many units the piece is to have, counting those that are not outlined yet."""
        return max(self.plan.units, len(self.units))

    def name_of(self, unit: Unit) -> str:
        """Return what a message calls the unit, such as "chapter 3"."""
        return f"{self.plan.noun} {unit.number}"

    def no_text(self, unit: Unit) -> BadInput:
        return BadInput(f"{self.name_of(unit).capitalize()} has no text yet. `run` writes it.")

    def unit(self, which: int | str) -> Unit:
        """Return a unit by its number or its id."""
        units = self.units
        for unit in units:
            if which in (unit.number, unit.id):
                return unit
        there = f"This piece has {len(units)}." if units else "There is no outline yet; `run` makes one."
        raise BadInput(f"There is no {self.plan.noun} {which}. {there}")

    def change_outline(self, change: Callable[[list[Unit]], Iterable[Unit]]) -> None:
        """Rewrite the list of units. New ones are given with an empty id."""
        with self.writing():
            used = [
                path.stem for name in ("versions", "cards", "run/episodes") for path in (self.folder / name).glob("u*")
            ]
            removed = RemovedBlueprints(self.folder)
            files.update(self.folder / "outline.md", lambda text: rewrite_outline(text, change, used, removed))

    def change_preamble(self, change: Callable[[str], str]) -> None:
        """Rewrite what stands above the units in `outline.md`."""
        with self.writing():
            files.update(self.folder / "outline.md", lambda text: rewrite_preamble(text, change))

    @property
    def instructions(self) -> tuple[Instruction, ...]:
        return self.parsed.get(self.folder / "instructions.md", _read_instructions)

    def instruct(self, text: str, unit: str = "") -> None:
        if Instruction(text := one_line(text), unit) not in self.instructions:
            line = f"- ({unit}) {text}" if unit else f"- {text}"
            with self.writing():
                files.update(
                    self.folder / "instructions.md", lambda old: f"{old.rstrip() or '# Instructions'}\n{line}\n"
                )

    def withdraw(self, instruction: Instruction) -> None:
        line = instruction.unit, instruction.text
        files.update(
            self.folder / "instructions.md",
            lambda old: "".join(s for s in old.splitlines(True) if _INSTRUCTION.findall(s) != [line]),
        )

    def history(self, unit: Unit | str) -> History:
        name = unit if isinstance(unit, str) else unit.id
        if name not in self._histories:
            self._histories[name] = History(self.folder / "versions" / name, self.parsed, self.writing)
        return self._histories[name]

    def progress(self, unit: Unit) -> Progress | None:
        """Progress that rests on a lost version counts as none. A draft edited in its own file is taken in hand."""
        if not (progress := files.load(self.run_folder / "episodes" / f"{unit.id}.json", Progress)):
            return None
        history = self.history(unit)
        for number in sorted({progress.current, *progress.drafts, *progress.reviewed} - {0}):
            if not history.intact(number) and (edited := history.take_in(number)):
                progress.current, progress.accepted = edited.number, False
                self.save_progress(unit, progress)
                self.notice(
                    f"Your edit of {history.path(number)} is now the draft in hand, as version {edited.number}."
                )
            if not history.intact(number):
                return None
        return progress

    def save_progress(self, unit: Unit, progress: Progress | None) -> None:
        path = self.run_folder / "episodes" / f"{unit.id}.json"
        if progress:
            files.save(path, progress)
        else:
            path.unlink(missing_ok=True)

    @property
    def state(self) -> State:
        """The run's state, to be read. `changing_state` changes it."""
        state = self.parsed.get(self.run_folder / "state.json", _read_state)
        return replace(state, deliver=None) if self._trust.lacking(self.created, {"deliver": state.deliver}) else state

    @contextmanager
    def changing_state(self) -> Iterator[State]:
        with self.writing():
            before = self.state
            yield (state := deepcopy(before))
            if state != before:
                self._trust.grant(self.created, {"deliver": state.deliver})
                files.save(self.run_folder / "state.json", state)

    def notice(self, text: str) -> None:
        """Keep something that the author must be told, for whichever command is next able to."""
        with self.changing_state() as state:
            state.notices = list(dict.fromkeys([*state.notices, text]))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other threads and processes out of a read-then-write. Never await while holding it."""
        with self._threads, self._write_lock:
            yield

    @contextmanager
    def running(self) -> Iterator[None]:
        """Be the project's one run. The system frees the lock when a process dies."""
        from filelock import Timeout

        lock = self._lock("run")
        try:
            lock.acquire(timeout=0.2)
        except Timeout as error:
            raise Conflict(
                f"{self.id} is being written by another run. Wait for it, or stop it with `pause`."
            ) from error
        try:
            yield
        finally:
            lock.release()

    @cached_property
    def _write_lock(self) -> "BaseFileLock":
        return self._lock("write")

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.run_folder / f"{name}.lock", thread_local=False)

    @property
    def _written_settings(self) -> dict[str, Any]:
        return self._trust.unmasked(self.created, self.parsed.get(self.folder / "project.toml", _read_own_settings))

    @property
    def _head(self) -> dict[str, Any]:
        return self.parsed.get(self.folder / "project.toml", read_toml)


def _read_own_settings(path: Path) -> dict[str, Any]:
    if not isinstance(settings := read_toml(path).get("settings", {}), dict):
        raise Damaged(f"{path}: settings should be a [settings] table. Mend it; the file is untouched.")
    return checked(settings, str(path))


def _read_plan(path: Path) -> Plan:
    return parse_plan(files.read(path), path)


def _read_outline(path: Path) -> Outline:
    return parse_outline(files.read(path))


def _read_instructions(path: Path) -> tuple[Instruction, ...]:
    return tuple(Instruction(text, unit) for unit, text in _INSTRUCTION.findall(files.read(path)))


def _read_state(path: Path) -> State:
    return files.load(path, State) or State()

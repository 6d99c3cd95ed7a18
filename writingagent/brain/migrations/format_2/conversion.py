"""The files that turn a project of format 1 into one of format 2."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.json import encode

from ...authorship import record_of
from ...formats import is_first_history
from .histories import Histories
from .progress import converted_episodes, converted_state
from .reviews import converted_reviews
from .steps import converted_steps


def converted(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): content for path, content in _files(folder)}


def _files(folder: Path) -> Iterator[tuple[Path, bytes]]:
    steps = converted_steps(folder)
    histories = Histories(folder, steps.values())
    # A record that is there came by git from a computer that upgraded first, with the text that it describes.
    yield from ((path, record) for path, record in _authorship(folder, histories) if not path.exists())
    yield from converted_reviews(folder, histories)
    yield from ((path, encode(progress)) for path, progress in converted_episodes(folder))
    if state := converted_state(folder):
        yield folder / "run" / "state.json", encode(state)
    yield from ((path, encode(step)) for path, step in steps.items())
    # Format 1 had canon follow each step, and told the author of it, as the step was taken.
    if finished := [step.number for path, step in steps.items() if path.stem != "pending"]:
        for follower in ("canon", "author"):
            yield folder / "versions" / "steps" / f"{follower}.json", encode(max(finished))
    yield from _histories(folder, histories)


def _histories(folder: Path, histories: Histories) -> Iterator[tuple[Path, bytes]]:
    logs = histories.logs()
    for path in sorted((folder / "versions").glob("u*/history.json")):
        if path.parent.name not in logs and is_first_history(path.read_bytes()):
            # It is damaged. Emptied, it is rebuilt from the texts, and does not call for another upgrade.
            yield path, b""
    for unit, log in logs.items():
        home = folder / "versions" / unit
        for version in () if log.head else log.versions:
            if (draft := histories.text(unit, version.number)) is not None:
                yield home / f".{version.number:04}.draft", draft.encode()
        yield home / "history.json", encode(log)


def _authorship(folder: Path, histories: Histories) -> Iterator[tuple[Path, bytes]]:
    logs = histories.logs()
    for unit in sorted({*logs, *histories.chapters}):
        path = folder / "authorship" / f"{unit}.jsonl"
        number = logs[unit].head if unit in logs else 0
        head, text = histories.version(unit, number), histories.text(unit, number)
        if head and text is not None:
            yield path, record_of(text, head.spans, head.models)
        elif unit in histories.chapters and unit not in logs and histories.came_from_elsewhere(unit):
            text = histories.chapters[unit]
            yield path, record_of(text, (("unknown", len(text)),), ())

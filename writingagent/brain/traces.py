"""The copies that forgotten words leave outside their own file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ..domain.errors import WritingAgentError
from . import files
from .cache import command_history
from .home import Home
from .repository import history_note

_RECORDS = ("journal", "briefings", "prompts.jsonl")


def clear_traces(home: Home, *phrases: str) -> str:
    """Drop the typed commands that hold any of the phrases, and say where else they remain and how to remove them."""
    wanted = [phrase.strip() for phrase in phrases if phrase.strip()]
    _drop_commands(home, wanted)
    # As they are written in a text file, and in a JSON string.
    spellings = [form for phrase in wanted for form in (phrase.encode(), msgspec.json.encode(phrase)[1:-1])]
    holding = [str(place) for place in _places(home) if _holds(place, spellings)]
    if not holding:
        return ""
    return f"Working copies of the words stay in {', '.join(holding)}, which you can delete once no run is paused."


def what_remains(home: Home, *phrases: str) -> str:
    """Clear the traces of words that were kept in the brain, where git may have them too."""
    return " ".join(filter(None, (clear_traces(home, *phrases), history_note(home.user_folder))))


def _drop_commands(home: Home, phrases: Sequence[str]) -> None:
    def without(history: str) -> str:
        lines = history.splitlines()
        return "\n".join(line for line in lines if not any(phrase in line for phrase in phrases))

    # A history that cannot be rewritten is named among the places that still hold the words.
    with suppress(OSError, WritingAgentError):
        files.update(command_history(home), without)


def _places(home: Home) -> Iterator[Path]:
    yield command_history(home)
    projects = sorted((*home.user_folder.glob("projects/*/run"), *home.user_folder.glob("trash/*/run")))
    for folder in (home.run_folder, *projects):
        yield from (folder / name for name in _RECORDS)


def _holds(place: Path, spellings: Sequence[bytes]) -> bool:
    for path in place.iterdir() if place.is_dir() else [place]:
        with suppress(OSError):
            content = path.read_bytes()
            if any(spelling in content for spelling in spellings):
                return True
    return False

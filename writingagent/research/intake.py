"""Taking in the author's own files, folders and addresses."""

import asyncio
import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..documents import SUFFIXES
from ..domain.addresses import masked
from ..domain.errors import BadInput, WritingAgentError, explain
from .reading import read_file, read_page
from .services import Services
from .sources import Library, Source

MOST_FILES = 5_000
_FORMATS = "markdown, text, HTML, PDF, DOCX or EPUB"


class Intake(Struct, frozen=True):
    added: tuple[Source, ...]
    skipped: tuple[str, ...]


def is_address(place: str) -> bool:
    return bool(re.match(r"https?://", place, re.I))


def files_at(place: str) -> list[Path]:
    """Return the file, or everything in the folder that is not hidden. Refuses a place with nothing to read."""
    path = Path(place).expanduser().resolve()
    if not place.strip() or not path.exists():
        raise BadInput(
            f"There is no file or folder at {place!r}. Give a path, or an address that starts with https://."
        )
    found = [] if path.is_dir() else [path]
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        found += [Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        if len(found) > MOST_FILES:
            raise BadInput(f"{place} holds more than {MOST_FILES:,} files. Add the folders in it that you need.")
    if not any(map(_readable, found)):
        raise BadInput(f"{place} has nothing that can be read. Sources are {_FORMATS}.")
    return found


async def take_in(services: Services, library: Library, places: Sequence[str]) -> Intake:
    """Read and store everything that can be read. What cannot is named, and does not stop the rest."""
    paths = dict.fromkeys(path for place in places if not is_address(place) for path in files_at(place))
    others = [path.name for path in paths if not _readable(path)]
    skipped = (
        [f"Left out, as not {_FORMATS}: {', '.join(others[:5])}{' and more' if len(others) > 5 else ''}."]
        if others
        else []
    )

    def from_file(path: Path) -> Source | None:
        try:
            return read_file(path)
        except (WritingAgentError, OSError) as error:
            return skipped.append(str(explain(error)))

    async def from_address(url: str) -> Source | None:
        try:
            return replace(await read_page(services, url, own=True), origin="own")
        except WritingAgentError as error:
            return skipped.append(f"{masked(url)} was not added. {error}")

    found = await asyncio.to_thread(lambda: [from_file(path) for path in paths if _readable(path)])
    found += await asyncio.gather(*(from_address(place) for place in dict.fromkeys(places) if is_address(place)))
    return Intake(tuple(await asyncio.to_thread(library.add, *filter(None, found))), tuple(skipped))


def _readable(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES

"""Reading and writing files so that a crash or another editor never costs anything."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..domain.errors import Conflict, Damaged
from ..text.decoding import read_text
from . import copy_names, links

T = TypeVar("T")
Stamp = tuple[int, int, int, int]


def read(path: Path) -> str:
    """Return the file's text, or nothing if there is no such file."""
    try:
        return read_text(path)
    except FileNotFoundError:
        links.refuse_dangling(path)
        return ""
    except OSError as error:
        if error.errno == errno.ELOOP:
            links.refuse_dangling(path)
        raise


def write(path: Path, content: str | bytes, *, replacing: str | None = None, durable: bool = True) -> None:
    """Write all or nothing. With `replacing`, refuse unless the file still holds that text.

    Only such a write goes through a link, which stays one. Any other takes the link's place.
    What can be made again after a power cut need not be `durable`, which saves a wait for the disk.
    """
    if replacing is not None:
        links.refuse_dangling(path)
    target = links.destination(path, was_read=replacing is not None)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("wb") as file:
            with suppress(OSError):
                temporary.chmod(path.stat().st_mode)
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replacing is not None and read(path) != replacing:
            raise Conflict(f"{path} was changed by something else just now, and is left as it is. Try again.")
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def update(path: Path, change: Callable[[str], str]) -> None:
    """Rewrite a file as a function of its text, starting again if someone else saves it meanwhile."""
    for last_try in (False, False, True):
        before = read(path)
        try:
            if (after := change(before)) != before:
                write(path, after, replacing=before)
            return
        except Conflict:
            if last_try:
                raise


def load(path: Path, kind: type[T]) -> T | None:
    """Read one of our own JSON files. A damaged one is set aside as `.damaged` and counts as missing."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        if not links.linked_folder(path):
            path.replace(path.with_suffix(".damaged"))
        return None


def save(path: Path, value: Any, *, durable: bool = True) -> None:
    write(path, msgspec.json.encode(value), durable=durable)


def append(path: Path, record: Any) -> None:
    """Add a record to a log. It starts its own line, so a line torn by a crash spoils no other."""
    links.detach(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"\n" + msgspec.json.encode(record))


def records(path: Path, kind: type[T] | Any) -> Iterator[T]:
    """Read a log, passing over torn lines."""
    decoder = msgspec.json.Decoder(kind)
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            yield decoder.decode(line)


def stamp(path: Path) -> Stamp | None:
    """Return something that changes whenever the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ELOOP):
            raise
        if not os.path.islink(path):  # noqa: PTH114
            return None
        status = path.lstat()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def is_hard_link(path: Path) -> bool:
    """Whether the file has another name, which a write would part it from."""
    with suppress(OSError):
        return path.stat().st_nlink > 1
    return False


def is_inner(name: str) -> bool:
    """Whether a name stays below its folder as it is written. It may still be that of a link."""
    return bool(name) and not Path(name).anchor and ".." not in Path(name).parts


def within(folder: Path, name: str) -> bool:
    """Whether a name, which may have come with someone else's project, leads to a place inside the folder."""
    return folder.resolve() in (folder / name).resolve().parents


def pages_in(folder: Path) -> list[Path]:
    """List a folder's markdown files, without swap files or the copies that sync tools leave."""
    return list(pages_among(folder, _names_in(folder)))


def copies_in(folder: Path) -> list[Path]:
    """List the markdown files that `pages_in` passes over as copies."""
    names = _names_in(folder)
    marked = [folder / name for name in names if _is_markdown(name) and copy_names.is_marked(name)]
    return sorted([*marked, *filter(_is_copy, _sorted_out(folder, names)[1])])


def pages_among(folder: Path, names: tuple[str, ...]) -> tuple[Path, ...]:
    pages, suspects = _sorted_out(folder, names)
    passed_over = set(filter(_is_copy, suspects))
    return tuple(page for page in pages if page not in passed_over) if passed_over else pages


def is_page(name: str) -> bool:
    """Whether a file is a page, as far as its name alone can tell."""
    return _is_markdown(name) and not copy_names.is_marked(name)


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith((".", "~", "#"))


def _names_in(folder: Path) -> tuple[str, ...]:
    try:
        return tuple(os.listdir(folder))  # noqa: PTH208
    except FileNotFoundError:
        links.refuse_dangling(folder)
        return ()


@lru_cache(maxsize=64)
def _sorted_out(folder: Path, names: tuple[str, ...]) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """Return the pages, and those of them that are named as copies of another.

    Making a path costs many times what listing its name does, and a long book is listed for every prompt.
    """
    pages = {name: folder / name for name in sorted(names) if is_page(name)}
    stems = {copy_names.folded(name[:-3]) for name in pages}
    suspects = [
        path
        for name, path in pages.items()
        if any(copy_names.folded(original) in stems for original in copy_names.originals(name[:-3]))
    ]
    return tuple(pages.values()), tuple(suspects)


def _is_copy(suspect: Path) -> bool:
    """“Apollo 13.md” beside “Apollo.md” is a page of its own if a heading or its front matter gives that name."""
    own_name = rf"^(?:#+|name:|title:) +[\"']?{re.escape(suspect.stem)}[\"']? *$"
    with suppress(Damaged, OSError):
        return not re.search(own_name, read(suspect), re.MULTILINE | re.IGNORECASE)
    return True


class Parsed:
    """Parses each file once for as long as it is unchanged."""

    def __init__(self) -> None:
        self._known: dict[tuple[Path, object], tuple[Stamp | None, Any]] = {}

    def get(self, path: Path, parse: Callable[[Path], T]) -> T:
        now, known = stamp(path), self._known.get((path, parse))
        if known is None or known[0] != now:
            known = self._known[path, parse] = now, parse(path)
        return known[1]

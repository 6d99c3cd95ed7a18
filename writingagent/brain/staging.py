"""What goes into a commit of the brain, and what never does."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dulwich.ignore import IgnoreFilter, IgnoreFilterManager, default_user_ignore_filter_path
from dulwich.index import FLAG_VALID, Index, IndexEntry, blob_from_path_and_stat, index_entry_from_stat
from dulwich.objects import S_ISGITLINK
from dulwich.repo import Repo

from ..domain.addresses import masked_links
from ..text.conflicts import conflict_line
from . import files

# Versions are a history already, and the rest is made again on demand.
_LEFT_OUT = ("run", "versions", "exports", "trash")
_IGNORE = ".gitignore"
# An address may have been typed into one of these with its password. They are records, not the author's prose.
_RECORDS = re.compile(r"projects/[^/]+/(project\.toml|(sources|images|reports)/.*\.md)")


def start_ignoring(root: Path) -> None:
    """Tell the author's own git what we leave out."""
    _write_unless_there(root / _IGNORE, [*(f"{name}/" for name in _LEFT_OUT), ".*", f"!{_IGNORE}"])


def stage(repo: Repo, index: Index) -> list[str]:
    """Bring the index, in memory, up to date with the files. Return a warning for each that had to be held back."""
    root = Path(repo.path)
    _spare_namesakes(root, _ignore_rules(repo))
    rules = _ignore_rules(repo)
    tracked = {os.fsdecode(name): entry for name, entry in index.items() if isinstance(entry, IndexEntry)}
    theirs = {name for name, entry in tracked.items() if _is_authors_business(entry)}
    found = set(_walk(root, "", rules, theirs))
    normalizer = repo.get_blob_normalizer()
    warnings = []
    for name in sorted((tracked.keys() | found) - theirs):
        path, key = root / name, os.fsencode(name)
        status = _status(path) if name in found or _is_direct(root, name) else None
        if status is None:
            if name in tracked:
                del index[key]
            continue
        if _is_unchanged(tracked.get(name), status) or rules.is_ignored(name):
            continue
        try:
            blob = blob_from_path_and_stat(os.fsencode(path), status)
        except FileNotFoundError:
            continue
        text = blob.data.decode(errors="surrogateescape")
        if line := conflict_line(text):
            warnings.append(f"{path} is left out of the git history until the conflict at line {line} is settled.")
            continue
        if _RECORDS.fullmatch(name):
            blob.data = masked_links(text).encode(errors="surrogateescape")
        if not stat.S_ISLNK(status.st_mode):
            blob = normalizer.checkin_normalize(blob, key)
        repo.object_store.add_object(blob)
        index[key] = index_entry_from_stat(status, blob.id)
    return warnings


def _ignore_rules(repo: Repo) -> IgnoreFilterManager:
    """Dulwich's own `from_repo` lets the user's general rules outrank this repository's, which git does not."""
    config = repo.get_config_stack()
    general = Path(repo.path, Path(default_user_ignore_filter_path(config)).expanduser())
    any_case = bool(config.get_boolean((b"core",), b"ignorecase", False))
    paths = general, Path(repo.commondir(), "info", "exclude")
    filters = [IgnoreFilter.from_path(path, any_case) for path in paths if path.is_file()]
    return IgnoreFilterManager(repo.path, filters, any_case)


def _spare_namesakes(root: Path, rules: IgnoreFilterManager) -> None:
    """A book may be called Run or Trash, and our own rules for folders of those names are not meant for it."""
    for name in _LEFT_OUT:
        matching = {str(pattern) for pattern in rules.find_matching(f"projects/{name}/")}
        if matching == {f"{name}/"} and (root / "projects" / name).is_dir():
            _write_unless_there(root / "projects" / _IGNORE, [f"!/{name}/"])


def _write_unless_there(path: Path, lines: list[str]) -> None:
    if not os.path.lexists(path):
        files.write(path, "".join(f"{line}\n" for line in lines))


def _walk(root: Path, folder: str, rules: IgnoreFilterManager, theirs: set[str]) -> Iterator[str]:
    """List files and links. A link is never followed."""
    entries = []
    with suppress(FileNotFoundError), os.scandir(root / folder) as listing:
        entries = list(listing)
    for entry in entries:
        name = folder + entry.name
        if name in theirs or (entry.name.startswith(".") and entry.name != _IGNORE):
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield name
        elif (folder == "projects/" or entry.name not in _LEFT_OUT) and not rules.may_prune_directory(name):
            yield from _walk(root, f"{name}/", rules, theirs)


def _is_authors_business(entry: IndexEntry) -> bool:
    """A submodule, or a file that git has been told to pass over."""
    return S_ISGITLINK(entry.mode) or entry.skip_worktree or bool(entry.flags & FLAG_VALID)


def _is_direct(root: Path, name: str) -> bool:
    """Whether the way to a file leads through no link."""
    return not any((root / folder).is_symlink() for folder in Path(name).parents[:-1])


def _status(path: Path) -> os.stat_result | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            return status
    return None


def _is_unchanged(entry: IndexEntry | None, status: os.stat_result) -> bool:
    return entry is not None and (entry.mtime, entry.size) == (divmod(status.st_mtime_ns, 10**9), status.st_size)

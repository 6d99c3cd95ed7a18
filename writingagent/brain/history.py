"""Every text that a unit has ever had, and who wrote each paragraph of it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..domain.critique import Critique, Finding, Hand, Version
from ..domain.errors import BadInput, Damaged
from ..domain.fingerprints import digest
from ..text.counting import count_words
from ..text.decoding import decode
from ..text.diff import aligned
from ..text.paragraphs import paragraphs
from . import files


class _Log(Struct, frozen=True):
    versions: tuple[Version, ...] = ()
    head: int = 0


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _stored(path: Path) -> str | None:
    with suppress(Damaged):
        return files.read(path).strip("\n")
    return None


def _as_read_back(text: str) -> str:
    return decode(text.encode(), "That text").strip("\n")


def _read_log(path: Path) -> _Log:
    """Without its log, a history is rebuilt from the texts, all taken as the author's so that none is changed."""
    log = files.load(path, _Log)
    if log and log.head in (0, *(version.number for version in log.versions)):
        return log
    versions = []
    for page in files.pages_in(path.parent):
        if page.stem.isdecimal():
            text, number = _stored(page) or "", int(page.stem)
            hands: tuple[Hand, ...] = ("author",) * len(paragraphs(text))
            versions.append(
                Version(number, digest(text), "author", "recovered", now(), count_words(text), hands, number)
            )
    return _Log(tuple(versions))


class History:
    def __init__(
        self, folder: Path, parsed: files.Parsed, writing: Callable[[], AbstractContextManager[object]]
    ) -> None:
        self.folder, self._parsed, self._writing = folder, parsed, writing
        self._path = folder / "history.json"

    @property
    def versions(self) -> tuple[Version, ...]:
        return self._log.versions

    @property
    def head(self) -> Version | None:
        """The version that last stood in `chapters/`."""
        return self[self._log.head] if self._log.head else None

    def __getitem__(self, number: int) -> Version:
        for version in reversed(self.versions):
            if version.number == number:
                return version
        raise BadInput(f"There is no version {number}. `versions` lists the ones that there are.")

    def text(self, number: int) -> str:
        """Return a version's text, and never what a damaged file has left of it."""
        text, mark = _stored(path := self._text_path(number)), self[number].digest
        if text is None or digest(text) != mark:
            raise Damaged(
                f"{path} is missing or is no longer the text that was saved there, so it is not used. "
                "Restore it from a backup, or choose another of `versions`."
            )
        return text

    def intact(self, number: int) -> bool:
        """Whether there is such a version, and its file still holds its text."""
        text = self._parsed.get(self._text_path(number), _stored)
        return text is not None and (number, digest(text)) in ((v.number, v.digest) for v in reversed(self.versions))

    def recalled(self, number: int) -> str:
        """Return an earlier text for a look back, which can do without one that is damaged."""
        return self.text(number) if self.intact(number) else ""

    def secure(self, version: Version, text: str) -> None:
        """Make sure that the version's file holds its text, which is known from elsewhere."""
        if self._parsed.get(self._text_path(version.number), _stored) != text:
            with self._writing():
                self._store(version.number, text)

    def add(
        self,
        text: str,
        by: Hand,
        why: str,
        *,
        parent: int = 0,
        patch: bool = False,
        model: str = "",
        usd: float | None = 0.0,
        caveats: tuple[Finding, ...] = (),
        hands: tuple[Hand, ...] | None = None,
    ) -> Version:
        """Save a text. Saving the same thing again, as a resumed run does, returns the version that exists."""
        text = _as_read_back(text)
        with self._writing():
            log, mark = self._log, digest(text)
            if log.versions and (last := log.versions[-1]).digest == mark and (last.parent, last.why) == (parent, why):
                self.secure(last, text)
                return last
            number = log.versions[-1].number + 1 if log.versions else 1
            version = Version(
                number=number,
                digest=mark,
                by=by,
                why=why,
                at=now(),
                words=count_words(text),
                hands=hands or self._hands(text, by, parent),
                root=self[parent].root if patch else number,
                parent=parent,
                model=model,
                usd=usd,
                caveats=caveats,
            )
            if not self._path.exists():
                # Otherwise a crash after the next line would look like a lost log.
                files.save(self._path, log)
            self._store(number, text)
            files.save(self._path, replace(log, versions=(*log.versions, version)))
            return version

    def begin(self, text: str, by: Hand, why: str) -> None:
        """Start the history of a unit that nothing else can see yet, from a text that is safe elsewhere."""
        text = _as_read_back(text)
        version = Version(1, digest(text), by, why, now(), count_words(text), self._hands(text, by, 0), 1)
        files.write(self._text_path(1), text + "\n", durable=False)
        files.save(self._path, _Log((version,), 1), durable=False)

    def judge(self, number: int, critique: Critique) -> None:
        with self._writing():
            versions = tuple(replace(v, critique=critique) if v.number == number else v for v in self.versions)
            files.save(self._path, replace(self._log, versions=versions))

    def set_head(self, number: int) -> None:
        with self._writing():
            files.save(self._path, replace(self._log, head=number))

    def changes_authors_words(self, base: int, text: str) -> bool:
        """Whether the text alters or drops a paragraph of that version that is not wholly the engine's."""
        kept = set(paragraphs(text))
        return any(hand != "engine" and paragraph not in kept for paragraph, hand in self.by_paragraph(base))

    def by_paragraph(self, number: int) -> list[tuple[str, Hand]]:
        return list(zip(paragraphs(self.text(number)), self[number].hands, strict=False))

    @property
    def _log(self) -> _Log:
        return self._parsed.get(self._path, _read_log)

    def _text_path(self, number: int) -> Path:
        return self.folder / f"{number:04}.md"

    def _store(self, number: int, text: str) -> None:
        """Other words in the version's place, which a log that is out of date does not list, are set aside."""
        path = self._text_path(number)
        if (there := _stored(path)) and there != text:
            path.replace(path.with_stem(f"{path.stem}-unlisted-{digest(there)}"))
        files.write(path, text + "\n")

    def _hands(self, text: str, by: Hand, parent: int) -> tuple[Hand, ...]:
        with suppress(Damaged):
            if parent:
                known: dict[str, Hand] = dict(self.by_paragraph(parent))
                pairs = (pair for pair in aligned(self.text(parent), text) if pair.after)
                return tuple(known.get(pair.after) or _after_change(known.get(pair.before), by) for pair in pairs)
        return (by,) * len(paragraphs(text))


def _after_change(was: Hand | None, by: Hand) -> Hand:
    if was is None:
        return by
    if by == "engine":
        return "engine" if was == "engine" else "assisted"
    return "edited" if was == "engine" else "author" if was == "imported" else was

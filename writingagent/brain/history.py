"""Every text that a unit has ever had, and whose each word of it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..domain.changes import ENGINES, Origin
from ..domain.critique import Borrowing, Critique, Finding, Hand, Hands, Version
from ..domain.errors import BadInput, Damaged
from ..domain.fingerprints import digest
from ..text.counting import count_words
from ..text.decoding import decode
from ..text.hands import Writer, Written, attributed, by_paragraph, hand_of
from . import files

_WRITERS: dict[Origin, Writer] = {
    **dict.fromkeys(ENGINES, "engine"),
    "import": "imported",
    "unknown": "unknown",
    "structure": "neighbour",
    "rename": "neighbour",
    "restore": "kept",
    "undo": "kept",
    "merge": "kept",
    "rebase": "kept",
}


class Log(Struct, frozen=True):
    """`stale` is set while the head is a save of an older text: the version it was made from, and the one it hid."""

    versions: tuple[Version, ...] = ()
    head: int = 0
    stale: tuple[int, int] | None = None


class Lender(NamedTuple):
    """A text that a new version may have taken words from. One that is no version has no `unit`."""

    written: Written
    models: tuple[str, ...] = ()
    unit: str = ""
    version: int = 0


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _stored(path: Path) -> str | None:
    with suppress(Damaged):
        return files.read(path).strip("\n")
    return None


def _marked(path: Path) -> tuple[str, str]:
    text = _stored(path)
    return ("", "") if text is None else (text, digest(text))


def as_read_back(text: str) -> str:
    return decode(text.encode(), "That text").strip("\n")


def _read_log(path: Path) -> Log:
    """Without its log, a history is rebuilt from the texts. Whose words they are is then unknown."""
    log = files.load(path, Log)
    if log and log.head in (0, *(version.number for version in log.versions)):
        return log
    pages = [page for page in files.pages_in(path.parent) if page.stem.isdecimal()]
    return Log(tuple(_first(int(page.stem), _stored(page) or "", "unknown", "recovered") for page in pages))


def _first(number: int, text: str, origin: Origin, why: str) -> Version:
    by = _hand_of(origin)
    return Version(number, digest(text), origin, by, why, now(), count_words(text), ((by, len(text)),), number)


def _hand_of(origin: Origin) -> Hand:
    writer = _WRITERS.get(origin, "author")
    return "author" if writer in ("neighbour", "kept") else writer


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

    @property
    def stale(self) -> tuple[int, int] | None:
        return self._log.stale

    def __getitem__(self, number: int) -> Version:
        for version in reversed(self.versions):
            if version.number == number:
                return version
        raise BadInput(f"There is no version {number}. `versions` lists the ones that there are.")

    def lineage(self, number: int) -> Iterator[Version]:
        """Yield a version, then its parent, and so on."""
        for version in reversed(self.versions):
            if version.number == number:
                yield version
                number = version.parent

    def text(self, number: int) -> str:
        """Return a version's text, and never what a damaged file has left of it."""
        text, mark = self._parsed.get(path := self.path(number), _marked)
        if mark != self[number].digest:
            raise Damaged(
                f"{path} is missing or is no longer the text that was saved there, so it is not used. "
                "Restore it from a backup, or choose another of `versions`."
            )
        return text

    def intact(self, number: int) -> bool:
        """Whether there is such a version, and its file still holds its text."""
        mark = self._parsed.get(self.path(number), _marked)[1]
        return (number, mark) in ((v.number, v.digest) for v in reversed(self.versions))

    def recalled(self, number: int) -> str:
        """Return an earlier text for a look back, which can do without one that is damaged."""
        return self.text(number) if self.intact(number) else ""

    def lender(self, number: int, *, named: bool = False) -> Lender:
        version = self[number]
        return Lender(Written(self.recalled(number), version.spans, named), version.models, self.folder.name, number)

    def by_paragraph(self, number: int) -> list[tuple[str, Hand]]:
        text = self.text(number)
        return [(text[start:end], hand_of(hands)) for (start, end), hands in by_paragraph(text, self[number].spans)]

    def secure(self, version: Version, text: str) -> None:
        """Make sure that the version's file holds its text, which is known from elsewhere."""
        if self._parsed.get(self.path(version.number), _marked)[1] != version.digest:
            with self._writing():
                self._store(version.number, text)

    def add(
        self,
        text: str,
        origin: Origin,
        why: str,
        *,
        parent: int = 0,
        afresh: bool = False,
        lenders: Iterable[Lender] = (),
        spans: Hands = (),
        patch: bool = False,
        instruction: str = "",
        model: str = "",
        usd: float | None = 0.0,
        caveats: tuple[Finding, ...] = (),
        critique: Critique | None = None,
    ) -> Version:
        """Save a text. Saving the same thing again, as a resumed run does, returns the version that exists.

        Whose its words are is worked out from the parent and the lenders, unless `spans` says. A text that is made
        `afresh` follows its parent in time, but takes all its words from the lenders.
        """
        text = as_read_back(text)
        with self._writing():
            log, mark = self._log, digest(text)
            if log.versions and (last := log.versions[-1]).digest == mark and (last.parent, last.why) == (parent, why):
                self.secure(last, text)
                return last
            number = log.versions[-1].number + 1 if log.versions else 1
            hands, borrowed, models = self._attributed(text, origin, 0 if afresh else parent, list(lenders))
            version = replace(
                _first(number, text, origin, why),
                by="engine"
                if {hand for hand, _ in spans or hands} == {"engine"} and origin == "restore"
                else _hand_of(origin),
                spans=spans or hands,
                root=self[parent].root if patch else number,
                parent=parent,
                borrowed=borrowed,
                instruction=instruction,
                model=model,
                models=tuple(sorted({model, *models} - {""})),
                usd=usd,
                caveats=caveats,
                critique=critique,
            )
            if not self._path.exists():
                # Otherwise a crash after the next line would look like a lost log.
                files.save(self._path, log)
            self._store(number, text)
            if not log.head:
                # This file is all there is of a draft, so the author may edit it. Then the copy says what they changed.
                files.write(self._spare(number), text, durable=False)
            files.save(self._path, replace(log, versions=(*log.versions, version)))
            return version

    def begin(self, text: str, origin: Origin, why: str) -> Version:
        """Start the history of a unit that nothing else can see yet, from a text that is safe elsewhere."""
        text = as_read_back(text)
        version = _first(1, text, origin, why)
        files.write(self.path(1), text + "\n", durable=False)
        files.save(self._path, Log((version,), 1), durable=False)
        return version

    def take_in(self, number: int) -> Version | None:
        """Put back the text of a draft whose file was changed. If the author changed it, that is a new version."""
        with self._writing():
            original, mark = _marked(self._spare(number))
            if self.intact(number) or (number, mark) not in ((v.number, v.digest) for v in self.versions):
                return None
            text, edited = _stored(self.path(number)), None
            if text and not (original.startswith(text) and not self.path(number).read_bytes().endswith(b"\n")):
                hands = attributed(text, "author", Written(original, self[number].spans), ())[0]
                edited = self.add(text, "outside", "edited outside the app", parent=number, spans=hands)
            files.write(self.path(number), original + "\n")
            return edited

    def judge(self, number: int, critique: Critique) -> None:
        with self._writing():
            versions = tuple(replace(v, critique=critique) if v.number == number else v for v in self.versions)
            files.save(self._path, replace(self._log, versions=versions))

    def set_head(self, number: int, *, stale: tuple[int, int] | None = None) -> None:
        with self._writing():
            was = self._log
            files.save(self._path, replace(was, head=number, stale=stale))
            for spare in self.folder.glob(".*.draft") if number and not was.head else ():
                spare.unlink()

    def path(self, number: int) -> Path:
        return self.folder / f"{number:04}.md"

    @property
    def _log(self) -> Log:
        return self._parsed.get(self._path, _read_log)

    def _spare(self, number: int) -> Path:
        return self.folder / f".{number:04}.draft"

    def _store(self, number: int, text: str) -> None:
        """Other words in the version's place, which a log that is out of date does not list, are set aside."""
        path = self.path(number)
        if (there := _stored(path)) and there != text:
            path.replace(path.with_stem(f"{path.stem}-unlisted-{digest(there)}"))
        files.write(path, text + "\n")

    def _attributed(
        self, text: str, origin: Origin, parent: int, lenders: list[Lender]
    ) -> tuple[Hands, tuple[Borrowing, ...], set[str]]:
        before = self.lender(parent) if parent else None
        sources = [lender.written for lender in lenders]
        hands, blocks = attributed(text, _WRITERS.get(origin, "author"), before and before.written, sources)
        taken = [(lenders[index], block) for index, block in blocks]
        borrowed = tuple(Borrowing(lender.unit, lender.version, *block) for lender, block in taken if lender.unit)
        models = {model for lender in (before, *(lender for lender, _ in taken)) if lender for model in lender.models}
        return hands, borrowed, models

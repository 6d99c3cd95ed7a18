"""`reviews/`: questions that wait for the author, one markdown file each. A change has its edits beside it."""

from pathlib import Path

from msgspec import to_builtins

from ..domain.changes import Change
from ..domain.critique import Review, ReviewKind
from ..domain.errors import Damaged
from . import files
from .pages import amend_page, read_fields, render_page, split_page

_ANSWER = "## Your instruction"
_HINT = "<!-- Write an instruction here and run again, or answer with the review command. -->"


def _read(path: Path) -> tuple[Review, str]:
    try:
        front, body = split_page(files.read(path), path)
        return read_fields(front | {"id": path.stem}, Review, path), body
    except Damaged as error:
        raise Damaged(f"{error} Or delete it: it holds only a question, and every text is in `versions`.") from error


def _read_change(path: Path) -> Change | None:
    return files.load(path, Change)


class Reviews:
    def __init__(self, folder: Path, parsed: files.Parsed) -> None:
        self.folder, self._parsed = folder, parsed

    def waiting(self, unit: str = "") -> list[Review]:
        """Return the open reviews, oldest first, of one unit or of all."""
        found = (self._parsed.get(path, _read)[0] for path in files.pages_in(self.folder) if path.stem[:4].isdecimal())
        return [review for review in found if not review.answer and unit in ("", review.unit, *review.units)]

    def answered(self) -> list[Review]:
        return [self._parsed.get(path, _read)[0] for path in files.pages_in(self.folder / "answered")]

    def path(self, review: Review) -> Path:
        return self.folder / f"{review.id}.md"

    def change(self, review: Review) -> Change | None:
        """Return a waiting change, or what was refused of one that is answered. None if its file is lost."""
        folder = self.folder / "answered" if review.answer else self.folder
        return self._parsed.get(folder / f"{review.id}.json", _read_change)

    def new(self, kind: ReviewKind, reason: str, units: tuple[str, ...], version: int = 0) -> Review:
        """Return a review with the next number. Nothing is written until it is opened."""
        shelved = self.folder.parent.glob("versions/steps/*/reviews")
        folders = self.folder, self.folder / "answered", *shelved
        names = (path.stem.partition("-")[0] for folder in folders for path in files.pages_in(folder))
        number = 1 + max((int(name) for name in names if name.isdecimal()), default=0)
        unit = units[0] if units else ""
        return Review(f"{number:04}-{unit or 'pages'}", kind, reason, unit, version, units if len(units) > 1 else ())

    def open(self, review: Review, body: str, change: Change | None = None) -> None:
        if change:
            files.save(self.path(review).with_suffix(".json"), change)
        files.write(self.path(review), _page(review, body if change else f"{body}\n\n{_ANSWER}\n\n{_HINT}"))

    def written_answer(self, review: Review) -> str:
        """Return the instruction that the author typed into the file."""
        _, heading, answer = _read(self.path(review))[1].rpartition(_ANSWER)
        return answer.replace(_HINT, "").strip() if heading else ""

    def close(self, review: Review, answer: str, words: str = "", refused: Change | None = None) -> None:
        path = self.path(review)
        if path.exists():
            if refused and refused.edits:
                files.save(self.folder / "answered" / f"{review.id}.json", refused)
            page = amend_page(files.read(path), path, {"answer": answer, "words": words or None})
            files.write(self.folder / "answered" / path.name, page)
            path.unlink()
        path.with_suffix(".json").unlink(missing_ok=True)


def _page(review: Review, body: str) -> str:
    return render_page({key: value for key, value in to_builtins(review).items() if value}, body)

"""`reviews/`: questions that wait for the author, one markdown file each."""

from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from ..domain.critique import Review, ReviewKind
from ..domain.errors import Damaged
from . import files
from .pages import read_fields, render_page, split_page

_ANSWER = "## Your instruction"
_HINT = "<!-- Write an instruction here and run again, or answer with the review command. -->"


def _read(path: Path) -> tuple[Review, str]:
    try:
        front, body = split_page(files.read(path), path)
        return read_fields(front | {"id": path.stem}, Review, path), body
    except Damaged as error:
        raise Damaged(f"{error} Or delete it: it holds only a question, and every text is in `versions`.") from error


class Reviews:
    def __init__(self, folder: Path, parsed: files.Parsed) -> None:
        self.folder, self._parsed = folder, parsed

    def waiting(self, unit: str = "") -> list[Review]:
        """Return the open reviews, oldest first, of one unit or of all."""
        found = (self._parsed.get(path, _read)[0] for path in files.pages_in(self.folder) if path.stem[:4].isdecimal())
        return [review for review in found if not review.answer and unit in ("", review.unit)]

    def answered(self) -> list[Review]:
        return [self._parsed.get(path, _read)[0] for path in files.pages_in(self.folder / "answered")]

    def path(self, review: Review) -> Path:
        return self.folder / f"{review.id}.md"

    def open(self, unit: str, kind: ReviewKind, reason: str, version: int, body: str, base: int = 0) -> Review:
        if same := [r for r in self.waiting(unit) if (r.kind, r.version) == (kind, version)]:
            return same[0]
        names = (
            path.stem.partition("-")[0] for folder in (".", "answered") for path in files.pages_in(self.folder / folder)
        )
        number = 1 + max((int(name) for name in names if name.isdecimal()), default=0)
        review = Review(f"{number:04}-{unit}", unit, kind, reason, version, base)
        ending = "" if kind == "diff" else f"\n\n{_ANSWER}\n\n{_HINT}"
        files.write(self.path(review), render_page(to_builtins(review), body + ending))
        return review

    def written_answer(self, review: Review) -> str:
        """Return the instruction that the author typed into the file."""
        _, heading, answer = _read(self.path(review))[1].rpartition(_ANSWER)
        return answer.replace(_HINT, "").strip() if heading else ""

    def close(self, review: Review, answer: str) -> None:
        path = self.path(review)
        if path.exists():
            page = render_page(to_builtins(replace(review, answer=answer)), _read(path)[1])
            files.write(self.folder / "answered" / path.name, page)
            path.unlink()

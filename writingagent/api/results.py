"""What the Python API returns, beyond the results of the commands themselves."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import fields

from ..commands.read import status
from ..commands.write.directions import Approach
from ..domain.book import Mode
from ..domain.views import Result

__all__ = ["Approach", "Status", "WriteResult"]


class Status(status.Status, frozen=True):
    """Everything that `status --json` holds, and some questions that programs ask of it."""

    @classmethod
    def of(cls, result: Result) -> "Status":
        return cls(*(getattr(result, field.name) for field in fields(status.Status)))

    @property
    def mode(self) -> Mode:
        return "book" if self.noun == "chapter" else "article"

    @property
    def done(self) -> bool:
        return self.phase == "done"

    @property
    def total_units(self) -> int:
        return len(self.units)

    @property
    def committed(self) -> int:
        return sum(unit.state == "committed" for unit in self.units)

    @property
    def unit(self) -> int | None:
        """The number of the unit in hand, if any is left."""
        return next((unit.number for unit in self.units if unit.state != "committed"), None)

    @property
    def pending_review(self) -> bool:
        return bool(self.reviews)


class WriteResult(Struct, frozen=True):
    """`path` is the exported file, or None if the run paused; `status.paused` then says why."""

    project_id: str
    status: Status
    path: Path | None

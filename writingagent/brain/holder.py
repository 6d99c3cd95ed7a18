"""What a manuscript needs of the project that holds it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from ..domain.book import Plan, Unit
from .episodes import Progress
from .files import Parsed
from .history import History


class Holder(Protocol):
    folder: Path
    parsed: Parsed

    @property
    def plan(self) -> Plan: ...

    @property
    def units(self) -> tuple[Unit, ...]: ...

    def name_of(self, unit: Unit) -> str: ...

    def history(self, unit: Unit | str) -> History: ...

    def progress(self, unit: Unit) -> Progress | None: ...

    def writing(self) -> AbstractContextManager[None]: ...

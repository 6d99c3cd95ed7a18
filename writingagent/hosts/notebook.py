"""What has been learnt about each model by calling it. It is kept in the cache, and learnt again if lost."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..brain import files
from ..domain.fingerprints import digest
from .catalog import HostSpec
from .protocol import ModelInfo


class Learnt(Struct, frozen=True):
    refused: frozenset[str] = frozenset()
    ceiling: int | None = None  # The longest reply that may be asked for.
    ignores_schema: bool = False  # It takes a schema without complaint, but the model never sees it.
    info: ModelInfo = ModelInfo()  # What the host last said of the model.


class Notebook:
    def __init__(self, cache: Path, spec: HostSpec) -> None:
        self._folder = cache / "hosts"
        self._host = (spec.name, "" if spec.command else spec.url)
        self._known: dict[str, Learnt] = {}

    def about(self, model: str) -> Learnt:
        if model not in self._known:
            self._known[model] = files.load(self._path(model), Learnt) or Learnt()
        return self._known[model]

    def learn(self, model: str, **news: Any) -> None:
        if (learnt := replace(self.about(model), **news)) != self.about(model):
            self._known[model] = learnt
            # A cache that cannot be written must not cost a reply that was paid for.
            with suppress(OSError):
                files.save(self._path(model), learnt)

    def _path(self, model: str) -> Path:
        return self._folder / f"{digest(*self._host, model)}.json"

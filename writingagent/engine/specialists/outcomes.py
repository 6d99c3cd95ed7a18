"""The record of how gathering before a draft has paid off."""

from pathlib import Path

from msgspec import Struct

from ...brain import files

_ENOUGH = 8
_WORTH_IT = 0.1


class Outcome(Struct, frozen=True):
    unit: str
    fiction: bool
    gathered: bool
    first_pass: bool


def record_outcome(user_folder: Path, outcome: Outcome) -> None:
    files.append(user_folder / "run" / "outcomes.jsonl", outcome)


def gathering_helps(user_folder: Path, fiction: bool) -> bool | None:
    """Whether units pass first time more often after gathering, or None while the data is thin."""
    first = {o.unit: o for o in reversed(list(files.records(user_folder / "run" / "outcomes.jsonl", Outcome)))}
    arms = [
        [o.first_pass for o in first.values() if (o.fiction, o.gathered) == (fiction, arm)] for arm in (True, False)
    ]
    if min(map(len, arms)) < _ENOUGH:
        return None
    with_it, without = ((sum(arm) + 1) / (len(arm) + 2) for arm in arms)
    return with_it - without >= _WORTH_IT

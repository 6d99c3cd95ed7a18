"""How far a unit's episode has come. Saved after every step, so a killed run carries on."""

from msgspec import Struct


class Progress(Struct):
    """Version numbers refer to the unit's history. `take` tells one try at the unit from another in the journal.

    `follows` fingerprints what the drafts rest on. If it is empty, they are taken to rest on things as they next stand.
    """

    take: int = 0
    follows: str = ""
    previous_version: int = 0
    as_of: int = 0
    target: int = 0
    drafts: list[int] = []
    current: int = 0
    reviewed: list[int] = []
    revisions: int = 0
    widened: bool = False
    orders: str = ""
    dismissed: list[str] = []
    accepted: bool = False

"""`run/state.json`: where a project's work stands. All of it can be lost without losing any text."""

from msgspec import Struct


class Restyle(Struct, frozen=True):
    """An unfinished restyling: the project that this one copies, the voice asked for, and each unit's first version."""

    source: str
    layers: dict[str, str]
    bases: dict[str, int]


class State(Struct, omit_defaults=True):
    """A `take` counts tries at something, so that a new try is never answered from the journal."""

    # The run. `deliver` is the file that it exports to at its end, or empty for the usual place.
    pause: bool = False
    deliver: str | None = None
    finished: str = ""
    table_read: bool = False
    seams: list[str] = []

    # The plan. `as_outlined` fingerprints the blueprints as the engine made them. `bible_reaches` is the last unit
    # whose people and clues have been drawn up.
    direction: int = 0
    given_direction: dict[str, str] = {}
    directions_take: int = 0
    bible_reaches: int = 0
    outlined: bool = False
    outline_accepted: bool = False
    outline_take: int = 0
    as_outlined: list[str] = []
    divergence_settled: dict[str, str] = {}

    # Requests for one job, dropped when it is done: the controller's and the author's for the outline being made, and
    # by unit, the author's for a text being written afresh.
    outline_hint: str = ""
    outline_guidance: list[str] = []
    redo_requests: dict[str, str] = {}

    # The controller: for each action, how many units were committed whenever it was taken.
    actions: dict[str, list[int]] = {}
    question: str = ""

    # By unit, the text that its cards made before they were changed.
    following: dict[str, str] = {}
    verifier_take: int = 0

    # Canon. `edits_read` gives, by unit, its text's digest before a recent edit and how many units were then written.
    edits_read: dict[str, tuple[str, int]] = {}
    authors_lines: dict[str, str] = {}
    impact: dict[str, tuple[str, str]] = {}
    impact_settled: list[str] = []
    impact_followed: dict[str, tuple[int, int]] = {}

    # By path, the digest of each page as the engine drafted it.
    drafted: dict[str, str] = {}
    faults_studied: list[str] = []
    restyle: Restyle | None = None
    restyled_into: list[str] = []
    line_place: tuple[str, int] = ("", 0)

    # What happened to the files while no command was there to say so.
    notices: list[str] = []

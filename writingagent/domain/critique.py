"""Judgements of a draft, the versions they are about, and questions left for the author."""

from typing import Literal, get_args

from msgspec import Struct, field

from .anchors import Remark
from .changes import Origin
from .fingerprints import digest

Gate = Literal["mechanics", "continuity", "substance", "voice", "grounding"]
GATES: tuple[Gate, ...] = get_args(Gate)
STORY_SCORES = ("tension", "character", "pace", "surprise", "voice")

# "edited" is the engine's words in a paragraph that the author changed; "assisted" is the reverse.
Hand = Literal["engine", "author", "imported", "edited", "assisted", "unknown"]
# A text from start to end: whose each stretch is, and how many characters it has.
Hands = tuple[tuple[Hand, int], ...]
ReviewKind = Literal["cap", "confidence", "insight", "contradiction", "decision", "approval", "diff"]


class Finding(Remark, frozen=True):
    """A remark that a gate makes on a draft. It has a quote unless it is about something absent."""

    kind: Gate = field(name="gate")  # pyright: ignore[reportIncompatibleVariableOverride]
    text: str = field(name="problem")
    contradicts: str = ""
    blocking: bool = True
    structural: bool = False
    rule: str = ""

    @property
    def gate(self) -> Gate:
        return self.kind

    @property
    def problem(self) -> str:
        return self.text

    @property
    def identity(self) -> str:
        """Tells a finding across reviews, in which the critic may word it differently."""
        return digest(self.gate, self.quote or self.rule or self.problem)

    def __str__(self) -> str:
        if not self.quote:
            return f"{self.problem} (This is about the whole text or something missing, so it has no quote.)"
        return f"{self.problem} “{self.quote}”" + ("" if self.verified else " (unverified: not found in the text)")


class Check(Struct, frozen=True):
    """What one gate found. `note` is for the scorecard, `evidence` for the critic, `merit` for ranking drafts."""

    gate: Gate
    findings: tuple[Finding, ...] = ()
    note: str = ""
    evidence: str = ""
    merit: float = 0.0


class Critique(Struct, frozen=True):
    """Every gate's word on one version. Scores stay separate and are never averaged."""

    findings: tuple[Finding, ...] = ()
    confidence: float = 0.0
    scores: dict[str, int] = {}
    notes: dict[Gate, str] = {}
    decision: str = ""

    @property
    def blocking(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.blocking)

    @property
    def verdict(self) -> Literal["approve", "revise", "escalate"]:
        """Derived, so that a blocking finding can never show as approved."""
        return "escalate" if self.decision else "revise" if self.blocking else "approve"

    @property
    def gates(self) -> dict[Gate, bool]:
        """For each gate that ran, whether it passed."""
        failed = {finding.gate for finding in self.blocking}
        return {gate: gate not in failed for gate in GATES if gate in self.notes or gate in failed}

    @property
    def deciding(self) -> tuple[str, int]:
        """The score that `min_insight` is the mark for: insight, or the lowest of a story's."""
        name = min((n for n in STORY_SCORES if n in self.scores), key=self.scores.__getitem__, default="insight")
        return name, self.scores.get(name, 0)

    @property
    def rank(self) -> tuple[int, list[int], float]:
        """Greater is better. Of two stories that are alike in their lowest score, the next lowest decides."""
        story = sorted(self.scores[name] for name in STORY_SCORES if name in self.scores)
        return -len(self.blocking), story or [self.deciding[1]], self.confidence


class Borrowing(Struct, frozen=True, array_like=True):
    """Words that a version took from elsewhere: `size` characters, from `old` there to `new` here."""

    unit: str
    version: int
    old: int
    new: int
    size: int


class Version(Struct, frozen=True):
    """One saved text of a unit. `root` is the version that it descends from by the engine's patches alone.

    `why` is for people alone. `instruction` is the author's, if the version was made on one. `models` are all those
    whose text led to it.
    """

    number: int
    digest: str
    origin: Origin
    by: Hand
    why: str
    at: str
    words: int
    spans: Hands
    root: int
    parent: int = 0
    borrowed: tuple[Borrowing, ...] = ()
    instruction: str = ""
    model: str = ""
    models: tuple[str, ...] = ()
    usd: float | None = 0.0
    caveats: tuple[Finding, ...] = ()
    critique: Critique | None = None


class Review(Struct, frozen=True):
    """A question that is kept as a file: about one version of a draft, or about a change to any `units`.

    `unit` is the first of them. Once it is settled, `answer` is the choice and `words` what was typed with it.
    """

    id: str
    kind: ReviewKind
    reason: str
    unit: str = ""
    version: int = 0
    units: tuple[str, ...] = ()
    answer: str = ""
    words: str = ""

    @property
    def number(self) -> int:
        return int(digits) if (digits := self.id.partition("-")[0]).isdecimal() else 0

"""Judgements of a draft, the versions they are about, and questions left for the author."""

from typing import Literal, get_args

from msgspec import Struct

from .fingerprints import digest

Gate = Literal["mechanics", "continuity", "substance", "voice", "grounding"]
GATES: tuple[Gate, ...] = get_args(Gate)

# "edited" is the engine's paragraph changed by the author; "assisted" is the reverse, accepted from a diff.
Hand = Literal["engine", "author", "imported", "edited", "assisted"]
ReviewKind = Literal["cap", "confidence", "insight", "contradiction", "decision", "approval", "diff"]


class Finding(Struct, frozen=True):
    """One fault. It has a quote unless it is about something absent; `verified` says that code found the quote."""

    gate: Gate
    problem: str
    quote: str = ""
    fix: str = ""
    contradicts: str = ""
    blocking: bool = True
    structural: bool = False
    verified: bool = True
    rule: str = ""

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
    def rank(self) -> tuple[int, int, float]:
        """Greater is better."""
        return -len(self.blocking), self.scores.get("insight", 0), self.confidence


class Version(Struct, frozen=True):
    """One saved text of a unit. `root` is the version that it descends from by the engine's patches alone."""

    number: int
    digest: str
    by: Hand
    why: str
    at: str
    words: int
    hands: tuple[Hand, ...]
    root: int
    parent: int = 0
    model: str = ""
    usd: float | None = 0.0
    caveats: tuple[Finding, ...] = ()
    critique: Critique | None = None


class Review(Struct, frozen=True):
    """A question about one exact version, kept as a file. A diff proposes `version` in place of `base`."""

    id: str
    unit: str
    kind: ReviewKind
    reason: str
    version: int
    base: int = 0
    answer: str = ""

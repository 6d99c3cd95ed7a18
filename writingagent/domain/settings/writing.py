from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Writing:
    kind: Annotated[
        Literal["auto", "fiction", "nonfiction"],
        Meta(description="What a new piece is. With auto, a book's topic decides, and an article is nonfiction."),
    ] = "auto"
    autonomous: Annotated[
        bool, Meta(description="Never stop to ask: commit the best attempt and list what is left.")
    ] = False
    approve_each: Annotated[bool, Meta(description="In manual mode, every chapter waits for your approval.")] = False
    drafts: Annotated[
        Literal["auto"] | Annotated[int, Meta(ge=1, le=5)],
        Meta(description="Drafts of each chapter, 1 to 5; auto writes two for the first, the last and any weak one."),
    ] = "auto"
    max_revisions: Annotated[int, Meta(ge=0, le=10, description="Revisions of a draft before you are asked.")] = 2
    min_insight: Annotated[
        int, Meta(ge=0, le=5, description="The lowest score that passes: for insight, or for each of a story's five.")
    ] = 3
    min_confidence: Annotated[
        float, Meta(ge=0, le=1, description="You are asked when the critic is less sure than this.")
    ] = 0.5
    escalate_on_contradiction: Annotated[
        bool, Meta(description="In manual mode, ask before mending a draft that contradicts canon.")
    ] = True

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Planning:
    planning: Annotated[
        Literal["outline", "recursive"], Meta(description="recursive splits chapters into cards as it goes.")
    ] = "outline"
    atomic_words: Annotated[int, Meta(ge=1, description="A write card of up to this many words is never split.")] = 500
    card_depth: Annotated[int, Meta(ge=1, le=6, description="How many levels deep cards may split.")] = 3
    max_cards: Annotated[int, Meta(ge=8, le=500, description="The most cards that the engine makes for a chapter.")] = (
        150
    )
    longest_reply: Annotated[int, Meta(ge=100, description="A chapter of more words is written scene by scene.")] = 6000
    controller: Annotated[
        Literal["pipeline", "llm", "trace"],
        Meta(description="What picks the engine's next step: the fixed order, a model, or past outcomes."),
    ] = "pipeline"
    writer_lookups: Annotated[
        int, Meta(ge=0, le=5, description="How often the writer may stop mid-draft to consult canon or the sources.")
    ] = 0
    critique_panel: Annotated[bool, Meta(description="Three more critics read each draft, and vote.")] = False
    skeletons: Annotated[
        bool, Meta(description="Competing drafts are short sketches, and only the best is written out.")
    ] = False
    pace: Annotated[
        Literal["careful", "fast"],
        Meta(description="fast drafts three chapters at once; they know less about each other, so continuity suffers."),
    ] = "careful"

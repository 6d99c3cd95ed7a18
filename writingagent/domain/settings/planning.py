from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Planning:
    planning: Annotated[
        Literal["outline", "recursive"], Meta(description="recursive splits chapters into cards as it goes.")
    ] = "outline"
    controller: Annotated[
        Literal["pipeline", "llm", "trace"], Meta(description="What picks the engine's next step.")
    ] = "pipeline"
    pace: Annotated[
        Literal["careful", "fast"],
        Meta(description="fast drafts four chapters at once; they know less about each other, so continuity suffers."),
    ] = "careful"

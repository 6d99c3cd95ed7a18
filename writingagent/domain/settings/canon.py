from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Canon:
    context_tokens: Annotated[
        Literal["auto"] | Annotated[int, Meta(ge=200, le=200_000)],
        Meta(description="Room in each prompt for canon, summaries and earlier chapters; auto fits it to the model."),
    ] = "auto"
    consolidate_every: Annotated[
        int, Meta(ge=0, le=1000, description="Chapters between checks of the whole canon; 0 checks only at the end.")
    ] = 5
    semantic: Annotated[
        bool, Meta(description="Also recall facts by meaning. It needs the semantic extra, and downloads a model once.")
    ] = False
    embedding_model: Annotated[
        str, Meta(description="The model for semantic recall: a name on Hugging Face, or a folder.")
    ] = "Xenova/all-MiniLM-L6-v2"

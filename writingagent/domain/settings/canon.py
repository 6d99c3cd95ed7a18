from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Canon:
    context_tokens: Annotated[
        int, Meta(ge=200, le=200_000, description="Room in each prompt for canon, summaries and earlier passages.")
    ] = 2000

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Research:
    research: Annotated[
        Literal["auto", "off", "shallow", "deep"],
        Meta(description="Web research. auto asks first, for nonfiction only; off still uses your own sources."),
    ] = "auto"
    images: Annotated[
        Literal["auto", "on", "off"], Meta(description="Figures. auto asks first, for nonfiction only.")
    ] = "auto"

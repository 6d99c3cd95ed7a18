from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Publishing:
    auto_promote: Annotated[bool, Meta(description="After write, also make the keyword pack and promotional copy.")] = (
        True
    )

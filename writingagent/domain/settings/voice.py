from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Voice:
    register: Annotated[str, Meta(description="The kind of prose. Empty means chosen from the genre.")] = ""

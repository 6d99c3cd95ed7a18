from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Learning:
    learn: Annotated[bool, Meta(description="Turn your corrections into lessons for later books.")] = True

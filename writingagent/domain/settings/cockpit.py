from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Cockpit:
    theme: Annotated[str, Meta(description="The cockpit's colours and wordmark.")] = "editorial"

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

ThemeName = Literal[
    "editorial", "highcontrast", "flame", "emerald", "violet", "orchid", "nocturne", "newsprint", "amber", "rosewater",
    "mars",
]  # fmt: skip


@dataclass(frozen=True, repr=False, eq=False)
class Cockpit:
    theme: Annotated[ThemeName, Meta(description="The cockpit's colours and wordmark.")] = "editorial"
    measure: Annotated[int, Meta(ge=30, le=200, description="The longest line of prose, in columns.")] = 72
    keys: Annotated[
        str, Meta(description="Your own keys, such as run=f5 edit=i,f2. Help (?) gives the name of each action.")
    ] = ""
    craft_marks: Annotated[bool, Meta(description="Mark clichés and other craft points as you edit.")] = True
    bell: Annotated[bool, Meta(description="Ring the terminal's bell when a run ends or needs you.")] = True
    reduced_motion: Annotated[bool, Meta(description="No animation, and drafts arrive a paragraph at a time.")] = False
    ascii_only: Annotated[bool, Meta(description="Draw with ASCII alone, for a terminal that garbles the rest.")] = (
        False
    )

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Voice:
    register: Annotated[str, Meta(description="The kind of prose. Empty means chosen from the genre.")] = ""
    field: Annotated[str, Meta(description="The structure to outline in. Empty means the register's own.")] = ""
    persona: Annotated[str, Meta(description="A manner to write in, in place of your own voice.")] = ""
    emotion: Annotated[str, Meta(description="One feeling for every chapter. Empty means each blueprint's own.")] = ""
    exemplars: Annotated[int, Meta(ge=3, le=8, description="How many passages of yours the writer is shown.")] = 4
    voice_gate: Annotated[
        Literal["once", "strict", "advise"],
        Meta(description="A draft that is off voice is revised once, revised until it passes, or only reported."),
    ] = "once"
    craft_passes: Annotated[
        bool, Meta(description="Mend flagged tells, told emotion and passives while a draft is patched.")
    ] = True
    ranking: Annotated[
        Literal["critic", "scorer"], Meta(description="What picks among drafts. scorer uses voice and tells, for free.")
    ] = "critic"
    rubric: Annotated[
        bool, Meta(description="Also judge each draft's hook, non-obviousness, structure and ending, one by one.")
    ] = False

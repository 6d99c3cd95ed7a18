from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

Trim = Literal["auto", "5x8", "5.25x8", "5.5x8.5", "6x9", "7x10", "b-format", "a5", "a4", "letter"]


@dataclass(frozen=True, repr=False, eq=False)
class Publishing:
    export_dir: Annotated[str, Meta(description="The folder for exports. Empty means the project's own.")] = ""
    trim_size: Annotated[
        Trim, Meta(description="The page size. auto is 5.5x8.5 for fiction, 6x9 for nonfiction, A4 for articles.")
    ] = "auto"
    pdf_font: Annotated[
        str, Meta(description="A TrueType file for the letters that Noto Serif lacks, such as Chinese or Japanese.")
    ] = ""
    citation_style: Annotated[
        Literal["auto", "numeric", "apa", "mla", "chicago", "ap", "influence", "none"],
        Meta(description="How citations are printed. auto follows the register; none strips them."),
    ] = "auto"
    smart_quotes: Annotated[
        bool, Meta(description="Exports turn straight quotation marks into the language's own.")
    ] = True
    smooth_seams: Annotated[
        bool, Meta(description="When an article is written, patch the joins between its sections.")
    ] = True
    table_read: Annotated[
        Literal["auto", "off", "report", "revise"],
        Meta(
            description="The cold read of a finished piece. auto reads, checks and mends a story, and leaves "
            "nonfiction; report changes nothing; revise also revises for the top fix."
        ),
    ] = "auto"
    keyword: Annotated[str, Meta(description="The search phrase that the piece is written and audited for.")] = ""
    auto_promote: Annotated[
        Literal["auto"] | bool,
        Meta(description="After write, make the keyword pack and promotional copy. auto does so for nonfiction."),
    ] = "auto"

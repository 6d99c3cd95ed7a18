"""A page with all that is not prose blanked out, so that every offset stays the same."""

import re

from .code import without_code

# Unlike a space, this keeps the words on its two sides from being neighbours.
BLANK = "\0"
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?^---[ \t]*$", re.S | re.M)
_KEY = re.compile(r"^[ \t]*[\w -]+:(?=\s)", re.M)
_NOT_PROSE = re.compile(
    r"""(?<=\])\((?:[^()\n]|\([^()\n]*\))*\)    # a link's address
    | (?<=\])\[[^\]\n]*\]                       # or its label
    | ^[ ]{0,3}\[[^\]\n^]+\]:[ \t]*\S+(?=[ \t]*(?:$|["'(]))
    | \[\[[^\]|\n]*(?:\||\]\])                  # a wikilink's page
    | \[\^[^\]\n]*\]                            # a footnote's label
    | \b(?:[a-z][a-z0-9+]{1,9}://|www\.)[^\s<>)\]]+
    | (?<![\w.+-])[a-zA-Z0-9_.+-]*@\w[\w:./-]*  # a citation key, or a mail address
    | </?[A-Za-z][\w-]*(?:\s[^<>\n]*=[^<>\n]*)?/?>
    | <!--[ ]\{.*\}[ ]-->                       # the source of a fact
    | \{\{[^{}\n]*\}\} | \{\#[^{}\n]*\}
    """,
    re.X | re.M,
)


def blanked(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", BLANK, found[0])


def prose_of(text: str) -> str:
    """Blank out code, addresses, citation keys, ids and the names of front matter's fields."""
    front = FRONT_MATTER.match(text)
    head = front[0] if front else ""
    return _NOT_PROSE.sub(blanked, _KEY.sub(blanked, head) + without_code(text[len(head) :]))

"""The names that sync tools and file managers give to a second copy of a file."""

import re
import unicodedata

# Nobody gives a page one of these names, so they mark a copy wherever they are.
_MARK = re.compile(
    r"""
    \.sync-conflict-\d{8}(?:-\d{6})?(?:-[A-Z0-9]{7})?   # Syncthing
    | [ ]?\([^()]*\bconflicted[ ]copy\b.*\)             # Dropbox and Nextcloud
    | [ ]?\((?=.*\d{4}-?\d\d-?\d\d)                     # The same, dated, in other tools and languages
        [^()]*(?i:conflicted[ ]copy|(?:edit|sf)[ ]?conflict|konflikt[ ]stehende|en[ ]conflit|en[ ]conflicto).*\)
    | [ ]\((?:Case|Selective[ ]Sync)[ ]Conflict(?:[ ]\d+)?\)
    | [ ][(\[]conflicted(?:[ ]\d+)?[)\]]                # pCloud
    | _conflict-\d{8}-\d{6}                             # ownCloud
    """,
    re.VERBOSE,
)
# A title can end in any of these, so they mark a copy only of a file that is known to have the shorter name.
_ENDING = re.compile(
    r"""
    (?: [ ]\d{1,2}
    | [ ]?\(\d{1,3}\)
    | (?:[ ]-)?[ ](?i:copy|kopie|copie|copia)(?:[ ]\d+|[ ]\(\d+\))?
    | [ ]\((?:another[ ]|\d+\w\w[ ])?(?i:copy)(?:[ ]\d+)?\)
    | -(?![IVXL]+$)[A-Z][A-Z0-9-]+
    | -.*(?:MacBook|iMac|Mac[ -]mini|Mac[ -]Studio|Laptop|Desktop|PC).*
    )$
    """,
    re.VERBOSE,
)


def is_marked(name: str) -> bool:
    """Whether the name alone shows that the file is a copy."""
    return _MARK.search(name) is not None


def originals(stem: str) -> list[str]:
    """Return the stems of the files that a file with this stem could be a copy of."""
    plain = _MARK.sub("", stem)
    found = [plain, plain.removeprefix("Copy of ")]
    if _ENDING.search(plain):
        found += [plain[:end] for end in range(1, len(plain)) if _ENDING.match(plain, end)]
    shorter = [other for other in dict.fromkeys(found) if other != stem]
    if len(shorter) == 1:
        return shorter + originals(shorter[0])
    return shorter


def folded(name: str) -> str:
    """Return a name without the differences of case and accent encoding that file systems bring in."""
    return unicodedata.normalize("NFC", name).casefold()

"""Mechanical rules, such as "no em-dashes", which code recognises in the author's words and enforces itself."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

# A ban opens its clause. "There is no exclamation here" and "Don't remove all the semicolons" ban nothing.
_BAN = (
    r"(?:^\W*|[:,] +|\band +)(?:(?:please|also|just|absolutely|use|write|write it|I want) +)*"
    r"(?:no(?: more)?|(?:never|(?:don['’]?t|do not)(?: ever)?) (?:use|write|say)|avoid(?: using)?|stop using|ban|"
    r"without|remove all|cut all)\s+(?:any |all |the )?"
)
_ALSO = r"(?:[\w-]+(?: [\w-]+)?(?:,| or| and|, or|, and) )*"
# A ban with a reservation is a matter of judgement, and stays with the model.
_HEDGED = re.compile(
    r"\b(except|unless|but|only|when|until|yet|here|there|this time|(?:too|so|as) (?:many|much|often)|"
    r"(?:in|from) (?:this|that|the|his|her|dialogue|narration))\b",
    re.I,
)
_WORD = re.compile(
    _BAN
    + r"(?:(?:word|phrase|term) +[\"“'‘]?([\w’' -]{1,40}?)[\"”'’]?(?=$|[.,;!]| again| any)|[\"“]([^\"”]{1,40})[\"”])",
    re.I,
)
_QUOTED = re.compile(r'["“][^"”]*["”]')
_VERBATIM = re.compile(
    r"(```.*?(?:```|\Z)|`[^`\n]+`|!?\[[^\]\n]*\]\([^)\n]*\)|\[[@^][^\]\n]*\]|&\w+;|https?://\S+)", re.S
)


class Rule(Struct, frozen=True):
    """`statement` is the rule in a form that holds no more of the instruction than the rule itself."""

    statement: str
    breach: re.Pattern[str]
    mend: Callable[[re.Match[str]], str] | None = None


def _dash(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    if not before or before in "\n“‘":
        return ""
    return "." if not after or after in '"”’\n' else " " if before in ".,!?:" else ", "


_MARKS = {
    r"em[ -]?dash": Rule("No em-dashes.", re.compile(r" *(?:—+|(?<=\w)--(?=\w)) *"), _dash),
    r"semi-?colon": Rule(
        "No semicolons.", re.compile(r";\s*(\w?)"), lambda found: f". {found[1].upper()}" if found[1] else "."
    ),
    r"exclamation": Rule(
        "No exclamation marks.", re.compile(r"(\??)!+(\??)"), lambda found: found[1] or found[2] or "."
    ),
    r"ellips[ie]s": Rule("No ellipses.", re.compile(r"…|\.\.\.")),
    r"parenthes[ie]s": Rule("No parentheses.", re.compile(r"\([^)\n]*\)")),
}


def rules_in(lines: Iterable[str]) -> list[Rule]:
    found: dict[str, Rule] = {}
    parts = (part for line in lines for part in re.split(r"(?<=[.;!])\s+", line))
    for sentence in (part for part in parts if not _HEDGED.search(_QUOTED.sub("", part))):
        for name, rule in _MARKS.items():
            if re.search(_BAN + _ALSO + name, sentence, re.I):
                found[rule.statement] = rule
        for match in _WORD.finditer(sentence):
            word = (match[1] or match[2]).strip(" .,")
            found[word.lower()] = Rule(f'Never use "{word}".', re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.I))
    return list(found.values())


def enforced(paragraph: str, rules: Iterable[Rule]) -> str:
    """Mend what code can mend safely. Code, links and citations are left alone."""
    pieces = _VERBATIM.split(paragraph)
    for rule in rules:
        if rule.mend:
            pieces[::2] = [rule.breach.sub(rule.mend, piece) for piece in pieces[::2]]
    return "".join(pieces)


def breaks(text: str, rule: Rule) -> bool:
    return any(rule.breach.search(piece) for piece in _VERBATIM.split(text)[::2])

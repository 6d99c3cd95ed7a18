"""The spelling and quotation marks that a brief asks of English prose."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from ..domain.anchors import Mark
from ..domain.assets import asset
from ..domain.book import Plan
from ..text.language import base_code
from ..text.wishes import last_asked
from .prose import Prose

_USAGE = r"(?: English)? (?:spellings?|usage|conventions)"
_SPELLINGS = {
    "British": rf"(?:British|UK|Australian|Commonwealth)(?:{_USAGE}| English)|en-GB",
    "American": rf"(?:American|US)(?:{_USAGE}| English)|en-US",
}
_REGIONS = {"gb": "British", "uk": "British", "ie": "British", "au": "British", "nz": "British", "us": "American"}
_MARKS = r"[ -](?:(?:curly|straight) )?(?:quotes|quot(?:e|ation) marks|speech marks|inverted commas)"
_QUOTES = {"single": f"single{_MARKS}", "double": f"double{_MARKS}"}
# A word with a capital may be a name, which keeps its own spelling.
_WORD = re.compile(r"\b[a-z]+\b")
_DOUBLE_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_INNER = re.compile(r"(?<![^\s(—])['‘](\w[^'‘’\n]*)['’](?!\w)")
# The first speech of a paragraph, in `Prose.plain`. Any later mark may be a quotation within it.
_SPEECH = re.compile(r"""(?<![^\s(—])(?:"[^"\n]+[,.?!—]"|'\w(?:[^'\n]|'(?=\w))*[,.?!—]')""")


class Conventions(Struct, frozen=True):
    """Either is empty where nothing was asked."""

    spelling: str = ""
    quotes: str = ""

    @property
    def rule(self) -> str:
        spelling = f"Use {self.spelling} spelling." if self.spelling else ""
        quotes = f"Put speech in {self.quotes} quotation marks." if self.quotes else ""
        return f"{spelling} {quotes}".strip()

    def spelled(self, text: str) -> str:
        wrong = _respellings(self.spelling)
        return _WORD.sub(lambda word: wrong.get(word[0], word[0]), text)

    def applied(self, example: str) -> str:
        """Return a shipped example, which has double marks, as this book would print it."""
        text = self.spelled(example)
        if self.quotes != "single":
            return text
        text = _DOUBLE_QUOTED.sub(lambda speech: "‘" + _INNER.sub(r"“\1”", speech[1]) + "’", text)
        return text.replace("'", "’")

    def departures(self, prose: Prose) -> Iterator[Mark]:
        """Yield each word in the other spelling, and each paragraph's first speech if it is in the other marks."""
        wrong = _respellings(self.spelling)
        for word in _WORD.finditer(prose.plain) if wrong else ():
            if right := wrong.get(word[0]):
                yield Mark(*word.span(), "spelling", f"The {self.spelling} spelling of {word[0]} is {right}.")
        for paragraph in re.finditer(r"[^\n]+", prose.plain) if self.quotes else ():
            speech = _SPEECH.search(prose.plain, *paragraph.span())
            if not speech or (speech[0][0] == "'") == (self.quotes == "single"):
                continue
            within = re.search(r"""(?<![^\s(—])["']\w""", prose.plain[paragraph.start() : speech.start()])
            if not within:
                note = f"Speech goes in {self.quotes} quotation marks, all through this paragraph."
                yield Mark(*speech.span(), "quotation-marks", note)


def conventions_of(plan: Plan, instructions: Sequence[str] = ()) -> Conventions:
    """The author's latest word holds: instructions, then the brief, then the rest of the plan, then its language."""
    if base_code(plan.language or "en") != "en":
        return Conventions()
    texts = [*reversed(instructions), plan.brief, plan.body]
    region = plan.language.lower().replace("_", "-").partition("-")[2]
    return Conventions(_chosen(texts, _SPELLINGS) or _REGIONS.get(region, ""), _chosen(texts, _QUOTES))


def _chosen(texts: Sequence[str], choices: dict[str, str]) -> str:
    """Where one text names both, as in "single quotes, and double quotes within them", the first is the rule."""
    for text in texts:
        places = {name: place for name, pattern in choices.items() if (place := last_asked(text, pattern)) >= 0}
        if places:
            return min(places, key=places.__getitem__)
    return ""


@cache
def _respellings(spelling: str) -> dict[str, str]:
    """Return each word that is wrong in this spelling, with the right one."""
    if not spelling:
        return {}
    tables = tomllib.loads(asset("craft", "spellings.toml").read_text(encoding="utf-8"))
    if spelling == "American":
        return tables["both_ways"] | tables["one_way"]
    return {american: british for british, american in tables["both_ways"].items()}

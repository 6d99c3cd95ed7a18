"""Which register a piece is in."""

import re

from ..brain.home import Home
from ..domain.book import Plan
from ..domain.settings import Settings
from ..text.terms import terms
from ..text.wishes import asks_for
from .layers import Register
from .library import Library

# How a topic opens when it names a kind of story, as "A comic mystery, set in…" does and "A comic's widow" does not.
_KIND_OF_STORY = re.compile(
    r"(?:(?!(?:about|of|in|on|who|whose|which|that|with)\b)[\w,-]+ ){0,7}"
    r"(?:story|novel|novella|tale|fiction|mystery|whodunn?it|thriller|romance|fantasy|comedy|farce|satire|caper)"
    r"(?=$|[.,:;]| (?:about|of|in|on|set|for|where|with|told|[-–—(]))",
    re.I | re.M,
)
# A tone's first words name it. "Grave, with a comic minor character" is grave, and "Dry, exact and funny" is dry.
_QUALIFIED = re.compile(r"[.;:,]|\b(?:with|but|though|despite|yet)\b", re.I)


def register_for(plan: Plan, settings: Settings, home: Home | None = None) -> Register:
    """Return the register that is set, else the one that the plan or its topic names.

    `home` adds the author's own registers.
    """
    library = Library(home)
    if settings.register:
        return library.get(Register, settings.register)
    kind = "fiction" if plan.fiction else "nonfiction"
    opening = _KIND_OF_STORY.match(plan.section("Topic")) if plan.fiction else None
    asked = opening[0] if opening else ""
    tone = "\n".join([plan.genre, asked, _QUALIFIED.split(plan.section("Tone"))[0]])
    genre, audience, topic = (f" {' '.join(terms(text))} " for text in (plan.genre, plan.audience, asked))

    def fit(register: Register) -> tuple[bool, bool, bool, int, int]:
        named = [word for word in register.genres if f" {' '.join(terms(word))} " in genre]
        wished = [word for word in register.genres if f" {' '.join(terms(word))} " in topic]
        toned = any(asks_for(tone, re.escape(word)) for word in register.tones)
        # Nonfiction that names children as its readers is as often for their parents.
        readers = plan.fiction and any(f" {word} " in audience for word in register.readers)
        # A register for any kind is a form, such as verse or a script. A form outranks a tone, and a tone a subject.
        return bool(named or wished) or readers or toned, register.kind == "any", toned, len(named), len(wished)

    best = max((register for register in library.all(Register) if register.kind in (kind, "any")), key=fit)
    return best if fit(best)[0] else default_register(library, plan.fiction)


def default_register(library: Library, fiction: bool) -> Register:
    return library.get(Register, "literary-fiction" if fiction else "nonfiction")

"""Which register a piece is in."""

from ..brain.home import Home
from ..domain.book import Plan
from ..domain.settings import Settings
from ..text.terms import terms
from .layers import Register
from .library import Library


def register_for(plan: Plan, settings: Settings, home: Home | None = None) -> Register:
    """Return the register that is set, else the one that the plan names. `home` adds the author's own registers."""
    library = Library(home)
    if settings.register:
        return library.get(Register, settings.register)
    kind = "fiction" if plan.fiction else "nonfiction"
    genre, audience = (f" {' '.join(terms(text))} " for text in (plan.genre, plan.audience))

    def fit(register: Register) -> tuple[int, bool, int]:
        # A register for any kind is a form, such as verse or a script, and a form outranks a subject.
        named = [word for word in register.genres if f" {' '.join(terms(word))} " in genre]
        # Nonfiction that names children as its readers is as often for their parents.
        readers = plan.fiction and any(f" {word} " in audience for word in register.readers)
        return bool(named) or readers, register.kind == "any", len(named)

    best = max((register for register in library.all(Register) if register.kind in (kind, "any")), key=fit)
    return best if fit(best)[0] else default_register(library, plan.fiction)


def default_register(library: Library, fiction: bool) -> Register:
    return library.get(Register, "literary-fiction" if fiction else "nonfiction")

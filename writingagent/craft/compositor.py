"""One register, field, persona and emotion. An inner layer that does not suit the register is dropped, and reported."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct

from ..brain.home import Home
from ..brain.project import Project
from ..domain.book import Plan, Unit
from ..domain.settings import Settings
from ..text.language import base_code
from ..text.terms import terms
from .layers import Emotion, Field, Inner, Layer, Persona, Register
from .lexicon import lexicon_of
from .library import Library
from .lint import Linter
from .registers import register_for
from .voice import Samples, Voice

N = TypeVar("N", bound=Inner)
KINDS: dict[str, type[Layer]] = {kind.noun: kind for kind in (Register, Field, Persona, Emotion)}


class Style(Struct, frozen=True):
    """`emotion` is the one set for the whole piece. `dropped` holds a sentence for each conflict."""

    register: Register
    field: Field | None
    persona: Persona | None
    emotion: Emotion | None
    dropped: tuple[str, ...]

    @property
    def allowed(self) -> frozenset[str]:
        return frozenset(self.register.allows + (self.persona.allows if self.persona else ()))


def compose(plan: Plan, settings: Settings, home: Home) -> Style:
    library = Library(home)
    register = register_for(plan, settings, home)
    dropped = []

    def inside(kind: type[N], name: str) -> N | None:
        layer = named(library, kind, name) if name else None
        if layer and not layer.suits(register):
            dropped.append(
                f"The {kind.noun} {layer.id} is dropped: it does not suit the register {register.id}, which outranks "
                f"it. It suits {', '.join(layer.registers)}."
            )
            return None
        return layer

    field = inside(Field, settings.field) or (library.get(Field, register.field) if register.field else None)
    return Style(register, field, inside(Persona, settings.persona), inside(Emotion, settings.emotion), tuple(dropped))


def voice_for(style: Style, project: Project, home: Home) -> Voice | None:
    """Return the author's voice, unless a persona stands in its place. The demo is never held to it."""
    if style.persona or project.demo:
        return None
    voice = Samples(home).voice(project.plan.language or "en", style.register)
    return voice if voice.words else None


def linter_for(style: Style, project: Project, unit: Unit, home: Home) -> Linter:
    plan, voice = project.plan, voice_for(style, project, home)
    names = set(terms(" ".join([plan.body, *unit.cast])))
    return Linter(style.register, lexicon_of(Library(home)), base_code(plan.language), voice, style.allowed, names)


def emotion_in(library: Library, feeling: str) -> Emotion | None:
    """Return the first emotion that free text, such as "mounting dread", names."""
    known = {name: emotion for emotion in library.all(Emotion) for name in (*emotion.aliases, emotion.id)}
    return next((known[word] for word in terms(feeling) if word in known), None)


def named(library: Library, kind: type[Any], name: str) -> Any:
    """Return a layer by its name, or an emotion by an alias too."""
    known = kind is not Emotion or name in library.paths(Emotion)
    return (None if known else emotion_in(library, name)) or library.get(kind, name)


def check_names(home: Home, values: Mapping[str, Any]) -> None:
    """Raise `BadInput` if settings about to be stored name a layer that does not exist."""
    for noun, kind in KINDS.items():
        if name := values.get(noun):
            named(Library(home), kind, name)

"""The layers of a style. Each is a markdown page: these fields in its front matter, and guidance as its body."""

from typing import ClassVar, Literal

from msgspec import Struct

Kind = Literal["fiction", "nonfiction", "any"]
Metric = Literal[
    "rhythm", "openings", "passives", "adverbs", "grade", "cliches", "specificity", "edges",
    "filters", "dialogue", "bookisms", "viewpoint", "tense", "senses",
]  # fmt: skip


class Layer(Struct, frozen=True, kw_only=True):
    """`allows` names the rules that are manner here, and no fault."""

    noun: ClassVar[str]
    id: str
    summary: str = ""
    guidance: str = ""
    exemplar: str = ""
    allows: tuple[str, ...] = ()


class Register(Layer, frozen=True, kw_only=True):
    """A kind of prose. `genres` and `readers` are the words of a plan's genre and audience that select it.

    `tones` select it whatever the subject, and a layer that suits a register which it is `like` suits it too.
    """

    noun = "register"
    kind: Kind = "nonfiction"
    genres: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    tones: tuple[str, ...] = ()
    like: tuple[str, ...] = ()
    field: str = ""
    citation_style: str = ""
    grade: tuple[int, int] = (6, 14)
    metrics: tuple[Metric, ...] = ("rhythm", "openings", "passives", "adverbs", "grade", "cliches", "edges")


class Inner(Layer, frozen=True, kw_only=True):
    """A layer inside the register. It suits the `registers` named, or all if none is."""

    registers: tuple[str, ...] = ()

    def suits(self, register: Register) -> bool:
        return not self.registers or any(name in self.registers for name in (register.id, *register.like))


class Field(Inner, frozen=True, kw_only=True):
    noun = "field"


class Persona(Inner, frozen=True, kw_only=True):
    noun = "persona"


class Emotion(Inner, frozen=True, kw_only=True):
    noun = "emotion"
    aliases: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

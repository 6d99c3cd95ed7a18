"""Completing a half-typed command."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from ...domain.assets import asset
from ...domain.errors import WritingAgentError
from ...domain.settings import described
from ...domain.views import Prose, Result, View
from ..parsing import SHARED, family
from ..session import Session
from ..table import Parameter, command, commands

_TAKE_A_VALUE = {flag for flag, value, _ in SHARED if value}


class Script(Result, frozen=True):
    script: str

    def view(self) -> View:
        return View("", (Prose(self.script),))


@command("Set up")
def completion(session: Session, shell: Annotated[Literal["bash", "zsh", "fish"], "Your shell."]) -> Script:
    """Print the script that lets Tab complete commands, options and project ids.

    For bash or zsh, add to the shell's start-up file: eval "$(writing-agent completion bash)".
    For fish: writing-agent completion fish | source.
    """
    return Script(asset("completion", shell).read_text(encoding="utf-8").strip())


def candidates(session: Session, words: Sequence[str]) -> list[str]:
    """Return what the last word could become. Nothing means that it is free text or a path."""
    *before, current = words or [""]
    try:
        return [word for word in dict.fromkeys(_possible(session, before, current)) if word.startswith(current)]
    except WritingAgentError:
        return []


def _possible(session: Session, before: list[str], current: str) -> Iterable[str]:
    table, last = commands(), before[-1] if before else ""
    if last == "--project":
        return session.home.project_ids()
    if last == "--set":
        return (setting.key for setting in described())
    own = [
        word
        for word, previous in zip(before, ["", *before], strict=False)
        if previous not in _TAKE_A_VALUE and word not in (shared[0] for shared in SHARED)
    ]
    entry = table.get(" ".join(own[:2])) or table.get(" ".join(own[:1]))
    options = {p.flag: p for p in entry.parameters if not p.positional} if entry else {}
    if current.startswith("-"):
        return [*options, *(shared[0] for shared in SHARED)]
    if not own:
        return (name.partition(" ")[0] for name in table)
    second = [name.partition(" ")[2] for name in family(own[0])] if len(own) == 1 else []
    if not entry:
        return second
    if last in options and options[last].kind is not bool:
        return _values(session, options[last])
    valued = {flag for flag, parameter in options.items() if parameter.kind is not bool}
    rest = own[len(entry.name.split()) :]
    given = sum(
        word not in options and previous not in valued for word, previous in zip(rest, ["", *rest], strict=False)
    )
    slots = [
        p for n, p in enumerate(p for p in entry.parameters if p.positional) if n == given or (p.many and n < given)
    ]
    return second + (_values(session, slots[0]) if slots else [])


def _values(session: Session, parameter: Parameter) -> list[str]:
    if parameter.offer:
        return [choice.id for choice in parameter.offer(session)]
    if parameter.name == "chapter":
        return [str(unit.number) for unit in session.project.units]
    return list(parameter.choices)

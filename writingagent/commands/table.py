"""How a command is declared: its name, arguments, help and result come from its function."""

import inspect
import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from msgspec import Struct, to_builtins

from ..domain.errors import BadInput, did_you_mean
from ..domain.fingerprints import digest_of
from ..domain.questions import Choice
from ..domain.views import Done, Result
from .session import DoneAlready, Session

F = TypeVar("F", bound=Callable[..., Any])
Group = Literal["Write", "Read", "Revise", "Canon", "Structure", "Craft", "Research", "Publish", "Learn", "Set up"]
# What a command can do beyond reading. The assistant never runs anything but "reads" unconfirmed.
Effect = Literal["reads", "changes", "spends", "deletes"]
Offer = Callable[[Session], Sequence[Choice]]

Chapter = Annotated[int, "The number of the chapter or section."]
AnyChapter = Annotated[int | None, "The number of the chapter or section."]


class Parameter(Struct, frozen=True):
    """`offer` lists values to pick from, with previews, where they depend on the project or on shipped data."""

    name: str
    kind: type
    help: str
    positional: bool
    required: bool
    many: bool
    default: Any
    choices: tuple[str, ...]
    offer: Offer | None

    @property
    def flag(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def label(self) -> str:
        return self.name.rstrip("_").upper()

    def convert(self, value: Any) -> Any:
        """Return a typed or textual value in this parameter's type."""
        if self.many:
            return [self._one(item) for item in (value if isinstance(value, list | tuple) else [value])]
        return self._one(value)

    def _one(self, value: Any) -> Any:
        name = self.name.rstrip("_")
        if self.choices:
            if (word := str(value).lower()) not in self.choices:
                raise BadInput(f"{name} cannot be {value!r}. Use one of: {', '.join(self.choices)}.")
            return word
        if self.kind is bool:
            return str(value).lower() in ("true", "yes", "y", "on", "1")
        if self.kind is Path:
            return Path(os.path.expanduser(value)).absolute()  # noqa: PTH111 - it leaves an unknown ~name as it is
        try:
            return self.kind(str(value).replace(",", "") if self.kind is int else value)
        except ValueError as error:
            raise BadInput(f"{name} must be a {'whole ' if self.kind is int else ''}number, not {value!r}.") from error


class Command:
    """One that `writes` starts a run, of which a front end has one at a time.

    One that is done `once` makes a single change, which it does not make again if it is repeated after a kill.
    """

    def __init__(
        self, function: Callable[..., Any], name: str, group: Group, effect: Effect, writes: bool, once: bool
    ) -> None:
        self.function, self.name, self.group = function, name, group
        self.effect, self.writes, self.once = effect, writes, once
        self.help = inspect.cleandoc(function.__doc__ or "")
        self.summary = self.help.partition("\n")[0]
        self.waits = inspect.iscoroutinefunction(function)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(map(_parameter, list(inspect.signature(self.function).parameters.values())[1:]))

    def lacks(self, arguments: Mapping[str, Any]) -> list[Parameter]:
        return [p for p in self.parameters if p.required and arguments.get(p.name) in (None, "", [], ())]

    def bind(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Check and convert arguments. None means not given."""
        known = {parameter.name: parameter for parameter in self.parameters}
        for name in arguments.keys() - known.keys():
            raise BadInput(f"{self.name} takes no {name}.{did_you_mean(name, known)}")
        for parameter in self.lacks(arguments):
            label = parameter.label if parameter.positional else parameter.flag
            raise BadInput(f"{self.name} needs {label}. {parameter.help}")
        return {name: known[name].convert(value) for name, value in arguments.items() if value is not None}

    async def invoke(self, session: Session, arguments: Mapping[str, Any]) -> Result:
        """Run the command. One that does not wait runs in a thread, so that a front end stays responsive."""
        import asyncio

        if not self.waits:
            return await asyncio.to_thread(self.call, session, arguments)
        bound = self.bind(arguments)
        try:
            with session.serving(self._request(bound)):
                return await self.function(session, **bound)
        except DoneAlready as done:
            return Done(str(done))

    def call(self, session: Session, arguments: Mapping[str, Any]) -> Result:
        """Run a command that does not wait."""
        bound = self.bind(arguments)
        try:
            with session.serving(self._request(bound)):
                return self.function(session, **bound)
        except DoneAlready as done:
            return Done(str(done))

    def _request(self, bound: Mapping[str, Any]) -> str:
        return digest_of([self.name, to_builtins(dict(bound), enc_hook=str)]) if self.once else ""


_TABLE: dict[str, Command] = {}


def command(
    group: Group, effect: Effect = "reads", name: str = "", *, writes: bool = False, once: bool = False
) -> Callable[[F], F]:
    """Add a function to the table. A name may have two words, as `sources add` does.

    After the session, parameters before `*` are positional and the rest are options. Each is
    `Annotated[type, "help"]`, optionally with an `Offer` after the help.
    """

    def register(function: F) -> F:
        named = name or function.__name__
        _TABLE[named] = Command(function, named, group, effect, writes, once)
        return function

    return register


@cache
def commands() -> dict[str, Command]:
    """Return every command by name, in the order of their groups."""
    package = import_module(__package__ or "")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    groups = get_args(Group)
    return dict(sorted(_TABLE.items(), key=lambda item: (groups.index(item[1].group), item[0])))


def _parameter(declared: inspect.Parameter) -> Parameter:
    kind, help, *offer = get_args(declared.annotation)
    if get_origin(kind) in (Union, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    if many := get_origin(kind) in (list, Sequence):
        kind = get_args(kind)[0]
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    required = declared.default is declared.empty
    return Parameter(
        name=declared.name,
        kind=str if choices else kind,
        help=help,
        positional=declared.kind is not declared.KEYWORD_ONLY,
        required=required,
        many=many,
        default=None if required else declared.default,
        choices=choices,
        offer=offer[0] if offer else None,
    )

"""Every setting: a typed field with a default and a plain description, in the module of its group."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args, get_origin

import msgspec

from ..errors import BadInput, did_you_mean
from .canon import Canon
from .cockpit import Cockpit
from .learning import Learning
from .models import Models
from .planning import Planning
from .publishing import Publishing
from .research import Research
from .voice import Voice
from .writing import Writing


@dataclass(frozen=True, repr=False, eq=False)
class Settings(Cockpit, Learning, Publishing, Research, Voice, Canon, Planning, Models, Writing):
    """Defaults, then `settings.toml`, the environment, the project's own, and this command's `--set`."""


class Described(msgspec.Struct, frozen=True):
    key: str
    group: str
    description: str
    default: Any
    choices: tuple[str, ...]


_FIELDS = {field.name: field for field in fields(Settings)}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def described() -> list[Described]:
    """List the settings for a screen or a manual."""
    groups = {key: group.__name__ for group in Settings.__bases__ for key in group.__annotations__}
    return [
        Described(key, groups[key], get_args(field.type)[1].description, field.default, _choices(key))
        for key, field in _FIELDS.items()
    ]


def checked(values: Mapping[str, Any], source: str = "") -> dict[str, Any]:
    """Return the values in their proper types. A wrong key or value is an error that names it."""
    where = f" in {source}" if source else ""
    return {key: _convert(key, value, where) for key, value in values.items()}


def _choices(key: str) -> tuple[str, ...]:
    kind = get_args(_FIELDS[key].type)[0]
    if kind == Literal["auto"] | bool:
        return "auto", "true", "false"
    return ("true", "false") if kind is bool else get_args(kind) if get_origin(kind) is Literal else ()


def _convert(key: str, value: Any, where: str) -> Any:
    if key not in _FIELDS:
        raise BadInput(f"There is no setting called {key}{where}.{did_you_mean(key, _FIELDS)} `config` lists them.")
    kind, meta = get_args(_FIELDS[key].type)
    word = str(value).strip().lower()
    readings = [value, word, _SWITCHES.get(word)]
    with suppress(msgspec.DecodeError):
        readings.append(msgspec.json.decode(word))
    for reading in readings:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(reading, _FIELDS[key].type)
    if choices := _choices(key):
        wanted = f"Use one of: {', '.join(choices)}. "
    elif kind in (int, float):
        bounds = (f" from {meta.ge}" if meta.ge is not None else "") + (f" to {meta.le}" if meta.le is not None else "")
        wanted = f"Use a {'whole ' if kind is int else ''}number{bounds}. "
    else:
        wanted = ""
    raise BadInput(f"{key} cannot be {value!r}{where}. {wanted}{meta.description}")

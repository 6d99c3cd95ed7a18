"""The hosts as data, and what the author says about hosts, roles and models in `models.toml`."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from ..brain.home import Home
from ..brain.toml import read_toml, update_toml
from ..domain.assets import asset
from ..domain.errors import BadInput, did_you_mean
from .protocol import Role, Tuning

Server = Literal["", "ollama", "lmstudio", "llamacpp", "vllm"]
PerMillion = Annotated[float, Meta(ge=0, le=100_000)]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """For the models whose id matches: the fields that turn reasoning down, and the fields that they refuse."""

    models: str = ""
    quiet: dict[str, Any] = {}
    omit: tuple[str, ...] = ()
    omit_while_reasoning: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            re.compile(self.models)
        except re.error as error:
            raise ValueError(f"models is not a regular expression ({error})") from error


class HostSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    label: str = ""
    aliases: tuple[str, ...] = ()
    url: str = ""  # `setup` asks for any part in braces.
    other_urls: tuple[str, ...] = ()  # Where else to look for a running server.
    key: str = ""  # The variable that names its key.
    other_keys: tuple[str, ...] = ()
    strong: str = ""
    fast: str = ""
    priced_as: str = ""  # Its id in the genai-prices table.
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    omit: tuple[str, ...] = ()  # Request fields and JSON modes that it refuses.
    schema_omit: tuple[str, ...] = ()  # JSON Schema keywords that it refuses.
    rules: tuple[Rule, ...] = ()
    send: dict[str, Any] = {}  # Added to every request.
    cache_mark: Literal["", "cache_control", "prompt_cache_breakpoint"] = ""
    session_field: str = ""  # Where a constant id keeps related requests on one cache.
    session_header: str = ""
    list_headers: dict[str, str] = {}
    queue_seconds: float = 0
    at_once: Annotated[int, Meta(ge=0)] = 0  # 0 leaves it to what the server reports.
    server: Server = ""  # The program, if it is one that the author runs.
    command: tuple[str, ...] = ()  # Starts the server, if that is ours to do.
    suggested: str = ""  # A model that `setup` offers to download.

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.key, *self.other_keys) if self.key else ()

    @property
    def needs_key(self) -> bool:
        return bool(self.key) and not self.server

    def rule_for(self, model: str) -> Rule:
        return next((rule for rule in self.rules if re.search(rule.models, model, re.I)), Rule())


class RoleChoice(Tuning, frozen=True, forbid_unknown_fields=True):
    host: str = ""
    model: str = ""


class ModelFacts(Struct, frozen=True, forbid_unknown_fields=True):
    """What the author knows better than any list. Prices are dollars per million tokens."""

    window: Annotated[int, Meta(ge=256)] | None = None
    input: PerMillion | None = None
    cached: PerMillion | None = None
    output: PerMillion | None = None

    def __post_init__(self) -> None:
        if (self.input is None) != (self.output is None):
            raise ValueError("A price needs both input and output")

    @property
    def prices(self) -> tuple[float, float, float] | None:
        if self.input is None or self.output is None:
            return None
        return self.input / 1e6, (self.input if self.cached is None else self.cached) / 1e6, self.output / 1e6


class Catalog(Struct, frozen=True):
    hosts: dict[str, HostSpec]
    roles: dict[Role, RoleChoice]
    models: dict[str, ModelFacts]

    def host(self, name: str) -> HostSpec:
        """Return a host by its name or an alias."""
        known = {alias: spec for spec in self.hosts.values() for alias in spec.aliases} | self.hosts
        if not (spec := known.get(name.strip()) or known.get(name.strip().lower())):
            raise BadInput(f"There is no host called {name}.{did_you_mean(name.lower(), known)} `hosts` lists them.")
        return spec


def catalog(home: Home) -> Catalog:
    return home.parsed.get(home.config / "models.toml", _read)


def amend(home: Home, table: Literal["hosts", "roles", "models"], name: str, values: dict[str, Any] | None) -> None:
    """Change one entry of `models.toml`, or with None remove it. A change that would spoil the file is refused."""
    path = home.config / "models.toml"

    def change(old: dict[str, Any]) -> dict[str, Any]:
        entries = old.get(table, {})
        entry = {} if values is None else {k: v for k, v in (entries.get(name, {}) | values).items() if v is not None}
        new = old | {table: {key: value for key, value in (entries | {name: entry}).items() if value}}
        _checked(new, "That cannot be saved")
        return {key: value for key, value in new.items() if value}

    update_toml(path, change)


def origin(url: str) -> str:
    """Return the machine and port that an address leads to."""
    try:
        parts = urlsplit(url)
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        parts = port = None
    if not parts or parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url):
        # In an address that cannot be read, there is no telling which part is a password.
        if "@" in url:
            raise BadInput(
                "The host's address cannot be read. It should look like https://example.com/v1, with any name and "
                "password before the host. In a password, write / as %2F, # as %23, ? as %3F and a space as %20."
            )
        raise BadInput(f"{url} is not a web address. It should look like https://example.com/v1.")
    return f"{parts.scheme}://{parts.hostname}{port}"


@cache
def _shipped() -> dict[str, Any]:
    return read_toml(asset("hosts.toml"))


def _read(path: Path) -> Catalog:
    return _checked(read_toml(path), f"{path} cannot be used")


def _checked(own: dict[str, Any], complaint: str) -> Catalog:
    def read(value: Any, kind: Any, place: str = "") -> Any:
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            problem = re.sub(r" - at `\$\.?(.*)`", r" for \1", str(error)).replace("`", "").replace("float", "a number")
            raise BadInput(f"{complaint}. {place}{problem}. docs/models.md lists what it may hold.") from error

    tables = read(own, dict[Literal["hosts", "roles", "models"], dict[str, dict[str, Any]]])
    shipped = _shipped()
    changed, roles, models = (tables.get(name, {}) for name in ("hosts", "roles", "models"))
    hosts = {n: {"label": n} | shipped.get(n, {}) | changed.get(n, {}) | {"name": n} for n in shipped | changed}
    return Catalog(
        {name: read(entry, HostSpec, f"Host {name}: ") for name, entry in hosts.items()},
        {read(name, Role, "Role: "): read(entry, RoleChoice, f"Role {name}: ") for name, entry in roles.items()},
        {name: read(entry, ModelFacts, f"Model {name}: ") for name, entry in models.items()},
    )

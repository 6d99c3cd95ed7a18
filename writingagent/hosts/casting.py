"""Which host and model plays each role, and which key goes with it. Nothing here uses the network."""

import re
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from ..brain.home import Home
from ..domain.errors import BadInput
from ..domain.settings import Settings
from .catalog import HostSpec, RoleChoice, catalog, origin
from .keys import Keys
from .protocol import Role, Tuning

ROLES: tuple[Role, ...] = get_args(Role)
GENERAL_KEY = "WRITINGAGENT_API_KEY"
_FAST: frozenset[Role] = frozenset({"extractor", "researcher", "producer", "learner", "controller"})
_FAST_ON_A_BUDGET: frozenset[Role] = frozenset(ROLES) - {"writer"}


class Part(Struct, frozen=True):
    """`host.variables` names only the keys that may be sent to `host.url`."""

    host: HostSpec
    model: str
    tuning: Tuning


def parts_for(role: Role, settings: Settings, home: Home) -> list[Part]:
    """Return the role's own part, then its fallback if it has one."""
    roles = catalog(home).roles
    fast = role in (_FAST_ON_A_BUDGET if settings.cost_mode == "budget" else _FAST)
    # The editor's patches go into the writer's prose, so they come from the writer's model unless told otherwise.
    writer = roles.get("writer") if role == "editor" and not fast else None
    choice = roles.get(role) or (RoleChoice(host=writer.host, model=writer.model) if writer else RoleChoice())
    host = host_named(choice.host, settings, home)
    usual, other = (host.fast or host.strong, host.strong) if fast else (host.strong, host.fast or host.strong)
    if not (model := choice.model or usual):
        raise BadInput(f"No model is chosen on {host.label}. Run `writing-agent setup`, or set WRITINGAGENT_MODEL.")
    plain = Tuning(reasoning=settings.reasoning)
    own = Part(host, model, choice if choice.reasoning is not None else replace(choice, reasoning=settings.reasoning))
    if settings.fallback_model:
        fallback = Part(_main_host(settings, home), settings.fallback_model, plain)
    else:
        fallback = Part(host, other if model == usual else usual, plain)
    return [own] if fallback.model in ("", "off", model) else [own, fallback]


def whole_cast(settings: Settings, home: Home) -> dict[Role, list[Part]]:
    """Return every role's parts. Raises `BadInput`, naming the next step, unless all of them could be called."""
    cast: dict[Role, list[Part]] = {role: parts_for(role, settings, home) for role in ROLES}
    for spec in {part.host.name: part.host for parts in cast.values() for part in parts}.values():
        require_key(spec, home)
    return cast


def host_named(name: str, settings: Settings, home: Home) -> HostSpec:
    """Return a host as it is to be called. With no name, it is the one that the settings name."""
    known = catalog(home)
    main = settings.provider or ("custom" if settings.base_url else "")
    if not name or (main and known.host(name) is known.host(main)):
        return _main_host(settings, home)
    return located(known.host(name))


def located(spec: HostSpec) -> HostSpec:
    """Check a host's address. One with no variable of its own keeps its key under that address."""
    if spec.command:
        return spec
    if not spec.url or "{" in spec.url:
        raise BadInput(f"The host {spec.name} needs an address. Run `writing-agent setup {spec.name}`.")
    place = origin(spec.url)
    url = re.sub(r"(/chat/completions)?/*(?=\?|$)", "", spec.url, count=1)
    return replace(spec, url=url, key=spec.key or place)


def with_general_key(spec: HostSpec, home: Home) -> HostSpec:
    """Add the general key, unless the environment or the general settings say that it is another host's."""
    general = home.settings()
    owner = general.base_url or (catalog(home).host(general.provider).url if general.provider else "")
    if owner and not _same_place(spec.url, owner):
        return spec
    return replace(spec, other_keys=(*spec.other_keys, GENERAL_KEY))


def key_variable(spec: HostSpec, keys: Keys) -> str:
    """Return the variable that holds the host's key, or nothing if it has none."""
    return next((variable for variable in spec.variables if keys.place(variable)), "")


def require_key(spec: HostSpec, home: Home) -> None:
    usual = catalog(home).hosts[spec.name]
    if not usual.needs_key or key_variable(spec, Keys(home)):
        return
    if usual.key not in spec.variables:
        raise BadInput(
            f"The setting base_url points {spec.label} at {origin(spec.url)}, and its key is not sent there. "
            f"Run `config base_url --reset`, or `setup {spec.name} --url {spec.url}` if you trust that address."
        )
    raise BadInput(f"{spec.label} needs a key. Run `writing-agent setup {spec.name}`, or set {usual.key}.")


def _main_host(settings: Settings, home: Home) -> HostSpec:
    if not settings.provider and not settings.base_url:
        raise BadInput("No model host is set up. Run `writing-agent setup`, or try `--demo`, which needs none.")
    known, given = catalog(home), home.environment
    spec = known.host(settings.provider or "custom")
    url = settings.base_url or spec.url
    named = settings.provider == given.get("WRITINGAGENT_PROVIDER")
    # An address left over from another host, or found in a project that someone sent, is not given this host's key.
    trusted = url == spec.url or _same_place(url, spec.url) or (named and url == given.get("WRITINGAGENT_BASE_URL"))
    key, others = (spec.key, spec.other_keys) if trusted else ("", ())
    strong = settings.model or spec.strong
    fast = settings.fast_model or spec.fast
    name = spec.name
    if name == "custom":
        spec = next((host for host in known.hosts.values() if host.needs_key and _same_place(host.url, url)), spec)
    spec = located(replace(spec, name=name, url=url, key=key, other_keys=others, strong=strong, fast=fast))
    spec = with_general_key(spec, home)
    if named and GENERAL_KEY in spec.other_keys:
        return replace(spec, key=GENERAL_KEY, other_keys=spec.variables[:-1])
    return spec


def _same_place(one: str, other: str) -> bool:
    return bool(one and other) and "{" not in one + other and origin(one) == origin(other)

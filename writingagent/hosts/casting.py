"""Which host and model plays each role, and which key goes with it. Nothing here uses the network."""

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
_FAST_ON_A_BUDGET: frozenset[Role] = _FAST | {"editor", "critic", "auditor", "verifier", "assistant"}


class Part(Struct, frozen=True):
    """`host.variables` names only the keys that may be sent to `host.url`."""

    host: HostSpec
    model: str
    tuning: Tuning


def parts_for(role: Role, settings: Settings, home: Home) -> list[Part]:
    """Return the role's own part, then its fallback if it has one."""
    known, main = catalog(home), main_host(settings, home)
    fast = role in (_FAST_ON_A_BUDGET if settings.cost_mode == "budget" else _FAST)
    # The editor's patches go into the writer's prose, so they come from the writer's model unless told otherwise.
    writer = known.roles.get("writer") if role == "editor" and not fast else None
    choice = known.roles.get(role) or (RoleChoice(host=writer.host, model=writer.model) if writer else RoleChoice())
    host = main if not choice.host or known.host(choice.host).name == main.name else located(known.host(choice.host))
    usual, other = (host.fast or host.strong, host.strong) if fast else (host.strong, host.fast or host.strong)
    if not (model := choice.model or usual):
        raise BadInput(f"No model is chosen on {host.label}. Run `writing-agent setup`, or set WRITINGAGENT_MODEL.")
    plain = Tuning(reasoning=settings.reasoning)
    own = Part(host, model, choice if choice.reasoning is not None else replace(choice, reasoning=settings.reasoning))
    if settings.fallback_model:
        fallback = Part(main, settings.fallback_model, plain)
    else:
        fallback = Part(host, other if model == usual else usual, plain)
    return [own] if fallback.model in ("", "off", model) else [own, fallback]


def main_host(settings: Settings, home: Home) -> HostSpec:
    """Return the host that the settings name, with their address and models in place of its own."""
    if not settings.provider and not settings.base_url:
        raise BadInput("No model host is set up. Run `writing-agent setup`, or try `--demo`, which needs none.")
    known, given, general = catalog(home), home.environment, home.settings()
    spec = known.host(settings.provider or "custom")
    url = settings.base_url or spec.url
    # An address left over from another host, or found in a project that someone sent, is given neither key.
    named_together = (settings.provider, url) == (
        given.get("WRITINGAGENT_PROVIDER"),
        given.get("WRITINGAGENT_BASE_URL"),
    )
    variables = spec.variables if named_together or _same_place(url, spec.url) else ()
    usual_url = general.base_url or (known.host(general.provider).url if general.provider else "")
    general_key = (GENERAL_KEY,) if not usual_url or _same_place(url, usual_url) else ()
    if spec.name == "custom":
        twins = (host for host in known.hosts.values() if host.priced_as and _same_place(host.url, url))
        spec = replace(next(twins, spec), name=spec.name, strong=spec.strong, fast=spec.fast)
    spec = located(replace(spec, url=url), variables)
    return replace(
        spec, other_keys=(*spec.other_keys, *general_key), strong=settings.model or spec.strong,
        fast=settings.fast_model or spec.fast,
    )  # fmt: skip


def located(spec: HostSpec, variables: tuple[str, ...] | None = None) -> HostSpec:
    """Check a host's address. One with no variable of its own keeps its key under that address."""
    if spec.command:
        return spec
    if not spec.url or "{" in spec.url:
        raise BadInput(f"The host {spec.name} needs an address. Run `writing-agent setup {spec.name}`.")
    url, place = spec.url.rstrip("/").removesuffix("/chat/completions"), origin(spec.url)
    key, *others = (spec.variables if variables is None else variables) or (place,)
    return replace(spec, url=url, key=key, other_keys=tuple(others))


def key_variable(spec: HostSpec, keys: Keys) -> str:
    """Return the variable that holds the host's key, or nothing if it has none."""
    ranked = sorted(spec.variables, key=lambda variable: variable != GENERAL_KEY)
    return next((variable for variable in ranked if keys.place(variable)), "")


def whole_cast(settings: Settings, home: Home) -> dict[Role, list[Part]]:
    """Return every role's parts. Raises `BadInput`, naming the next step, unless all of them could be called."""
    cast, keys = {role: parts_for(role, settings, home) for role in ROLES}, Keys(home)
    for spec in {part.host.name: part.host for parts in cast.values() for part in parts}.values():
        usual = catalog(home).hosts[spec.name]
        if not usual.needs_key or key_variable(spec, keys):
            continue
        if usual.key not in spec.variables:
            raise BadInput(
                f"The setting base_url points {spec.label} at {origin(spec.url)}, and its key is not sent there. "
                f"Run `config base_url --reset`, or `setup {spec.name} --url {spec.url}` if you trust that address."
            )
        raise BadInput(f"{spec.label} needs a key. Run `writing-agent setup {spec.name}`, or set {usual.key}.")
    return cast


def _same_place(one: str, other: str) -> bool:
    return bool(one and other) and "{" not in one + other and origin(one) == origin(other)

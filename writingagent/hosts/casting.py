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
_FAST_ON_A_BUDGET: frozenset[Role] = _FAST | {"critic", "auditor", "verifier", "assistant"}


class Part(Struct, frozen=True):
    """`host.variables` names only the keys that may be sent to `host.url`."""

    host: HostSpec
    model: str
    tuning: Tuning


def parts_for(role: Role, settings: Settings, home: Home) -> list[Part]:
    """Return the role's own part, then its fallback if it has one."""
    known, main = catalog(home), main_host(settings, home)
    choice = known.roles.get(role, RoleChoice())
    host = main if not choice.host or known.host(choice.host).name == main.name else located(known.host(choice.host))
    fast = role in (_FAST_ON_A_BUDGET if settings.cost_mode == "budget" else _FAST)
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
    known, given = catalog(home), home.environment
    spec = known.host(settings.provider or "custom")
    url = settings.base_url or spec.url
    named, addressed = given.get("WRITINGAGENT_PROVIDER"), given.get("WRITINGAGENT_BASE_URL")
    same_host = not named or known.host(named).name == spec.name
    variables = spec.variables
    # An address left over from another host, or one in a project that someone sent, must not be given this key.
    if (
        settings.base_url
        and not (spec.url and _same_place(url, spec.url))
        and not (named and same_host and url == addressed)
    ):
        variables = ()
    if spec.name == "custom" and url:
        twins = (host for host in known.hosts.values() if host.strong and _same_place(host.url, url))
        spec = replace(next(twins, spec), name=spec.name)
    spec = located(replace(spec, url=url, key="", other_keys=()), variables)
    if same_host and (not addressed or _same_place(addressed, spec.url or addressed)):
        spec = replace(spec, other_keys=(GENERAL_KEY, *spec.other_keys))
    strong = settings.model or spec.strong
    fast = settings.fast_model or spec.fast
    return replace(spec, strong=strong, fast=fast)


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
        if not usual.key or usual.server or key_variable(spec, keys):
            continue
        if usual.key not in spec.variables:
            raise BadInput(
                f"The setting base_url points {spec.label} at {origin(spec.url)}, and its key is not sent there. "
                f"Run `config base_url --reset`, or `setup {spec.name} --url {spec.url}` if you trust that address."
            )
        raise BadInput(f"{spec.label} needs a key. Run `writing-agent setup {spec.name}`, or set {usual.key}.")
    return cast


def _same_place(one: str, other: str) -> bool:
    return "{" not in one + other and origin(one) == origin(other)

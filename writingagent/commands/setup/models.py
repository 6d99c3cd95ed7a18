"""Seeing the hosts and their models, and saying which model plays each role."""

from typing import TYPE_CHECKING, Annotated, Any, cast

from msgspec import Struct, to_builtins

from ...domain.addresses import masked
from ...domain.errors import BadInput, WritingAgentError, did_you_mean
from ...domain.events import FilesChanged, Noticed
from ...domain.views import Action, Done, Note, Result, Table, View, counted
from ..session import Session
from ..table import command
from .connection import connected, host_choices, pick_model, role_choices

if TYPE_CHECKING:
    from ...hosts.catalog import HostSpec

AnyHost = Annotated[str, "The host. Default: the one that is set up.", host_choices]
Penalty = Annotated[float | None, "From -2 to 2. Hosts that refuse it are not sent it."]


class Listed(Result, frozen=True):
    """A table whose rows are records for programs."""

    title: str
    records: tuple[Struct, ...]
    table: Table | Note
    next: tuple[Action, ...] = ()

    def data(self) -> Any:
        return to_builtins(self.records)

    def view(self) -> View:
        return View(self.title, (self.table,), self.next)


class KnownHost(Struct, frozen=True):
    name: str
    label: str
    url: str
    key: str
    strong: str
    fast: str


class Casting(Struct, frozen=True):
    role: str
    host: str
    model: str
    fallback: str
    tuning: dict[str, Any]


class Offered(Struct, frozen=True):
    """Prices are dollars per million tokens."""

    id: str
    window: int | None
    input: float | None
    output: float | None


@command("Set up")
def hosts(session: Session) -> Listed:
    """List the model hosts, with the key that each needs."""
    from ...hosts.casting import key_variable
    from ...hosts.catalog import catalog
    from ...hosts.keys import Keys

    specs, keys = catalog(session.home).hosts.values(), Keys(session.home)
    rows = tuple(
        (s.name, s.label, "found" if key_variable(s, keys) else s.key if s.needs_key else "optional") for s in specs
    )
    records = tuple(KnownHost(s.name, s.label, masked(s.url), s.key, s.strong, s.fast) for s in specs)
    return Listed("Hosts", records, Table(("Name", "Host", "Key"), rows), (Action("Choose one", "setup"),))


@command("Set up")
def models(session: Session) -> Listed:
    """Show which host and model plays each role."""
    from ...hosts.casting import ROLES, parts_for
    from ...hosts.protocol import Tuning

    records = []
    for role in ROLES:
        own, *fallback = parts_for(role, session.settings, session.home)
        given = ((name, getattr(own.tuning, name)) for name in Tuning.__struct_fields__)
        tuning = {name: value for name, value in given if value is not None and value is not False}
        records.append(Casting(role, own.host.name, own.model, fallback[0].model if fallback else "", tuning))
    rows = tuple((c.role, c.host, c.model, ", ".join(f"{k} {v}".lower() for k, v in c.tuning.items())) for c in records)
    steps = Action("Change a role", "models set"), Action("See the host's models", "models list")
    return Listed("Models", tuple(records), Table(("Role", "Host", "Model", "Tuning"), rows), steps)


@command("Set up", name="models list")
async def list_models(
    session: Session, containing: Annotated[str, "Part of a model's name."] = "", *, host: AnyHost = ""
) -> Listed:
    """List a host's models, from its own list, with their windows and prices."""
    import asyncio

    from ...hosts.catalog import catalog
    from ...hosts.prices import completed, from_listing

    spec, facts = _host(session, host), catalog(session.home).models
    listing = {
        name: entry for name, entry in (await _listing(session, spec)).items() if containing.lower() in name.lower()
    }

    def offered(name: str) -> Offered:
        info = completed(from_listing(listing[name]), spec, name, facts.get(name))
        fresh, _, output = (round(price * 1e6, 4) for price in info.prices) if info.prices else (None,) * 3
        return Offered(name, info.window, fresh, output)

    records = await asyncio.to_thread(lambda: tuple(map(offered, sorted(listing))))
    rows = tuple(
        (
            o.id,
            f"{o.window:,}" if o.window else "unknown",
            "unknown" if o.input is None else f"${o.input:g} in, ${o.output:g} out",
        )
        for o in records
    )
    table = Table(("Model", "Window", "A million tokens"), rows) if rows else Note("It lists no such model.")
    return Listed(f"Models on {spec.label}", records, table, (Action("Use one", "models set"),))


@command("Set up", "changes", "models set")
async def set_role(
    session: Session,
    role: Annotated[str, "The role.", role_choices],
    model: Annotated[str, "The model's id. Default: pick from the host's list."] = "",
    *,
    host: AnyHost = "",
    temperature: Annotated[float | None, "From 0 to 2, in place of the engine's choice."] = None,
    max_tokens: Annotated[int | None, "The longest reply, in place of the engine's choice."] = None,
    frequency_penalty: Penalty = None,
    presence_penalty: Penalty = None,
    reasoning: Annotated[bool | None, "Let this role's model think at length."] = None,
    reset: Annotated[bool, "Go back to the usual model and tuning."] = False,
) -> Done:
    """Give a role a model, a host or tuning of its own. A critic from another family is harder to please."""
    from ...hosts.casting import ROLES, parts_for
    from ...hosts.catalog import amend, catalog

    if (role := role.lower()) not in ROLES:
        raise BadInput(f"There is no role called {role}.{did_you_mean(role, ROLES)} `models` lists them.")
    tuning = {
        "temperature": temperature,
        "max_tokens": max_tokens,
        "frequency_penalty": frequency_penalty,
        "presence_penalty": presence_penalty,
        "reasoning": reasoning,
    }
    values: dict[str, Any] = {name: value for name, value in tuning.items() if value is not None}
    if not reset and (model or host or not values):
        chosen = catalog(session.home).roles.get(cast("Any", role))
        spec = _host(session, host or (chosen.host if chosen else ""))
        values |= {"host": spec.name, "model": await _listed_model(session, spec, role, model)}
    amend(session.home, "roles", role, None if reset else values)
    session.emit(FilesChanged())
    now = parts_for(cast("Any", role), session.settings, session.home)[0]
    return Done(f"The {role} is {now.model} on {now.host.label}.", (Action("See every role", "models"),))


@command("Set up", "changes", "models price")
def set_price(
    session: Session,
    model: Annotated[str, "The model's id."],
    input: Annotated[float, "Dollars per million tokens of input."],
    output: Annotated[float, "Dollars per million tokens of output."],
    *,
    cached: Annotated[float | None, "Dollars per million cached tokens. Default: as input."] = None,
) -> Done:
    """Give a model's price, in place of any list's. Its past calls of unknown cost are priced too."""
    from ...hosts.catalog import amend, catalog
    from ...hosts.protocol import ModelInfo, Usage

    home = session.home
    amend(home, "models", model, {"input": input, "output": output, "cached": cached})
    info = ModelInfo(prices=catalog(home).models[model].prices)

    def cost(prompt_tokens: int, cached_tokens: int, completion_tokens: int) -> float:
        return info.cost(Usage(prompt_tokens, cached_tokens, completion_tokens)) or 0.0

    ledgers = home.ledger, *(home.open(name).ledger for name in home.project_ids())
    priced = sum(ledger.price(model, cost) for ledger in ledgers)
    past = f" That prices {counted(priced, 'earlier call')} too." if priced else ""
    return Done(f"{model} costs ${input:g} in and ${output:g} out for a million tokens.{past}")


def _host(session: Session, name: str) -> "HostSpec":
    from ...hosts.casting import host_named

    return host_named(name, session.settings, session.home)


async def _listing(session: Session, spec: "HostSpec") -> dict[str, dict[str, Any]]:
    from ...hosts.protocol import HostFailure

    async with connected(session, spec) as host:
        try:
            return await host.listing()
        except HostFailure as failure:
            if failure.kind == "rejected":
                return {}
            raise WritingAgentError(f"{spec.label} did not list its models: {failure}. Try `doctor`.") from failure


async def _listed_model(session: Session, spec: "HostSpec", role: str, model: str) -> str:
    """Return the model, or one that the author picks. A host may serve models that it does not list."""
    listed = list(await _listing(session, spec))
    if not model and not session.author.present and not spec.strong:
        raise BadInput("Name the model. `models list` shows the host's.")
    if not model:
        return (
            await pick_model(session.author, f"should be the {role}", listed, spec.strong)
            if session.author.present
            else spec.strong
        )
    if listed and model not in listed:
        session.emit(
            Noticed(f"{spec.label} does not list {model}.{did_you_mean(model, listed)} `doctor` tries it.", "warn")
        )
    return model

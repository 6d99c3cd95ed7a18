"""What a piece will cost, and what it has cost."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from ...brain.journal import Charge
from ...brain.spending import Balance
from ...domain.views import Action, Bars, Block, Fields, Note, Result, Table, View, counted, dollars, labelled
from ..session import Session
from ..table import command

if TYPE_CHECKING:
    from ...engine.estimate import Estimate

_MOST_BARS = 24
_LATEST_CALLS = 50
_ELSEWHERE = "elsewhere"
# The finest that fits: minutes, hours, days, months.
_PERIODS = ("%Y-%m-%d %H:%M", "%Y-%m-%d %H:00", "%Y-%m-%d", "%Y-%m")


class Share(Struct, frozen=True):
    label: str
    usd: float | None
    tokens: int
    calls: int


class Spending(Result, frozen=True):
    """`estimated` counts the calls for which the host gave no figures, and `doubt` is how much more they may cost.

    `elsewhere` counts the calls of which only the totals are here: another computer's, or a lost ledger's.
    """

    title: str
    usd: float | None
    max_usd: float
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    requests: int
    failed: int
    estimated: int
    doubt: float
    by: dict[str, tuple[Share, ...]]
    calls: tuple[Charge, ...] = ()
    elsewhere: int = 0

    @property
    def facts(self) -> tuple[tuple[str, str], ...]:
        cached = self.cached_tokens / max(1, self.prompt_tokens)
        return (
            ("Spent", dollars(self.usd) + (f" of a cap of {dollars(self.max_usd)}" if self.max_usd else "")),
            ("Calls", f"{self.requests:,}" + (f", of which {self.failed:,} did not end well" if self.failed else "")),
            ("Tokens", f"{self.prompt_tokens:,} in, {self.completion_tokens:,} out"),
            ("Cache", f"{cached:.0%} of the input was read from the host's cache"),
        )

    def view(self) -> View:
        if not self.requests:
            return View(self.title, (Note("No model has been called yet."),))
        blocks: list[Block] = [Fields(self.facts)]
        if self.usd is None:
            blocks.append(Note("A price is unknown, so the bars show tokens. `models price` sets it.", "warn"))
        if self.estimated:
            more = f" They may have cost up to {dollars(self.doubt)} more." if self.doubt >= 0.0001 else ""
            blocks.append(
                Note(f"The host gave no figures for {counted(self.estimated, 'call')}, so those are estimates.{more}")
            )
        if self.elsewhere:
            absent = f"Only the totals of {counted(self.elsewhere, 'call')} are here, and the charts show them as"
            blocks.append(Note(f"{absent} “{_ELSEWHERE}”. They were made on another computer, or run/ was lost."))
        blocks += [self.bars(name) for name in self.by]
        if self.calls:
            rows = tuple(map(_row, self.calls[-_LATEST_CALLS:]))
            blocks.append(
                Table(("At", "Step", "Model", "Seconds", "Tokens", "Cost", "Error"), rows, "The latest calls")
            )
        return View(self.title, tuple(blocks), (Action("Estimate the rest", "estimate"),))

    def bars(self, name: str) -> Bars:
        def size(share: Share) -> float:
            return (share.usd or 0) if self.usd else share.tokens

        shares: Sequence[Share] = self.by[name]
        places = 4 if (self.usd or 0) < 1 else 2
        heading = "Over time" if name == "time" else f"By {name}"
        if len(shares) > _MOST_BARS:
            heading = f"{heading}: the largest {_MOST_BARS}"
            shares = sorted(shares, key=size, reverse=True)[:_MOST_BARS]
        return Bars(
            tuple(
                (s.label, size(s), f"${s.usd or 0:,.{places}f}" if self.usd else counted(s.tokens, "token"))
                for s in shares
            ),
            heading,
        )


@command("Read")
def spend(
    session: Session,
    *,
    all: Annotated[bool, "Every project, and the calls that belong to none."] = False,
    calls: Annotated[bool, "List the calls too."] = False,
) -> Spending:
    """Chart what the project has cost in its lifetime: over time, and by role, unit, model and run."""
    if all:
        projects = [project for project in map(session.home.open, session.home.project_ids()) if not project.demo]
        ledgers = {project.id: project.ledger for project in projects} | {"no project": session.home.ledger}
        charges = sorted((charge for each in ledgers.values() for charge in each.charges()), key=lambda c: c.at)
        balances = {name: ledger.balance() for name, ledger in ledgers.items()}
        lifetime = sum(balances.values(), Balance())
        title = "Spending on everything"
        cap = 0.0
        own = {"project": tuple(_share(name, balance) for name, balance in balances.items() if balance.calls)}
    else:
        project = session.project
        charges, plan = project.ledger.charges(), project.plan
        lifetime = project.ledger.balance()
        names = {"": "whole piece"} | {unit.id: f"{plan.noun} {unit.number}" for unit in project.units}
        title = labelled(f"Spending on {plan.title}", demo=project.demo)
        cap = session.settings.max_usd
        own = {"unit": _shares(charges, lambda charge: names.get(charge.unit, f"removed {plan.noun}s"))}
    runs = {run: n for n, run in enumerate(dict.fromkeys(charge.run for charge in charges), 1)}
    minutes = {charge.at[:16]: charge.at for charge in charges}
    period = next((p for p in _PERIODS if len({_local(at, p) for at in minutes.values()}) <= _MOST_BARS), _PERIODS[-1])
    by = {
        "time": _shares(charges, lambda charge: _local(charge.at, period)),
        "role": _shares(charges, lambda charge: charge.role),
        **own,
        "model": _shares(charges, lambda charge: charge.model),
        "run": _shares(
            charges, lambda charge: f"{runs[charge.run]}, {_local(charge.run.rpartition('-')[0], _PERIODS[0])}"
        ),
    }
    elsewhere = lifetime - _balance(charges)
    for name in by.keys() - {"project"} if elsewhere.calls > 0 else ():
        by[name] = (_share(_ELSEWHERE, elsewhere), *by[name])
    return Spending(
        title=title,
        usd=lifetime.total,
        max_usd=cap,
        prompt_tokens=lifetime.prompt_tokens,
        cached_tokens=lifetime.cached_tokens,
        completion_tokens=lifetime.completion_tokens,
        requests=lifetime.calls,
        failed=sum(bool(c.error) for c in charges),
        estimated=sum(c.estimated for c in charges),
        doubt=abs(round(lifetime.doubt, 8)),
        by=by,
        calls=tuple(charges) if calls else (),
        elsewhere=elsewhere.calls,
    )


@command("Read")
async def estimate(session: Session) -> "Estimate":
    """Estimate the cost and time of the rest of the run, with any reading that `sync` has to do. It spends nothing."""
    import asyncio

    from ...engine.estimate import ESTIMATED_ROLES

    if (found := await asyncio.to_thread(estimate_of, session)).usd is not None or not session.is_ready():
        return found
    router = (await session.models(session.project)).router
    try:
        for route in (router.routes(role)[0] for role in ESTIMATED_ROLES):
            await route.host.describe(route.model)
    finally:
        await router.close()
    return await asyncio.to_thread(estimate_of, session)


def estimate_of(session: Session) -> "Estimate":
    """Estimate the rest of the run, with no network. It reads the book, so call it in a thread."""
    from ...engine.estimate import ESTIMATED_ROLES, estimate
    from ...hosts.casting import parts_for
    from ...hosts.catalog import catalog
    from ...hosts.notebook import Notebook
    from ...hosts.prices import FREE, completed
    from ...hosts.protocol import ModelInfo, Role

    home = session.home
    project = session.project
    settings = session.settings
    ready = session.is_ready()

    def known(role: Role) -> tuple[str, ModelInfo]:
        if project.demo or not ready:
            return "", ModelInfo(prices=FREE if project.demo else None)
        part = parts_for(role, settings, home)[0]
        listed = Notebook(home.cache, part.host).about(part.model).info
        return part.model, completed(listed, part.host, part.model, catalog(home).models.get(part.model))

    return estimate(project, settings, {role: known(role) for role in ESTIMATED_ROLES})


def _shares(charges: Sequence[Charge], label: Callable[[Charge], str]) -> tuple[Share, ...]:
    groups: dict[str, list[Charge]] = defaultdict(list)
    for charge in charges:
        groups[label(charge)].append(charge)
    return tuple(_share(name, _balance(group)) for name, group in groups.items())


def _balance(charges: Sequence[Charge]) -> Balance:
    return sum((charge.balance for charge in charges), Balance())


def _share(label: str, balance: Balance) -> Share:
    return Share(label, balance.total, balance.prompt_tokens + balance.completion_tokens, balance.calls)


def _row(call: Charge) -> tuple[str, ...]:
    figures = f"{call.seconds:.1f}", f"{call.tokens:,}", dollars(call.usd)
    return _local(call.at, "%H:%M:%S"), call.step, call.model, *figures, call.error


def _local(at: str, form: str) -> str:
    return datetime.fromisoformat(at).astimezone().strftime(form)

"""What the commands about hosts share: reaching one, and choosing among its models."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from ...domain.errors import BadInput
from ...domain.questions import Author, Choice, Question
from ..session import Session

if TYPE_CHECKING:
    from ...hosts.catalog import HostSpec
    from ...hosts.client import Client
    from ...hosts.llama import Launched
    from ...hosts.meter import Meter

_MOST_CHOICES = 20


def host_choices(session: Session) -> list[Choice]:
    from ...hosts.catalog import catalog

    return [Choice(spec.name, spec.label) for spec in catalog(session.home).hosts.values()]


def role_choices(session: Session) -> list[Choice]:
    from ...hosts.casting import ROLES

    return [Choice(role, role) for role in ROLES]


async def load_client_code() -> None:
    """Import the client in a thread, since that is slow enough to freeze a screen."""
    import asyncio

    await asyncio.to_thread(import_module, "...hosts.checks", __package__)


def meter_for_checks(session: Session) -> "Meter":
    """A check belongs to no project, so it is billed to the user and no project's cap applies."""
    from ...hosts.meter import Meter

    settings = replace(session.settings, max_usd=0, max_run_tokens=0)
    return Meter(session.home.ledger, lambda: settings, lambda _: None)


@asynccontextmanager
async def connected(session: Session, spec: "HostSpec", key: str = "") -> "AsyncIterator[Client | Launched]":
    """Reach a host with the key given, else with its own."""
    import asyncio

    from ...hosts.routes import connect

    host = await asyncio.to_thread(connect, spec, session.home, lambda: session.settings, session.emit, key)
    try:
        yield host
    finally:
        await host.close()


async def pick_model(author: Author, purpose: str, listed: Sequence[str], default: str = "") -> str:
    """Ask for one of a host's models. A long list is narrowed by part of a name; with no list, any id will do."""
    shown = sorted(listed, key=str.lower)
    while not 0 < len(shown) <= _MOST_CHOICES:
        how = f"Type its id, or part of a name to search {len(shown)} models." if listed else "Type its id."
        if not (typed := (await author.ask(Question(f"Which model {purpose}? {how}", default=default))).text.strip()):
            raise BadInput("No model was chosen, so nothing was changed. Name one with --model.")
        if typed in listed or not listed or not author.present:
            return typed
        shown = [model for model in listed if all(word in model.lower() for word in typed.lower().split())] or list(
            listed
        )
    choices = tuple(Choice(model, model) for model in shown)
    return (
        await author.ask(Question(f"Which model {purpose}?", choices, default if default in shown else shown[0]))
    ).choice

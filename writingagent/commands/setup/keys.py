"""Storing and forgetting keys. A key is only ever typed at a masked question, so it reaches no history."""

import re
from typing import Annotated, Any

from ...domain.errors import BadInput
from ...domain.questions import Choice, Question
from ...domain.views import Action, Done, Item, Items, Note, Result, View
from ..session import Session
from ..table import command


class KeptKeys(Result, frozen=True):
    places: dict[str, str]

    def data(self) -> Any:
        return self.places

    def view(self) -> View:
        items = tuple(
            Item(
                name,
                f"in your {place}",
                actions=(Action("Forget", "keys forget", {"name": name}),) if place != "environment" else (),
            )
            for name, place in self.places.items()
        )
        return View("Keys", (Items(items) if items else Note("There are none."),), (Action("Add one", "keys set"),))


async def ask_key(session: Session, whose: str, variable: str) -> str:
    from ...hosts.keys import tidied

    if not session.author.present:
        raise BadInput(f"A key is needed, and nobody is here to paste it. Set {variable}, or run this in a terminal.")
    return tidied((await session.author.ask(Question(f"Paste your key for {whose}.", secret=True))).text, variable)


async def keep_key(session: Session, variable: str, key: str) -> str:
    """Store a key, and return a sentence that says where."""
    import asyncio

    from ...hosts.keys import Keys

    store = Keys(session.home)
    place = await asyncio.to_thread(store.store, variable, key)
    where = "your system's keyring" if place == "keyring" else f"{store.path}, which only you can read"
    return f"The key is in {where}." + (
        f" {variable} is set, and outranks it." if store.place(variable) == "environment" else ""
    )


def _stored(session: Session) -> list[Choice]:
    from ...hosts.keys import Keys

    return [Choice(variable, variable) for variable in Keys(session.home).stored()]


def _variable(session: Session, name: str) -> str:
    """No message repeats the name, since it may be a key that was pasted in the wrong place."""
    from ...hosts.casting import host_named
    from ...hosts.catalog import catalog

    if re.fullmatch(r"[A-Z][A-Z0-9_]*_(KEY|TOKEN|BEDROCK)", name.upper()):
        return name.upper()
    try:
        spec = catalog(session.home).host(name)
    except BadInput:
        raise BadInput("Name a host, or a variable such as TAVILY_API_KEY. The key itself is asked for next.") from None
    return spec.key or host_named(spec.name, session.settings, session.home).key or spec.name


@command("Set up")
def keys(session: Session) -> KeptKeys:
    """List the keys that are at hand, and where each is kept. Keys themselves are never shown."""
    from ...hosts.casting import GENERAL_KEY
    from ...hosts.catalog import catalog
    from ...hosts.keys import Keys

    store = Keys(session.home)
    names = [
        GENERAL_KEY,
        *(v for spec in catalog(session.home).hosts.values() for v in spec.variables),
        *store.stored(),
    ]
    return KeptKeys({name: place for name in names if (place := store.place(name))})


@command("Set up", "changes", "keys set")
async def set_key(session: Session, name: Annotated[str, "A host, or a variable such as TAVILY_API_KEY."]) -> Done:
    """Store a key in the system's keyring, or where there is none in a private file."""
    variable = _variable(session, name)
    kept = await keep_key(session, variable, await ask_key(session, variable, variable))
    return Done(kept, (Action("Check it", "doctor"),))


@command("Set up", "deletes", "keys forget")
def forget_key(session: Session, name: Annotated[str, "A host or a variable.", _stored]) -> Done:
    """Remove a stored key."""
    from ...hosts.keys import Keys

    store = Keys(session.home)
    if (variable := name if name in store.stored() else _variable(session, name)) not in store.stored():
        raise BadInput(f"No key is stored for {variable}. `keys` lists those that are.")
    store.forget(variable)
    still = f" {variable} is still set in your environment, and is used until you unset it."
    return Done(f"Forgot the key for {variable}.{still if store.place(variable) else ''}")

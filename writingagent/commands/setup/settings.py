"""Seeing and changing the settings, and whose they are."""

from typing import Annotated, Any

from ...brain import files
from ...brain.home import Home
from ...brain.trust import ADDRESSES
from ...domain.addresses import MASK, masked, secrets_in
from ...domain.errors import BadInput, did_you_mean
from ...domain.events import FilesChanged
from ...domain.questions import Choice
from ...domain.settings import checked, described
from ...domain.views import Action, Done, Item, Items, Result, View
from ...text.names import slug
from ..session import Session
from ..table import command


class Configuration(Result, frozen=True):
    values: dict[str, Any]

    def data(self) -> Any:
        return self.values

    def view(self) -> View:
        groups: dict[str, list[Item]] = {}
        for setting in described():
            if setting.key in self.values:
                change = Action("Change", "config", {"key": setting.key, "value": "VALUE"})
                item = Item(
                    f"{setting.key} = {shown(self.values[setting.key])}", setting.description, actions=(change,)
                )
                groups.setdefault(setting.group, []).append(item)
        return View("Settings", tuple(Items(tuple(items), group) for group, items in groups.items()))


def shown(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else masked(str(value)) or '""'


def _keys(session: Session) -> list[Choice]:
    return [Choice(setting.key, setting.key, detail=setting.description) for setting in described()]


@command("Set up", "changes")
def config(
    session: Session,
    key: Annotated[str, "The setting.", _keys] = "",
    value: Annotated[str | None, "Its new value."] = None,
    *,
    here: Annotated[bool, "Change it for the current project only."] = False,
    reset: Annotated[bool, "Go back to the default."] = False,
) -> Result:
    """Show the settings, or change one. A change reaches the open project at once."""
    known = [setting.key for setting in described()]
    if value is None and "=" in key:
        key, _, value = key.partition("=")
    if key and key not in known:
        raise BadInput(f"There is no setting called {key}.{did_you_mean(key, known)} `config` lists them.")
    if not key or (value is None and not reset):
        settings = session.settings
        values = {name: getattr(settings, name) for name in known if key in ("", name)}
        return Configuration({name: masked(now) if name in ADDRESSES else now for name, now in values.items()})
    if key in ADDRESSES and MASK in secrets_in(value or ""):
        raise BadInput(f"{MASK} stands for a password or a token that is never shown. Give the address with its own.")
    change = {key: None} if reset else checked({key: value})
    if key in ("register", "field", "persona", "emotion") and change[key]:
        from ...craft.compositor import check_names

        check_names(session.home, change)
    if not here:
        session.home.store_settings(change)
    if here or (session.has_project and key in session.project.own_settings):
        session.project.store_settings(change)
    session.overrides.pop(key, None)
    session.emit(FilesChanged())
    now = getattr(session.settings, key)
    overridden = (
        f" WRITINGAGENT_{key.upper()} is set, and it overrides your change." if not reset and now != change[key] else ""
    )
    return Done(f"{key} is now {shown(now)}{' for this project' if here else ''}.{overridden}")


@command("Set up", "changes")
def user(
    session: Session, name: Annotated[str, "The user to switch to. A new name starts an empty brain."] = ""
) -> Done:
    """Show or switch the user. Users share no projects, skills or preferences."""
    home = session.home
    if name:
        files.write(home.config / "user", slug(name))
        session.leave_project(Home(home.environment, name))
    others = sorted({path.name for path in (home.brain / "users").glob("*")} - {session.home.user})
    return Done(f"You are {session.home.user}." + (f" Also here: {', '.join(others)}." if others else ""))

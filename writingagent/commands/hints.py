"""Making what a result suggests lead to its own project, where the next command would reach another."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..domain.views import Action, Item, Note, View
from .parsing import spelled

T = TypeVar("T")

# These choose, make or need no project.
_ANYWHERE = frozenset({"use", "recover", "list", "new", "write", "import", "demo", "setup", "help"})


def aimed(value: T, project: str) -> T:
    """Return a result, a view or an action with every action and link in it naming the project, if one is given."""
    return _aimed(value, project) if project else value


def aimed_view(view: View, project: str) -> View:
    """Aim a view. If its notes name commands, one more says how to make those reach the project."""
    notes = " ".join(block.text for block in view.blocks if isinstance(block, Note))
    if advice := reminder(notes, project):
        view = replace(view, blocks=(*view.blocks, Note(advice)))
    return aimed(view, project)


def aimed_message(message: str, project: str) -> str:
    return f"{message} {reminder(message, project)}".strip()


def reminder(message: str, project: str) -> str:
    """Messages set a command in backticks."""
    return f"To reach this project, add --project {project} to a command." if project and "`" in message else ""


def _aimed(value: Any, project: str) -> Any:
    if isinstance(value, Action):
        return value if value.command in _ANYWHERE else replace(value, project=project)
    if isinstance(value, Item):
        actions = _aimed(value.actions, project)
        is_a_command = actions and value.text == spelled(value.actions[0])
        text = spelled(actions[0]) if is_a_command else value.text
        return replace(value, text=text, actions=actions, project=project)
    if isinstance(value, Struct):
        return replace(value, **{name: _aimed(field, project) for name, field in asdict(value).items()})
    if type(value) is tuple:
        return tuple(_aimed(member, project) for member in value)
    return value

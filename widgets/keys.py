"""The one table of keys. Bindings, the key bar, help, the palette and the key reference are made from it."""

from msgspec import Struct
from textual.binding import Binding, BindingType
from textual.keys import Keys, format_key

from writingagent.domain.errors import BadInput, did_you_mean


class Key(Struct, frozen=True):
    """`id` names the action, in code and in the `keys` setting. With a `label` it shows in the key bar."""

    id: str
    keys: str
    does: str
    label: str = ""


class Scope(Struct, frozen=True):
    title: str
    about: str
    keys: tuple[Key, ...]


# fmt: off
SCOPES = {
    "app": Scope("Everywhere", "Letters work wherever you are not typing.", (
        Key("command", "colon", "Type a command", "command"),
        Key("palette", "ctrl+p,space", "Find any action or command by name", "all actions"),
        Key("help", "question_mark,f1", "Help for the pane in focus", "help"),
        Key("suggested", "full_stop", "Take the step that the last message suggested"),
        Key("cancel", "x", "Cancel the work in hand at once", "cancel"),
        Key("messages", "M", "Read the messages so far"),
        Key("settings", "comma", "Change the settings"),
        Key("themes", "t", "Change the theme"),
        Key("leave_app", "q", "Quit, after asking if work is under way"),
        Key("quit", "ctrl+q", "Save and quit, from anywhere"),
    )),
    "home": Scope("Home", "Your projects, with their progress and cost.", (
        Key("new", "n", "Start a new piece", "new"),
        Key("import", "i", "Import a manuscript", "import"),
        Key("demo", "d", "Try the demo, which needs no key"),
        Key("setup", "s", "Connect a model"),
        Key("delete", "delete", "Move the project to the trash"),
        Key("resume", "escape", "Go back to the open project", "back"),
    )),
    "workspace": Scope("Workspace", "The outline, the text and the critic. Tab moves between them.", (
        Key("waiting", "w", "Answer what is waiting for you", "answer"),
        Key("run", "r", "Write, or carry on writing", "write"),
        Key("pause", "p", "Pause once the chapter in hand is saved", "pause"),
        Key("edit", "e", "Edit the text in place", "edit"),
        Key("outline", "o", "Show or hide the outline", "outline"),
        Key("revise", "i", "Give an instruction to revise the selection, or else the chapter", "revise"),
        Key("versions", "v", "Browse, compare and restore the chapter's versions", "versions"),
        Key("search", "slash,ctrl+f", "Search the prose and the canon", "search"),
        Key("export", "X", "Export the piece", "export"),
        Key("assistant", "A", "Ask the assistant about the book", "ask"),
        Key("steer", "n", "Leave a note that steers the chapters still to come"),
        Key("mode", "m", "Switch between manual and autonomous"),
        Key("editor", "E", "Edit the text in your own editor"),
        Key("previous", "left_square_bracket", "Go to the previous chapter"),
        Key("following", "right_square_bracket", "Go to the next chapter"),
        Key("live", "l", "Follow the draft that is being written"),
        Key("critic", "c", "Show or hide the critic", "critic"),
        Key("focus_mode", "z,f11", "Focus mode: hide everything but the text"),
        Key("home", "H", "Go to your projects"),
        Key("back", "escape", "Go back"),
    )),
    "document": Scope(
        "Text", "Shift and the arrows select. While you edit, Ctrl+Z undoes, Ctrl+Y redoes and saving is automatic.", (
        Key("done", "escape", "Finish editing", "done"),
        Key("keep", "ctrl+s", "Make a version now", "save a version"),
        Key("revise_selection", "ctrl+r", "Give an instruction to revise the selection", "revise selection"),
        Key("finding", "f8,f", "Go to the next underlined finding"),
        Key("praise", "P", "Keep the selection as an example of your voice"),
        Key("top", "ctrl+home,g", "Go to the start"),
        Key("bottom", "ctrl+end,G", "Go to the end"),
    )),
    "outline": Scope(
        "Outline", "Enter opens a chapter or page, and the right arrow unfolds. ✓ is in the book, ✎ drafted, "
        "▶ being written, ! waiting for you and · planned.", (
        Key("unfold", "right", "Unfold"),
        Key("fold", "left", "Fold"),
    )),
    "scorecard": Scope(
        "Critic", "Each gate passes or fails by itself. Enter goes to a finding's text.", (
        Key("mend", "f", "Revise the chapter to mend this finding", "mend"),
    )),
    "picker": Scope(
        "Your decision", "Press the key beside an answer. Tab reaches the draft and its findings meanwhile.", ()),
    "view": Scope(
        "Results", "Enter goes to the text that an entry is about. The digits run the actions at the foot.", ()),
    "list": Scope("Lists", "", (
        Key("up", "up,k", "Move up"),
        Key("down", "down,j", "Move down"),
        Key("page_up", "pageup", "Move up a page"),
        Key("page_down", "pagedown", "Move down a page"),
        Key("first", "home", "Go to the first entry"),
        Key("last", "end", "Go to the last entry"),
        Key("choose", "enter", "Choose"),
    )),
    "versions": Scope("Versions", "Each version is compared with the one it came from, or with the one you mark.", (
        Key("restore", "r", "Restore this version", "restore"),
        Key("restore_some", "h", "Restore it change by change", "by change"),
        Key("mark", "m", "Mark this version, to compare the others with it", "mark"),
        Key("whole", "w", "Show the whole text, or only the changes", "whole text"),
        Key("layout", "s", "Side by side, or inline", "layout"),
    )),
    "diff": Scope("A change to decide", "Removed words are struck out and added words are underlined.", (
        Key("take", "y", "Take this change", "take"),
        Key("leave", "n", "Leave this change out", "leave"),
        Key("apply", "enter", "Apply the changes that you took", "apply"),
        Key("take_all", "a", "Accept every change", "accept all"),
        Key("leave_all", "x", "Reject them all", "reject all"),
        Key("diff_layout", "s", "Side by side, or inline", "layout"),
    )),
    "drafts": Scope("Competing drafts", "Tab moves between the drafts. A draft's number picks it.", ()),
    "assistant": Scope(
        "Assistant", "Ask about the book, or describe a change and get advice. It asks before it runs anything.", (
        Key("retry", "f2", "Ask the last question again", "retry"),
        Key("compact", "f3", "Fold the conversation into a summary", "compact"),
        Key("reset", "f4", "Forget the conversation", "reset"),
    )),
    "settings": Scope("Settings", "Type to filter, and Enter changes a setting. A change applies at once.", (
        Key("reach", "f2", "Change settings for every project, or for this one alone", "all or this project"),
        Key("default", "f3", "Go back to the default", "default"),
    )),
    "dialog": Scope("Dialogs", "Enter goes ahead, and Tab moves between fields.", (
        Key("close", "escape", "Close", "close"),
        Key("dialog_help", "question_mark,f1", "Help"),
    )),
}
# fmt: on
KEYS = {key.id: key for scope in SCOPES.values() for key in scope.keys}
_NAMED = {key.value for key in Keys} | {name for key in KEYS.values() for name in key.keys.split(",")}
_SHOWN = {"escape": "Esc", "enter": "Enter", "pageup": "PgUp", "pagedown": "PgDn"}


def bindings(scope: str, *, priority: tuple[str, ...] = ()) -> list[BindingType]:
    return [
        Binding(key.keys, key.id, key.label, show=bool(key.label), id=key.id, priority=key.id in priority)
        for key in SCOPES[scope].keys
    ]


def shown(key: str) -> str:
    """Return a key as it is printed on a keyboard."""
    *held, name = key.split("+") if len(key) > 1 else [key]
    name = _SHOWN.get(name) or (name if name in ("delete", "space", "tab") else format_key(name))
    return "+".join([*map(str.capitalize, held), name.capitalize() if held or len(name) > 1 else name])


def types_a_character(key: str) -> bool:
    """Textual cannot tell this for a few keys, such as the slash, and would let them run actions from a field."""
    return len(printed := format_key(key)) == 1 and printed.isascii()


class Keymap:
    """The author's own keys, from the `keys` setting. `answer.ID` names a choice in a question."""

    def __init__(self, setting: str = "") -> None:
        self.own: dict[str, str] = {}
        for entry in setting.split():
            action, _, keys = entry.rstrip(",;").partition("=")
            if action not in KEYS and not action.startswith("answer."):
                raise BadInput(f"The keys setting names no action called {action}.{did_you_mean(action, KEYS)}")
            names = [name if len(name) == 1 else name.lower() for name in keys.split(",")]
            for name in names:
                if len(last := name.rpartition("+")[2]) != 1 and last not in _NAMED:
                    raise BadInput(f"The keys setting gives {action} no usable key. Write it like {action}=f5.")
            self.own[action] = ",".join(names)

    def keys(self, action: str) -> list[str]:
        return [shown(key) for key in self.own.get(action, KEYS[action].keys).split(",")]

    def key(self, action: str) -> str:
        return self.keys(action)[0]


def reference() -> str:
    """Return the key reference, as it stands in `docs/keys.md`."""
    parts = [
        "# Keys",
        'To change a key, put its action in the `keys` setting: `writing-agent config keys "run=f5 edit=i,f2"`.\n'
        "An answer to a question is `answer.` and its id, as in `answer.approve=y`.\n"
        "`python -m writingagent.widgets.keys` prints this page.",
    ]
    for scope in SCOPES.values():
        rows = [
            f"| {', '.join(f'`{k}`' for k in Keymap().keys(key.id))} | {key.does} | `{key.id}` |" for key in scope.keys
        ]
        table = "\n".join(["| Key | What it does | Action |", "|---|---|---|", *rows]) if rows else ""
        parts += [f"## {scope.title}", scope.about, table]
    return "\n\n".join(filter(None, parts))


if __name__ == "__main__":
    print(reference())

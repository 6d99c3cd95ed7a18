"""The words that only line mode knows, because a screen does their job elsewhere."""

from itertools import groupby

from ..commands import commands

WORDS = {
    "chapter N": "Start reading that chapter, a paragraph at a time.",
    "more": "The next paragraph. So does Enter alone.",
    "back": "The paragraph before.",
    "paragraph N": "Go to that paragraph.",
    "rest": "The rest of the chapter.",
    "where": "Say where you are, and read that paragraph again.",
    "this": "Edit the paragraph that you are on, or have it revised.",
    "N": "Hear that item of the last list, and what you can do with it.",
    "next": "Take the step last suggested. next 2 takes the second.",
    "again": "Repeat the last result, or the choices of a question.",
    "stop": "Stop the run at once. So does Ctrl+C. pause lets it finish the chapter first.",
    "wait": "Wait for the run to end.",
    "autonomous": "The run stops asking you.",
    "manual": "The run asks you again.",
    "quiet": "Stop or start telling you each step of the run. Questions and warnings always come.",
    "quit": "Leave. Everything is saved.",
}
ALIASES = {"section": "chapter", "n": "more", "b": "back", "p": "paragraph", "exit": "quit", "q": "quit", "?": "help"}


def guide() -> list[str]:
    groups = [
        f"{group} commands: {', '.join(entry.name for entry in members)}."
        for group, members in groupby(commands().values(), lambda entry: entry.group)
    ]
    return [
        *groups,
        "For more, type help and a command, or help and a group, as in: help read commands.",
        "Line mode also has these words, where N is a number.",
        *(f"{word}: {meaning}" for word, meaning in WORDS.items()),
    ]

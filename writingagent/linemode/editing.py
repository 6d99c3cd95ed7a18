"""Changing a text without a screen: by paragraph, or in the author's own editor."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from ..brain import files
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..domain.questions import Answer, Author, Choice, Question, confirm
from ..domain.views import Changes, View, counted
from ..text.editing import with_paragraph, with_words
from ..text.paragraphs import paragraphs
from .keyboard import Keyboard

_STEPS = (
    Choice("read", "Read it, with paragraph numbers", "r"),
    Choice("words", "Change some words", "w", asks="Which words? Type them exactly."),
    Choice("replace", "Retype a paragraph", "p", asks="Which paragraph? Give its number."),
    Choice("add", "Add a paragraph", "a", asks="After which paragraph? Give its number, or 0 for the start."),
    Choice("remove", "Remove a paragraph", "x", asks="Which paragraph? Give its number."),
    Choice("save", "Save and go on", "s"),
    Choice("leave", "Drop my changes and go back", "b"),
    # Last, so that the others keep their numbers in a pipe, where it is not offered.
    Choice("editor", "Open it in your editor", "e"),
)


class Conversation(Author, Protocol):
    """What editing needs of whoever puts the questions."""

    keyboard: Keyboard
    show: Callable[[View], None]

    @property
    def edits(self) -> Path:
        """Where text is kept while it is being edited."""
        ...

    def say(self, *lines: str) -> None: ...

    async def choose(self, question: Question) -> Answer: ...

    async def text(self, question: str) -> str: ...

    async def in_editor(self, text: str) -> str: ...


async def edited(asker: Conversation, original: str) -> str | None:
    """Return the text as the author leaves it, or None if they drop their changes."""
    # Each step is kept on disk, so that an edit cut short is taken up again.
    kept = asker.edits / f"{digest(original)}.md"
    text = files.read(kept) or original
    if text != original:
        asker.say("These changes from last time were not saved, and are back.")
        asker.show(View("", (Changes(original, text),)))
    steps = tuple(step for step in _STEPS if step.id != "editor" or asker.keyboard.live)
    while True:
        asked = f"The text has {counted(len(paragraphs(text)), 'paragraph')}. What next?"
        answer = await asker.choose(Question(asked, steps, "save"))
        if answer.choice == "leave" and text != original and not await confirm(asker, "Drop what you have typed?"):
            continue
        if answer.choice in ("save", "leave"):
            kept.unlink(missing_ok=True)
            return text if answer.choice == "save" else None
        try:
            before, text = text, await _step(asker, text, answer.choice, answer.text)
        except BadInput as error:
            asker.say(str(error))
            continue
        if answer.choice != "read":
            files.write(kept, text)
            asker.show(View("", (Changes(before, text),)))


async def _step(asker: Conversation, text: str, step: str, given: str) -> str:
    blocks = paragraphs(text)
    if step == "read":
        asker.say(*(f"Paragraph {n}. {block}" for n, block in enumerate(blocks, 1)))
        return text
    if step == "editor":
        return await asker.in_editor(text)
    if step == "words":
        with_words(text, given, given)
        return with_words(text, given, await asker.text("What should they become? Leave it empty to remove them."))
    if not given.isdecimal():
        raise BadInput(f"{given} is not a paragraph's number.")
    number = int(given)
    without = with_paragraph(text, number, "", after=step == "add")
    if step == "remove":
        return without
    if step == "replace":
        asker.say(f"Paragraph {number} reads: {blocks[number - 1]}")
    typed = await asker.text("Type the new paragraph, or nothing to leave it.")
    return with_paragraph(text, number, typed, after=step == "add") if typed else text

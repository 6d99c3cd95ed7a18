"""The dialogs that put a question: any question, a long text, and competing drafts."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from writingagent.brain import files
from writingagent.domain.fingerprints import digest
from writingagent.domain.questions import Answer, Choice, Question
from writingagent.domain.views import View

from ..widgets.answers import Answers
from ..widgets.blocks import view_rows
from ..widgets.document import Document
from ..widgets.editor import NOTE_AFTER
from ..widgets.frame import frame_of
from ..widgets.keybar import Hints
from ..widgets.layout import Row, plain
from ..widgets.markdown import prose_rows
from ..widgets.sheet import Sheet
from .dialog import Dialog


class QuestionDialog(Dialog[Answer]):
    HINTS = (("enter", "answer"),)

    def __init__(self, question: Question, title: str = "", classes: str = "") -> None:
        view = question.view
        super().__init__((view and view.title) or title, classes or ("-shown" if view and view.blocks else ""))
        self.question, self.answers = question, Answers(question)
        self.shown = Sheet(
            (Row(row.lay) for row in view_rows(view or View(""), numbered=question.kind == "outline")), id="shown"
        )

    def body(self) -> ComposeResult:
        if self.shown.rows:
            yield self.shown
        yield Static(plain(self.question.text), classes="question")
        yield self.answers

    def on_mount(self) -> None:
        self.call_later(self.answers.take_focus)

    def on_resize(self, event: events.Resize) -> None:
        """What is shown gives way to the answers, which must always be in view."""
        self.shown.styles.max_height = max(3, event.size.height - len(self.question.choices) - 12)

    async def on_key(self, event: events.Key) -> None:
        """The page keys turn what is shown and the answers' keys answer, wherever the focus is."""
        if self.shown.rows and event.key in ("pageup", "pagedown"):
            event.stop()
            await self.shown.run_action(f"page_{event.key[4:]}")
        elif self.shown.has_focus:
            self.answers.press(event)

    def on_answers_given(self, event: Answers.Given) -> None:
        if (choice := event.choice) and choice.long:
            self.app.push_screen(LongText(choice), lambda text: self._written(choice, text))
        else:
            self.finish(event.answer)

    def _written(self, choice: Choice, text: str | None) -> None:
        if text is not None and text != choice.prefill:
            self.call_later(self.finish, Answer(choice.id, text))


class LongText(Dialog[str]):
    """An answer of many lines. What is typed survives a crash, and is here again when the question is."""

    BINDINGS = (Binding("escape", "finish"),)
    HINTS = (("escape", "done"), ("ctrl+z", "undo"))

    def __init__(self, choice: Choice) -> None:
        super().__init__(choice.asks, "-large")
        self.choice = choice
        self.document = Document(choice.prefill, read_only=False)
        self._due = False

    @property
    def _scratch(self) -> Path:
        folder = frame_of(self).session.run_folder / "answers"
        return folder / f"{digest(self.choice.asks, self.choice.prefill)}.md"

    def body(self) -> ComposeResult:
        yield self.document

    def on_mount(self) -> None:
        if left := files.read(self._scratch):
            self.document.become(left)
            self.notify("This is your text as you left it. Ctrl+Z goes back to the original.")

    def on_text_area_changed(self) -> None:
        if not self._due:
            self._due = True
            self.set_timer(NOTE_AFTER, self._note)

    def on_unmount(self) -> None:
        self._note()

    def action_finish(self) -> None:
        self._scratch.unlink(missing_ok=True)
        self.finish(self.document.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "close"

    def _note(self) -> None:
        self._due = False
        if not self.outcome.done() and self.document.text != self.choice.prefill:
            with frame_of(self).reporting():
                files.write(self._scratch, self.document.text)


class DraftsDialog(Dialog[Answer]):
    """Competing drafts, in full and side by side."""

    SCOPE = "drafts"
    HINTS = (("tab", "next draft"),)

    def __init__(self, question: Question, title: str, texts: Sequence[str]) -> None:
        super().__init__(f"{title}: {question.text}", "-full")
        self.question, self.sheets = question, [Sheet(prose_rows(text)) for text in texts]
        for sheet, choice in zip(self.sheets, question.choices, strict=False):
            sheet.border_title = Content(choice.label)
            sheet.border_subtitle = Content(choice.detail)

    def body(self) -> ComposeResult:
        yield Horizontal(*self.sheets, id="drafts")
        picks = Hints()
        picks.hints = [(c.key, c.label, partial(self.finish, Answer(c.id))) for c in self.question.choices]
        yield picks

    def on_key(self, event: events.Key) -> None:
        for choice in self.question.choices:
            if event.key == choice.key:
                event.stop()
                self.finish(Answer(choice.id))

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        self.finish(Answer(self.question.choices[self.sheets.index(event.sheet)].id))

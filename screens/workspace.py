"""The workspace: its panes, and what each key does to them."""

from collections.abc import Awaitable, Callable
from functools import partial

from writingagent.brain.project import Project
from writingagent.brain.sitting import Sitting
from writingagent.domain.errors import BadInput
from writingagent.domain.questions import Answer, Question
from writingagent.domain.views import Action, Item

from ..widgets.frame import frame_of
from ..widgets.keys import bindings
from .dialog import offer
from .dispatch import Dispatcher
from .panes import Panes


class Workspace(Panes):
    BINDINGS = bindings("workspace", priority=("edit", "revise", "steer", "search", "assistant"))
    SCOPE = "workspace"

    def __init__(self, project: Project, dispatcher: Dispatcher, go_home: Callable[[], Awaitable[None]]) -> None:
        super().__init__(project, dispatcher, revise=partial(self.run_action, "revise"))
        self._go_home = go_home

    @property
    def deciding(self) -> bool:
        return self.screen.focused in (self.picker.sheet, self.picker.field)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.deciding and action in ("edit", "revise", "pause"):
            return False
        if action in ("run", "pause"):
            return any(job.command.writes for job in self.jobs) == (action == "pause")
        if action == "waiting":
            return not self.deciding if self.picker.asked else bool(self.status and self.status.reviews)
        if action in ("revise", "versions"):
            return bool(self.unit) and not self.pane.display
        return action not in ("edit", "editor") or not self.pane.display

    async def on_panes_review_found(self) -> None:
        await self.run_action("waiting")

    def action_run(self) -> None:
        self.dispatcher.start(Action("Write", "run"))

    def action_pause(self) -> None:
        self.dispatcher.start(Action("Pause", "pause"))

    def action_mode(self) -> None:
        autonomous = not frame_of(self).settings.autonomous
        self.dispatcher.start(Action("Switch", "config", {"key": "autonomous", "value": str(autonomous), "here": True}))

    async def action_steer(self) -> None:
        await self._ask_then("What should the chapters still to come do?", Action("Steer", "steer"), "note")

    async def action_revise(self) -> None:
        if unit := self.unit:
            selected = self.editor.document.selected
            revise = Action("Revise", "revise", {"chapter": unit.number, **selected})
            what = "the selected passage" if selected else self.project.name_of(unit)
            await self._ask_then(f"What should change in {what}?", revise, "instruction")

    def action_waiting(self) -> None:
        if self.picker.asked:
            self.turn_to_picker()
        else:
            frame_of(self).attempt(self._answer_review())

    def action_edit(self) -> None:
        self.edit()

    def action_editor(self) -> None:
        from writingagent.brain.editor import edit_outside

        app = frame_of(self)
        with app.reporting():
            if app.is_web:
                raise BadInput("Your own editor cannot open in a browser. Edit in place instead.")
            if self.editable() and self.editor.action_done():
                sitting = Sitting(self.project, self.editor.page)
                try:
                    with app.suspend(), app.reporting():
                        before, folder = sitting.base.rstrip("\n"), self.project.run_folder / "edits"
                        text = edit_outside(before, app.session.home.environment, folder)
                        sitting.save(text + "\n")
                        if text != before:
                            self.post_message(self.editor.Saved(self.editor.page, True))
                finally:
                    sitting.close()

    def action_versions(self) -> None:
        from .versions import Versions

        app = frame_of(self)
        with app.reporting():
            if self.unit and self.editor.action_done():
                if not (current := self.project.manuscript.current(self.unit)):
                    raise BadInput("There are no versions yet, because nothing is written here.")
                versions = Versions(self.project, self.unit, current)
                app.push_screen(versions, lambda action: action and self.dispatcher.start(action))

    async def action_search(self) -> None:
        from .search import Search

        await offer(self, Search(), self._found)

    async def action_assistant(self) -> None:
        from .assistant import Assistant

        await offer(self, Assistant(self.project, self.dispatcher))

    def action_export(self) -> None:
        self.dispatcher.start(Action("Export", "export"))

    def action_previous(self) -> None:
        self._turn(-1)

    def action_following(self) -> None:
        self._turn(1)

    def action_live(self) -> None:
        if self.drafts:
            self.go_to(max(self.drafts))
            self.editor.action_bottom()
        self.follow()

    def action_outline(self) -> None:
        self._toggle("outline")

    def action_critic(self) -> None:
        self._toggle("critic")

    def action_focus_mode(self) -> None:
        self.focus_mode = not self.focus_mode
        self.fit()

    async def action_home(self) -> None:
        await self._go_home()

    def action_back(self) -> None:
        if self.pane.display:
            self.views.pop()
            self.show_last_view()
        elif self.picker.asked and not self.deciding:
            self.picker.take_focus()
        elif not self.editor.document.has_focus:
            self.take_focus()
        elif self.focus_mode:
            self.action_focus_mode()
        elif self.views:
            self.show_last_view()

    def _turn(self, step: int) -> None:
        with frame_of(self).reporting():
            if 1 <= (number := self.unit.number + step if self.unit else 1) <= len(self.project.units):
                self.go_to(number)

    def _toggle(self, name: str) -> None:
        pane, sheet = (self.outline, self.outline) if name == "outline" else (self.side, self.scorecard)
        self.wanted[name], self.focus_mode = not pane.display, False
        self.fit()
        if self.wanted[name] and not pane.display:
            self.wanted["critic"] = name == "critic"
            self.fit()
        if pane.display:
            sheet.focus()

    async def _found(self, item: Item) -> None:
        if item.unit:
            self.go_to(item.unit, item.target)
        elif item.actions:
            self.dispatcher.start(item.actions[0])

    async def _ask_then(self, question: str, action: Action, name: str) -> None:
        """Ask for one more argument below the text, and run the action with it."""
        from .question_dialogs import QuestionDialog

        async def run(answer: Answer) -> None:
            if answer.text.strip():
                await self.dispatcher.request(Action("", action.command, {**action.arguments, name: answer.text}))

        await offer(self, QuestionDialog(Question(question), action.label, "-low"), run)

    async def _answer_review(self) -> None:
        """Put what an earlier run left waiting, here first. An answer to an escalation resumes the run."""
        if self.status and self.status.reviews:
            here = self.unit.number if self.unit else 0
            review = min(self.status.reviews, key=lambda review: review.unit != here)
            result = await self.dispatcher.request(Action("Answer", "review", {"number": review.number}))
            if result and review.kind != "diff" and review.id not in [r.id for r in self.project.reviews.waiting()]:
                await self.run_action("run")

"""What the workspace's keys do."""

from typing import TYPE_CHECKING, cast

from textual.containers import Vertical

from writingagent.brain.sitting import Page, Sitting
from writingagent.domain.errors import BadInput
from writingagent.domain.questions import Question
from writingagent.domain.views import Action, Item

from ..widgets.keys import bindings
from ..widgets.messages import cockpit

if TYPE_CHECKING:
    from .workspace import Workspace


class Actions(Vertical):
    """The keys are apart from the panes that they act on only so that each file has one job."""

    BINDINGS = bindings("workspace")
    SCOPE = "workspace"

    @property
    def ws(self) -> "Workspace":
        return cast("Workspace", self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        ws = self.ws
        if action in ("run", "pause"):
            return any(job.writes for job in ws.jobs) == (action == "pause")
        if action == "waiting":
            return not ws.picker.has_focus_within if ws.picker.asked else bool(ws.status and ws.status.reviews)
        if action in ("revise", "versions"):
            return bool(ws.unit) and not ws.pane.display
        return action not in ("edit", "editor") or not ws.pane.display

    def action_run(self) -> None:
        self.ws.following, self.ws.views = True, []
        self.ws.show_last_view()
        cockpit(self).request(Action("Write", "run"))

    def action_pause(self) -> None:
        cockpit(self).request(Action("Pause", "pause"))

    def action_mode(self) -> None:
        app = cockpit(self)
        autonomous = not app.settings.autonomous
        app.request(Action("Switch", "config", {"key": "autonomous", "value": str(autonomous), "here": True}))

    def action_steer(self) -> None:
        self._ask_then("Steer", "What should the chapters still to come do?", Action("Steer", "steer"), "note")

    def action_revise(self) -> None:
        if unit := self.ws.unit:
            passage = self.ws.editor.document.selected_text.strip()
            revise = Action("Revise", "revise", {"chapter": unit.number, "passage": passage})
            what = "the selected passage" if passage else f"{self.ws.project.plan.noun} {unit.number}"
            self._ask_then("Revise", f"What should change in {what}?", revise, "instruction")

    def action_waiting(self) -> None:
        if self.ws.picker.asked:
            self.ws.turn_to_picker()
        else:
            cockpit(self).attempt(self._answer_review())

    def action_edit(self) -> None:
        with cockpit(self).reporting():
            if self._editable() and not self.ws.editor.sitting:
                self.ws.following = False
                self.ws.editor.begin()

    def action_editor(self) -> None:
        from writingagent.brain.editor import edit_outside

        app, ws = cockpit(self), self.ws
        with app.reporting():
            if app.is_web:
                raise BadInput("Your own editor cannot open in a browser. Edit in place instead.")
            if self._editable() and ws.editor.action_done():
                sitting = Sitting(ws.project, ws.editor.page)
                try:
                    with app.suspend(), app.reporting():
                        before, folder = sitting.base.rstrip("\n"), ws.project.run_folder / "edits"
                        text = edit_outside(before, app.session.home.environment, folder)
                        sitting.save(text + "\n")
                        if text != before:
                            ws.post_message(ws.editor.Saved(ws.editor.page, True))
                finally:
                    sitting.close()

    def action_versions(self) -> None:
        from .versions import Versions

        app, ws = cockpit(self), self.ws
        with app.reporting():
            if ws.unit and ws.editor.action_done():
                if not (current := ws.project.manuscript.current(ws.unit)):
                    raise BadInput("There are no versions yet, because nothing is written here.")
                app.push_screen(Versions(ws.project, ws.unit, current), lambda action: action and app.request(action))

    def action_search(self) -> None:
        from .search import Search

        self.app.push_screen(Search(), self._found)

    def action_assistant(self) -> None:
        from .assistant import Assistant

        self.app.push_screen(Assistant(self.ws.project))

    def action_export(self) -> None:
        cockpit(self).request(Action("Export", "export"))

    def action_previous(self) -> None:
        self._turn(-1)

    def action_following(self) -> None:
        self._turn(1)

    def action_live(self) -> None:
        ws = self.ws
        if ws.drafts:
            ws.go_to(max(ws.drafts))
            ws.editor.action_bottom()
        ws.following = True

    def action_outline(self) -> None:
        self._toggle("outline")

    def action_critic(self) -> None:
        self._toggle("critic")

    def action_focus_mode(self) -> None:
        self.ws.focus_mode = not self.ws.focus_mode
        self.ws.arrange()

    async def action_home(self) -> None:
        await cockpit(self).go_home()

    def action_back(self) -> None:
        ws = self.ws
        if ws.pane.display:
            ws.views.pop()
            ws.show_last_view()
        elif ws.picker.asked and not ws.picker.has_focus_within:
            ws.picker.take_focus()
        elif not ws.editor.document.has_focus:
            ws.take_focus()
        elif ws.focus_mode:
            self.action_focus_mode()
        elif ws.views:
            ws.show_last_view()

    def _editable(self) -> bool:
        if self.ws.editor.streaming:
            raise BadInput("This draft is still being written. You can edit it as soon as it is whole.")
        return self.ws.editor.page != Page()

    def _turn(self, step: int) -> None:
        ws = self.ws
        with cockpit(self).reporting():
            if 1 <= (number := ws.unit.number + step if ws.unit else 1) <= len(ws.project.units):
                ws.go_to(number)

    def _toggle(self, name: str) -> None:
        ws = self.ws
        pane, sheet = (ws.outline, ws.outline) if name == "outline" else (ws.side, ws.scorecard)
        ws.wanted[name], ws.focus_mode = not pane.display, False
        ws.arrange()
        if ws.wanted[name] and not pane.display:
            ws.wanted["critic"] = name == "critic"
            ws.arrange()
        if pane.display:
            sheet.focus()

    def _found(self, item: Item | None) -> None:
        with cockpit(self).reporting():
            if item and item.unit:
                self.ws.go_to(item.unit, item.quote)
            elif item and item.actions:
                cockpit(self).request(item.actions[0])

    def _ask_then(self, title: str, question: str, action: Action, name: str) -> None:
        from .asking import QuestionDialog

        async def ask() -> None:
            answer = await app.converse(QuestionDialog(Question(question), title, "-low"))
            if answer and answer.text.strip():
                await app.dispatcher.request(Action(title, action.command, {**action.arguments, name: answer.text}))

        app = cockpit(self)
        app.attempt(ask())

    async def _answer_review(self) -> None:
        """Put what an earlier run left waiting, here first. An answer to an escalation resumes the run."""
        ws, dispatcher = self.ws, cockpit(self).dispatcher
        if ws.status and ws.status.reviews:
            here = ws.unit.number if ws.unit else 0
            review = min(ws.status.reviews, key=lambda review: review.unit != here)
            result = await dispatcher.request(Action("Answer", "review", {"chapter": review.unit}))
            if result and review.kind != "diff" and review.id not in [r.id for r in ws.project.reviews.waiting()]:
                await ws.run_action("run")

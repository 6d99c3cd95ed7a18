"""One project at work: the outline, the text or a result, and the critic, kept in step with the files and the run."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message

from writingagent.brain.destinations import GONE, destination
from writingagent.brain.project import Project
from writingagent.brain.sitting import Page
from writingagent.commands import commands
from writingagent.domain.anchors import Anchor
from writingagent.domain.book import Unit
from writingagent.domain.errors import BadInput
from writingagent.domain.events import DraftGrew, DraftScored, Event, MoneySpent, StageBegan
from writingagent.domain.questions import Answer, Question
from writingagent.domain.views import Action, View
from writingagent.text.harmless import harmless

from ..widgets.editor import Editor
from ..widgets.frame import frame_of
from ..widgets.masthead import Masthead
from ..widgets.outline import Outline
from ..widgets.picker import Picker
from ..widgets.places import Places
from ..widgets.scorecard import Scorecard, verdict
from ..widgets.sheet import Sheet
from ..widgets.view import ViewPane
from .dispatch import Dispatcher
from .jobs import Job, offstage
from .status import facts_of, invitation, read_estimate, read_status, stage_of

if TYPE_CHECKING:
    from writingagent.commands.read.status import Status
    from writingagent.engine.estimate import Estimate

_ROOM_FOR_ONE, _ROOM_FOR_BOTH = 100, 124
_KEEP_PLACE_EVERY = 5


class Panes(Vertical):
    class ReviewFound(Message, bubble=False):
        """The project has opened at a unit that waits for the author's answer."""

    def __init__(self, project: Project, dispatcher: Dispatcher, revise: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self.dispatcher = dispatcher
        self.project, self.places = project, Places(project)
        self.masthead = Masthead()
        self.outline = Outline(project)
        self.editor = Editor(project, self.places, revise)
        self.pane = ViewPane()
        self.scorecard = Scorecard()
        self.picker = Picker(self._to_draft)
        self.side = Vertical(self.scorecard, self.picker, id="side")
        self.unit: Unit | None = None
        self.status: Status | None = None
        self.estimate: Estimate | None = None
        self.views: list[tuple[View, Action | None]] = []
        self.wanted: dict[str, bool] = {}
        self.focus_mode, self.following = False, bool(self.jobs)
        self._followed: Page | None = None
        self._scored = 0
        self._watching: asyncio.Future[None] | None = None
        self._stale = self.reading = False

    @property
    def jobs(self) -> list[Job]:
        return [job for job in self.dispatcher.working if job.session.project_id == self.project.id]

    @property
    def drafts(self) -> dict[int, str]:
        """The first of each unit's drafts that are growing now."""
        return {unit: texts[min(texts)] for job in self.jobs for unit, texts in job.drafts.items()}

    def compose(self) -> ComposeResult:
        self.pane.display = False
        self.fit()
        yield self.masthead
        yield Horizontal(self.outline, self.editor, self.pane, self.side, id="panes")

    def on_mount(self) -> None:
        with frame_of(self).reporting():
            ids = [unit.id for unit in self.project.units]
            self.open(Page(self.places.last if self.places.last in ids else ids[0]) if ids else Page(path="plan.md"))
        self.take_focus()
        self.call_after_refresh(self._settle_in)
        self.set_interval(_KEEP_PLACE_EVERY, self._store_place)

    def on_unmount(self) -> None:
        if self._watching:
            self._watching.cancel()

    def on_resize(self, event: events.Resize) -> None:
        self.fit()

    def fit(self) -> None:
        """Side panes fold away where there is no room, unless the author asked for one."""
        width, asking = self.app.size.width, bool(self.picker.asked)
        critic = asking or (
            self.wanted.get("critic", width >= _ROOM_FOR_BOTH) and not self.focus_mode and not self.pane.display
        )
        outline = self.wanted.get("outline", width >= _ROOM_FOR_ONE) and not self.focus_mode
        self.side.display = critic
        self.outline.display = outline and (width >= _ROOM_FOR_BOTH or not critic)
        self.masthead.display = not self.focus_mode
        self.set_class(width < _ROOM_FOR_ONE, "-narrow")
        self.screen.set_class(self.focus_mode, "-focus")
        focused = self.screen.focused
        if (
            self.is_mounted
            and self.display
            and not (focused and all(node.display for node in focused.ancestors_with_self[:-1]))
        ):
            self.take_focus()

    def take_focus(self) -> None:
        self.screen.set_focus(self.pane.sheet if self.pane.display else self.editor.document)

    def open(self, page: Page) -> None:
        unit = self.project.unit(page.unit) if page.unit else None
        if page != self.editor.page and not self.editor.open(page, self.drafts.get(unit.number) if unit else None):
            return
        self.unit = unit
        self._show_text()
        self._describe()
        self.outline.point_at(page)
        self.show_progress()

    def go_to(self, number: int, anchor: Anchor | None = None) -> None:
        """Open a unit, or the one that the anchor's words have moved to, and select them."""
        self.following = False
        found = destination(self.project, number, anchor) if anchor else None
        page = Page((found.unit if found else self.project.unit(number)).id)
        self.open(page)
        self.take_focus()
        if not (found and anchor and anchor.quote) or self.editor.page != page:
            return
        self.editor.reload()
        if span := found.within(self.editor.document.text):
            self.editor.document.go_to(span)
        else:
            frame_of(self).tell(found.problem or GONE, "warn")

    def follow(self) -> None:
        """Turn to the next draft that starts."""
        self.following, self._followed = True, None

    def show_view(self, view: View, source: Action | None) -> None:
        """A view opened from another goes on top of it, so that Escape leads back."""
        kept = self.views if self.pane.display else []
        self.views = [*(entry for entry in kept if entry[1] not in (None, source)), (view, source)]
        self.show_last_view()

    def show_last_view(self) -> None:
        if not self.views:
            return self._show_text()
        view = self.views[-1][0]
        if view is not self.pane.view:
            self.pane.show(view)
        self.pane.border_title = Content(harmless(view.title))
        self.pane.display, self.editor.display = True, False
        self.fit()
        self.take_focus()

    async def escalate(self, question: Question) -> Answer:
        unit = self.project.unit(question.unit)
        critique = self.project.history(unit)[question.versions[0]].critique
        answer = self.picker.ask(question, critique.blocking if critique else ())
        try:
            self.turn_to_picker()
            return await answer
        finally:
            self.picker.withdraw()
            if self.is_attached and self.app.is_running:
                self.follow()
                self.fit()
                self.reload()

    def turn_to_picker(self) -> None:
        if question := self.picker.asked:
            self.open(Page(self.project.unit(question.unit).id))
            self.editor.streaming = False
            self.editor.reload()
            self._describe()
            self.scorecard.action_first()
            if self.scorecard.value and (span := self.editor.span_of(self.scorecard.value.target)):
                self.editor.document.go_to(span, select=False)
            self.screen.set_focus(self.picker.sheet)

    def happened(self, events: list[Event]) -> None:
        from writingagent.engine.estimate import Estimated

        for event in events:
            if isinstance(event, DraftScored):
                self._scored = event.unit
            elif isinstance(event, Estimated):
                self.estimate = event.estimate
        # Behind a dialog a draft waits, since each of its words would redraw the whole screen.
        if self.screen.is_active and (grown := [event.unit for event in events if isinstance(event, DraftGrew)]):
            self._stream(max(grown))
        if any(not isinstance(event, DraftGrew | StageBegan) for event in events):
            self.reload(text=any(not isinstance(event, DraftGrew | StageBegan | MoneySpent) for event in events))
        self.show_progress()

    def reload(self, *, text: bool = True, views: bool = False) -> None:
        """Show the files as they now are: the open page at once, and the rest from a thread."""
        app = frame_of(self)
        if text:
            with app.reporting():
                self._reload_page()
        self._stale = True
        if not self.reading:
            self.reading = True
            app.attempt(self._read_status())
        if views and self.views and self.views[-1][1]:
            app.attempt(self._renew_view(), "view")

    def show_progress(self) -> None:
        app, status, jobs = frame_of(self), self.status, self.jobs
        with app.reporting():
            plan = self.project.plan
            waiting = bool(self.dispatcher.questions.waiting or (status and status.reviews and not jobs))
            stage, tone = stage_of(jobs, status.phase if status else "", waiting)
            if any(job.command.writes for job in jobs):
                mode = "autonomous" if app.settings.autonomous else "manual"
                stage += f" · {'pausing' if self.project.state.pause else mode}"
            facts = facts_of(status, self.unit, self.estimate) if status else []
            self.masthead.show(plan.title, self.project.demo, facts, plan.goal, stage, tone)
        if self.outline.active != (active := {unit for job in jobs for unit in job.stages}):
            self.outline.active = active
            self.outline.redraw()

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        if event.sheet is not self.outline or not (entry := event.value):
            return
        if isinstance(entry.target, Page):
            with frame_of(self).reporting():
                self.following = False
                self.open(entry.target)
                self._fold_outline()
                self.take_focus()
        elif entry.target:
            self._fold_outline()
            self.dispatcher.start(entry.target)
        else:
            self.outline.toggle(entry.fold)

    def on_descendant_focus(self) -> None:
        if self.screen.focused not in (None, self.editor.document):
            self.editor.action_done()

    def on_editor_saved(self, event: Editor.Saved) -> None:
        asked = self.picker.asked
        if event.finished and asked and event.page.unit == self.project.unit(asked.unit).id:
            with frame_of(self).reporting():
                # The engine trims the answer, and must find the same text already saved.
                text = event.page.read(self.project)
                self.picker.answer(Answer("edit", event.page.save(self.project, text.strip(), text)))
        self.reload()

    def edit(self) -> None:
        with frame_of(self).reporting():
            if self.editable() and not self.editor.sitting:
                self.following = False
                self.editor.begin()

    def editable(self) -> bool:
        if self.editor.streaming:
            raise BadInput("This draft is still being written. You can edit it as soon as it is whole.")
        return self.editor.page != Page()

    def _to_draft(self, edit: bool) -> None:
        self.turn_to_picker()
        self.take_focus()
        if edit:
            self.edit()
        else:
            frame_of(self).tell(f"{frame_of(self).keymap.key('back')} goes back to the decision.")

    def _settle_in(self) -> None:
        """Everything that the first sight of the text need not wait for."""
        self.reload(text=False)
        self._watching = frame_of(self).attempt(self._watch())

    async def _watch(self) -> None:
        session = frame_of(self).session.branch()

        async def watch() -> None:
            from writingagent.engine.watcher import watch

            await watch(self.project, self.dispatcher.mailbox.emit)

        watching = asyncio.ensure_future(offstage(watch()))
        try:
            self.estimate = await asyncio.to_thread(read_estimate, session)
            self.show_progress()
        finally:
            await watching

    async def _read_status(self) -> None:
        try:
            while self._stale and self.is_attached:
                self._stale, first = False, not self.status
                found = await asyncio.to_thread(read_status, self.project)
                if not self.is_attached:
                    return
                self.status = found.status
                self.outline.units, self.outline.cards = found.status.units, found.cards
                if first:
                    self.outline.point_at(self.editor.page)
                else:
                    self.outline.rebuild()
                self.show_progress()
                self.refresh_bindings()
                if first and self.unit and not self.jobs and self.status.units[self.unit.number - 1].state == "review":
                    self.post_message(self.ReviewFound())
        finally:
            self.reading = False

    async def _renew_view(self) -> None:
        if source := (entry := self.views[-1])[1]:
            try:
                result = await offstage(commands()[source.command].invoke(frame_of(self).session, source.arguments))
            except BadInput:
                # What it showed has just been removed.
                self.views = [other for other in self.views if other is not entry]
                return self.show_last_view() if self.pane.display else None
            if self.views and self.views[-1] is entry:
                self.views[-1] = replace(view := result.view(), title=view.title or entry[0].title), source
                self.pane.show(self.views[-1][0], keep=True)

    def _reload_page(self) -> None:
        page, units = self.editor.page, self.project.units
        self.unit = next((unit for unit in units if unit.id == page.unit), None)
        if page == Page() or (page.unit and not self.unit):
            return self.open(Page(units[0].id) if units else Page(path="plan.md"))
        self.editor.streaming = bool(self.unit and self.unit.number in self.drafts and not self.editor.sitting)
        self.editor.reload()
        self._describe()
        if asked := self.picker.asked:
            if not self.project.reviews.waiting(self.project.unit(asked.unit).id):
                self.picker.answer(Answer("answered elsewhere"))
            elif frame_of(self).settings.autonomous and any(job.command.writes for job in self.jobs):
                self.picker.answer(Answer("autonomous"))

    def _stream(self, newest: int) -> None:
        """Show the open unit's draft as it grows. Turn to a new one only for a reader who is keeping up."""
        drafts, editor = self.drafts, self.editor
        busy = editor.sitting or self.picker.asked or editor.streaming or self.pane.display
        behind = editor.page == self._followed and not editor.document.at_end
        if self.following and not (busy or behind):
            self.open(Page(self.project.unit(newest).id))
            self._followed = editor.page
            editor.action_bottom()
        if self.unit and self.unit.number in drafts:
            editor.stream(drafts[self.unit.number])

    def _describe(self) -> None:
        """Title the text, and put the critic's word beside it and on it."""
        project = self.project
        unit = self.unit
        editor = self.editor
        asked = self.picker.asked
        editor.border_title = Content(harmless(f"{unit.number}. {unit.title}" if unit else editor.page.path))
        editor.document.placeholder = Content(invitation(unit, frame_of(self).keymap))
        version = project.manuscript.current(unit) if unit else None
        critique = version.critique if version else None
        editor.annotate(critique.findings if critique else (), verdict(critique)[0])
        if asked or (not critique and self._scored and self.jobs):
            unit = project.unit(asked.unit if asked else self._scored)
            judged = [version for version in project.history(unit).versions if version.critique]
            version = project.history(unit)[asked.versions[0]] if asked else judged[-1] if judged else None
        history = project.history(unit).versions if unit else ()
        self.scorecard.judge(unit.number if unit else 0, version, history, self.picker.reason)

    def _show_text(self) -> None:
        if self.pane.display:
            self.pane.display, self.editor.display = False, True
        self.fit()

    def _fold_outline(self) -> None:
        if self.app.size.width < _ROOM_FOR_ONE:
            self.wanted.pop("outline", None)
            self.fit()

    def _store_place(self) -> None:
        self.editor.keep_place()
        self.places.store()

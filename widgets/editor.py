"""The pane that holds the text: which page is open, where the author was in it, and saving what they type."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from writingagent.brain.destinations import span_in
from writingagent.brain.project import Project
from writingagent.brain.sitting import Page, Sitting, recover
from writingagent.domain.anchors import Anchor, Mark, Span
from writingagent.domain.critique import Finding
from writingagent.domain.views import Action
from writingagent.text.counting import count_words

from .document import BLOCKING, Document
from .frame import frame_of
from .keys import bindings
from .layout import plain
from .messages import Requested
from .places import Places

NOTE_AFTER = 0.3
MARK_AFTER = 0.6
SAVE_AFTER = 10.0


class Editor(Vertical):
    BINDINGS = bindings("document", priority=("revise_selection",))
    SCOPE = "document"

    @dataclass
    class Saved(Message):
        """The author's typing became a version. `finished` says that they also left the editor."""

        page: Page
        finished: bool

    def __init__(self, project: Project, places: Places, revise: Callable[[], Awaitable[None]]) -> None:
        """`revise` asks for an instruction. It is no message, since its field must open before the next key is read."""
        super().__init__()
        self._revise = revise
        self.project, self.places, self.page = project, places, Page()
        self.document, self._note = Document(), Static(id="note")
        self._note.display = False
        self.sitting: Sitting | None = None
        self.streaming = self._unsaved = self._touched = False
        self._findings: tuple[Finding, ...] = ()
        self._typed = self._verdict = self._metrics = self._said = ""
        self._due: dict[str, Timer] = {}
        # One thread, so that notes reach the disk in order and a slow disk never delays a key.
        self._scribe = ThreadPoolExecutor(1)

    def compose(self) -> ComposeResult:
        yield self.document
        yield self._note

    def open(self, page: Page, draft: str | None = None) -> bool:
        """Show a page, or a draft of it that is still growing. Refuses if what was typed cannot be saved."""
        if not self.action_done():
            return False
        self.keep_place()
        text = page.read(self.project) if draft is None else draft
        self.page = page
        self.streaming = draft is not None
        self._findings = ()
        self.document.open(text, *self.places.of(page))
        self._say("", "")
        return True

    def reload(self) -> None:
        """Take in what the files say now. Typing that is not yet saved is merged with it."""
        if self.sitting:
            if self.page.read(self.project) != self.sitting.base:
                self.save()
        elif not self.streaming:
            self.document.become(self.page.read(self.project))

    def stream(self, draft: str) -> None:
        if not self.sitting:
            calm = frame_of(self).settings.reduced_motion
            self.streaming = True
            self.document.become(
                draft.rpartition("\n\n")[0] if calm else draft, follow=self.document.at_end and not calm
            )
            self._caption()

    def annotate(self, findings: tuple[Finding, ...], verdict: str) -> None:
        self._findings, self._verdict = findings, verdict
        self._mark()

    def span_of(self, anchor: Anchor) -> Span | None:
        """Return where the anchor's own copy of its words is in the open unit, with whatever has been typed."""
        if not (anchor.quote and self.page.unit) or self._is_gone():
            return None
        return span_in(self.project, self.project.unit(self.page.unit), anchor, self.document.text)

    def begin(self) -> None:
        self.sitting, self._touched = Sitting(self.project, self.page), False
        self.document.become(self.sitting.base)
        self._typed = self.document.text
        self._switch()
        self.screen.set_focus(self.document)

    def save(self) -> bool:
        """Make a version of what was typed, and return whether it is safe."""
        if not (sitting := self.sitting):
            return True
        self._notice_typing()
        with frame_of(self).reporting():
            text = self.document.text
            if self._unsaved:
                stands = self._scribe.submit(sitting.save, text).result()
                self.post_message(self.Saved(self.page, False))
            else:
                stands = sitting.base = self.page.read(self.project)
            if stands.strip("\n") != text.strip("\n"):
                self.document.become(stands)
            self._typed, self._unsaved = self.document.text, False
            self._caption()
            return True
        return False

    def action_done(self) -> bool:
        if not (sitting := self.sitting):
            return True
        # A unit that has left the outline can never be saved, so its words go to a page of their own.
        homeless = not self.save()
        if homeless and not (self._set_aside(sitting) and self._is_gone()):
            return False
        sitting.close()
        self.sitting, self._unsaved = None, False
        for page in recover(self.project) if homeless else ():
            frame_of(self).tell(f"What you typed is kept in {self.project.folder / page.path}.", "warn")
        self._switch()
        if self._touched:
            self.post_message(self.Saved(self.page, True))
        return True

    def action_keep(self) -> None:
        self.save()

    def action_finding(self) -> None:
        self.document.next_underline()

    def action_praise(self) -> None:
        arguments = {"chapter": self.project.unit(self.page.unit).number, "passage": self.document.selected_text}
        self.post_message(Requested(Action("Praise", "praise", arguments)))

    def action_top(self) -> None:
        self.document.move_cursor((0, 0))

    def action_bottom(self) -> None:
        self.document.move_cursor(self.document.document.end)

    async def action_revise_selection(self) -> None:
        if self.action_done():
            await self._revise()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "praise":
            return bool(self.page.unit and self.document.selected_text)
        return bool(self.sitting) or action not in ("done", "keep", "revise_selection")

    def keep_place(self) -> None:
        if self.page != Page():
            self.places.keep(self.page, self.document.cursor_location, self.document.top)

    def on_resize(self) -> None:
        self.set_measure()

    def set_measure(self) -> None:
        margin = max(1, (self.size.width - frame_of(self).settings.measure) // 2)
        self.document.set_margins(int(self.size.height > 24), margin, margin - 1)

    def on_unmount(self) -> None:
        """However the app ends, the last keys reach the scratch file."""
        if self.sitting:
            self._notice_typing()
            if self._unsaved:
                self._set_aside(self.sitting)
            self.sitting.close()
        self.keep_place()
        self.places.store()
        self._scribe.shutdown()

    def on_text_area_changed(self) -> None:
        if self.sitting and self._notice_typing():
            if "note" not in self._due:
                self._due["note"] = self.set_timer(NOTE_AFTER, self._note_typing)
            for name, delay, work in (("save", SAVE_AFTER, self.save), ("mark", MARK_AFTER, self._mark)):
                if timer := self._due.get(name):
                    timer.stop()
                self._due[name] = self.set_timer(delay, work)

    def on_text_area_selection_changed(self) -> None:
        self.keep_place()
        self._explain()

    def on_descendant_focus(self) -> None:
        self._explain()

    def on_descendant_blur(self) -> None:
        self._explain()

    def _notice_typing(self) -> bool:
        if changed := (text := self.document.text) != self._typed:
            self._typed, self._unsaved, self._touched = text, True, True
        return changed

    def _note_typing(self) -> None:
        del self._due["note"]
        if self.sitting and self._unsaved:
            noted = asyncio.wrap_future(self._scribe.submit(self.sitting.note, self._typed))
            frame_of(self).attempt(noted)

    def _is_gone(self) -> bool:
        return bool(self.page.unit) and all(unit.id != self.page.unit for unit in self.project.units)

    def _set_aside(self, sitting: Sitting) -> bool:
        with frame_of(self).reporting():
            self._scribe.submit(sitting.note, self._typed).result()
            return True
        return False

    def _switch(self) -> None:
        self.document.read_only = not self.sitting
        self.set_class(bool(self.sitting), "-editing")
        self._mark()
        self.refresh_bindings()

    def _caption(self) -> None:
        words = f"{count_words(self.document.text):,} words"
        state = "editing" if self.sitting else "being written" if self.streaming else self._verdict
        self.border_subtitle = Content(" · ".join(filter(None, (state, words))))

    def _mark(self) -> None:
        self._caption()
        text, app = self.document.text, frame_of(self)
        spans = [
            Mark(*span, BLOCKING if f.blocking else "nit", f"{f.gate.capitalize()}: {f.problem} {f.fix}")
            for f in self._findings
            if not self.streaming and (span := self.span_of(f.anchor))
        ]
        if self.sitting and self.page.unit and app.settings.craft_marks:
            app.attempt(self._mark_craft(text, spans), "marks")
        else:
            self._metrics = ""
            self.document.underline(spans)
            self._explain()

    async def _mark_craft(self, text: str, spans: list[Mark]) -> None:
        app = frame_of(self)

        def find() -> tuple[list[Mark], str]:
            from writingagent.craft.lint import survey
            from writingagent.craft.registers import register_for

            plan, home = self.project.plan, app.session.home
            report = survey(text, register_for(plan, app.settings, home), plan.language or "en", home)
            return list(report.marks), report.summary

        found, self._metrics = await asyncio.to_thread(find)
        if self.sitting and text == self.document.text:
            self.document.underline(spans + found)
            self._explain()

    def _explain(self) -> None:
        """Say what the cursor is on: a finding, a craft mark or a citation."""
        row, column = self.document.cursor_location
        line, under = self.document.document[row], self.document.note
        if not self.document.has_focus:
            self._say("", "")
        elif "[@" in line[: column + 2] and line.rfind("[@", 0, column + 2) > line.rfind("]", 0, column):
            frame_of(self).attempt(self._quote_source(line, column), "source")
        elif under:
            self._say(under.note, "bad" if under.rule == BLOCKING else "warn")
        else:
            self._say(self._metrics if self.sitting else "", "muted")

    async def _quote_source(self, line: str, column: int) -> None:
        def find() -> str:
            from writingagent.research.citations import source_words

            return source_words(self.project, line, column)

        where = self.document.cursor_location
        if (words := await asyncio.to_thread(find)) and where == self.document.cursor_location:
            self._say(words, "accent")

    def _say(self, words: str, style: str) -> None:
        if words != self._said:
            self._said, self._note.display = words, bool(words)
            self._note.update(plain(words, style))

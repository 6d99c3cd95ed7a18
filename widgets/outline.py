"""The outline tree: each unit with its state and words, and the project's other pages beneath."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from writingagent.brain import files
from writingagent.brain.project import Project
from writingagent.brain.sitting import Page
from writingagent.domain.views import Action
from writingagent.engine.status import UnitStatus

from .keys import bindings
from .layout import BLANK, Row, fitted, plain, spread
from .sheet import Sheet

if TYPE_CHECKING:
    from writingagent.engine.draft.cards.tree import Card

_STATES = {"committed": ("✓", "good"), "drafted": ("✎", "accent"), "review": ("!", "warn"), "planned": ("·", "muted")}
_CARD_STATES = {"done": "good", "ready": "accent", "needs update": "warn"}
_PAGES = {"Plan": "plan.md", "Blueprints": "outline.md", "Your instructions": "instructions.md"}
_FOLDERS = {"Canon": "canon", "Sources": "sources", "Reports": "reports", "Front and back matter": "matter"}
ACTIONS = {
    "canon": {
        "Browse": "canon", "Who is where": "canon map", "Threads": "threads", "Timeline": "timeline",
        "Contradictions": "contradictions",
    },
    "sources": {"Add a source": "sources add", "Evidence": "evidence", "Figures": "figures"},
    "reports": {
        "Spend": "spend", "Activity": "trace", "Cohesion": "cohesion", "Voice drift": "voice drift",
        "Lessons": "lessons", "Evaluation (paid)": "eval", "Table read (paid)": "tableread",
    },
}  # fmt: skip


class Entry(NamedTuple):
    """`fold` names what this entry unfolds, and `within` what it is folded into."""

    target: Page | Action | None = None
    fold: str = ""
    within: str = ""


class Outline(Sheet):
    BINDINGS = bindings("outline")
    SCOPE = "outline"

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.page = Page()
        self.border_title = "Outline"
        self.units: Sequence[UnitStatus] = ()
        self.cards: Mapping[str, Sequence[Card]] = {}
        self.active: Collection[int] = ()
        self._toggled: set[str] = set()

    def rebuild(self) -> None:
        was = self.value
        self.show(self._rows(), keep=True)
        if was and self.value != was:
            self.select(was)

    def point_at(self, page: Page) -> None:
        self.page = page
        self.rebuild()
        self.move_to(next((i for i, row in enumerate(self.rows) if row.value and row.value.target == page), -1))

    def toggle(self, fold: str) -> None:
        self._toggled ^= {fold}
        self.rebuild()

    def action_unfold(self) -> None:
        if self.value and self.value.fold and not self._is_open(self.value.fold):
            self.toggle(self.value.fold)

    def action_fold(self) -> None:
        if not (entry := self.value):
            return
        if entry.fold and self._is_open(entry.fold):
            self.toggle(entry.fold)
        elif entry.within:
            self.move_to(next(i for i, row in enumerate(self.rows) if row.value and row.value.fold == entry.within))

    def _is_open(self, fold: str) -> bool:
        """A unit's cards show by themselves until it is in the book."""
        usually = any(unit.id == fold and unit.state != "committed" for unit in self.units)
        return usually != (fold in self._toggled)

    def _rows(self) -> Iterator[Row]:
        parts = {unit.id: unit.part for unit in self.project.units} if self.units else {}
        part = ""
        for unit in self.units:
            if part != (part := parts.get(unit.id, "")) and part:
                yield Row(lambda width, part=part: [fitted(plain(part, "heading"), width)])
            yield self._unit(unit)
            if self.cards.get(unit.id) and self._is_open(unit.id):
                yield from (self._card(unit, card) for card in self.cards[unit.id] if card.depth)
        yield from [BLANK] if self.units else []
        for title, path in _PAGES.items():
            yield self._line("  ", title, Entry(Page(path=path)))
        for title, name in _FOLDERS.items():
            if name in ACTIONS or (self.project.folder / name).is_dir():
                yield from self._folder(title, Path(name), "")

    def _unit(self, unit: UnitStatus) -> Row:
        def lay(width: int) -> list[Text]:
            state = ("▶", "primary") if unit.number in self.active and unit.state != "review" else _STATES[unit.state]
            style = "heading" if self.page.unit == unit.id else "muted" if unit.state == "planned" else ""
            number = str(unit.number).rjust(len(str(len(self.units))))
            left = Text.assemble(state, (f" {number} ", "muted"), plain(unit.title, style))
            flags = Text.assemble(("! " if unit.unresolved else "", "warn"), ("◆ " if unit.locked else "", "accent"))
            return [spread(left, flags + plain(f"{unit.words:,}" if unit.words else "", "muted"), width)]

        return Row(lay, Entry(Page(unit.id), unit.id if self.cards.get(unit.id) else ""))

    def _card(self, unit: UnitStatus, card: "Card") -> Row:
        def lay(width: int) -> list[Text]:
            indent = " " * (card.depth + 1)
            needs = f" after {', '.join(card.needs)}" if card.needs else ""
            head = Text.assemble(indent, (f"{card.id} ", "muted"), (card.kind, "accent"), (needs, "muted"))
            memo = card.result if card.kind != "write" else ""
            return [
                spread(head, plain(card.state, _CARD_STATES.get(card.state, "muted")), width),
                fitted(plain(f"{indent}{card.goal}"), width),
                *([fitted(plain(f"{indent}{memo}", "quote"), width)] if memo else []),
            ]

        return Row(lay, Entry(Page(path=f"cards/{unit.id}/{card.id}.md"), within=unit.id))

    def _folder(self, title: str, path: Path, within: str) -> Iterator[Row]:
        fold, indent = path.as_posix(), "  " * len(path.parts)
        unfolded = self._is_open(fold)
        yield self._line(indent[2:] + ("▾ " if unfolded else "▸ "), title, Entry(None, fold, within))
        if not unfolded:
            return
        for label, command in ACTIONS.get(fold, {}).items():
            yield self._line(f"{indent}› ", label, Entry(Action(label, command), within=fold))
        if fold == "sources":
            from writingagent.research.sources import Library

            for name, source in Library(self.project).all().items():
                show = Action("", "sources show", {"source": name})
                yield self._line(f"{indent}  ", source.title or name, Entry(show, within=fold))
            return
        folder = self.project.folder / path
        for child in sorted(child for child in folder.glob("[!.]*") if child.is_dir()):
            yield from self._folder(child.name.capitalize(), path / child.name, fold)
        for page in files.pages_in(folder):
            name = page.stem.replace("-", " ").replace("_", " ")
            yield self._line(
                f"{indent}  ", name[:1].upper() + name[1:], Entry(Page(path=f"{fold}/{page.name}"), within=fold)
            )

    def _line(self, lead: str, title: str, entry: Entry) -> Row:
        style = "heading" if entry.target == self.page else ""
        return Row(lambda width: [fitted(Text.assemble((lead, "accent"), plain(title, style)), width)], entry)

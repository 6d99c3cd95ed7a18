"""A unit's cards, one markdown page each. A card's state is worked out from the pages, so edits count at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ....brain import files
from ....brain.pages import read_fields, render_page, split_page
from ....brain.project import Project
from ....domain.book import Unit
from ....domain.errors import BadInput
from ....domain.fingerprints import digest

Kind = Literal["write", "think", "task"]
State = Literal["waiting", "ready", "needs update", "split", "done"]
ROOT = "1"
_RESULT = "\n## Result\n"


class Card(Struct, frozen=True):
    """An id such as 1.2.3 gives the card's place. `needs` names earlier siblings, so no cycle can be written.

    `atomic` is None until decided. `planned` and `made` fingerprint what the goal and the result were made from.
    """

    id: str
    kind: Kind = "write"
    goal: str = ""
    words: int = 0
    needs: tuple[str, ...] = ()
    atomic: bool | None = None
    planned: str = ""
    made: str = ""
    result: str = ""
    state: State = "waiting"

    @property
    def parent(self) -> str:
        return self.id.rpartition(".")[0]

    @property
    def depth(self) -> int:
        return self.id.count(".")

    @property
    def place(self) -> tuple[int, ...]:
        return tuple(map(int, self.id.split(".")))


def cards_of(project: Project, unit: Unit) -> list[Card]:
    """Return the unit's cards in reading order, each with its state."""
    tree = Tree(project, unit)
    return [replace(card, state=tree.state(card)) for card in tree.cards.values()]


def _read(path: Path) -> Card:
    front, body = split_page(files.read(path), path)
    goal, _, result = f"{body}\n".partition(_RESULT)
    return read_fields(front | {"id": path.stem, "goal": goal.strip(), "result": result.strip()}, Card, path)


class Tree:
    """The pages as they stood when this was made, and what has been saved through it since."""

    def __init__(self, project: Project, unit: Unit) -> None:
        self.folder = project.folder / "cards" / unit.id
        pages = [path for path in files.pages_in(self.folder) if all(map(str.isdecimal, path.stem.split(".")))]
        found = {path.stem: project.parsed.get(path, _read) for path in pages}
        self.cards: dict[str, Card] = {}
        for card in sorted(found.values(), key=lambda card: card.place):
            # Children are saved before their parent is marked as split, so those of any other parent are leftovers.
            if card.id == ROOT or (card.parent in self.cards and self.cards[card.parent].atomic is False):
                self.cards[card.id] = card

    def __getitem__(self, card_id: str) -> Card:
        if card_id not in self.cards:
            raise BadInput(f"There is no card {card_id}. `cards` lists them.")
        return self.cards[card_id]

    def children(self, card: Card) -> list[Card]:
        return sorted((child for child in self.cards.values() if child.parent == card.id), key=lambda c: c.place)

    def ancestors(self, card: Card) -> list[Card]:
        return [*self.ancestors(self[card.parent]), self[card.parent]] if card.parent else []

    def needed(self, card: Card) -> list[Card]:
        """Return the cards that this one needs. A name that is unknown, or is no earlier sibling, is passed over."""
        named = (self.cards.get(name) for name in dict.fromkeys(card.needs))
        return [other for other in named if other and other.parent == card.parent and other.place < card.place]

    def inputs(self, card: Card) -> str:
        """Fingerprint the results that the card's goal rests on."""
        return digest(*(other.result for other in self.needed(card))) if self.needed(card) else ""

    def makings(self, card: Card) -> str:
        """Fingerprint what the card's result is made from."""
        if children := self.children(card):
            return digest(*(child.result for child in children if child.kind == "write" or card.kind != "write"))
        line = [*self.ancestors(card), card]
        return digest(card.words, *(above.goal for above in line[1:] or line), *map(self.inputs, line))

    def state(self, card: Card) -> State:
        if any(not self.is_done(other) for above in (*self.ancestors(card), card) for other in self.needed(above)):
            return "waiting"
        if any(above.planned != self.inputs(above) for above in self.ancestors(card)):
            return "waiting"
        if card.planned != self.inputs(card):
            return "needs update"
        if self.is_done(card):
            return "done"
        return "split" if not all(map(self.is_done, self.children(card))) else "ready"

    def is_done(self, card: Card) -> bool:
        fresh = card.planned == self.inputs(card) and card.made == self.makings(card)
        return fresh and all(map(self.is_done, self.children(card)))

    def ready(self) -> list[Card]:
        """Return what can be worked on now: any think and task cards, and write cards strictly in reading order."""
        found, prose_pending = [], False
        for card in sorted(self.cards.values(), key=lambda card: card.place):
            state, leaf = self.state(card), not self.children(card)
            if state in ("ready", "needs update") and not (card.kind == "write" and prose_pending):
                found.append(card)
            prose_pending |= card.kind == "write" and leaf and state != "done"
        return found

    def save(self, card: Card) -> None:
        front = {
            "kind": card.kind,
            "words": card.words,
            "needs": card.needs,
            "planned": card.planned,
            "made": card.made,
        }
        front = {key: value for key, value in front.items() if value}
        front |= {} if card.atomic is None else {"atomic": card.atomic}
        goal = card.goal.replace(_RESULT.strip(), "Result")
        page = render_page(front, f"{goal}\n{_RESULT}\n{card.result}" if card.result else goal)
        files.update(self.path(card), lambda _: page)
        self.cards[card.id] = card

    def finish(self, card: Card, result: str) -> None:
        self.save(replace(card, result=result.strip(), made=self.makings(card)))

    def reopen(self) -> None:
        """Have the prose written again, because what it followed has changed."""
        for card in list(self.cards.values()):
            if card.kind == "write" and card.made:
                self.save(replace(card, made=""))

    def allowance(self, card: Card, most: int) -> int:
        """Return how many cards may yet grow under this one. Siblings share alike, whatever order they run in."""
        for above in self.ancestors(card):
            most = most // len(self.children(above)) - 1
        return most

    def split(self, card: Card, children: Sequence[Card]) -> None:
        """Give the card these children, whose write budgets are scaled to sum to its own."""
        for leftover in self.folder.glob(f"{card.id}.*.md"):
            leftover.unlink()
        writes = [child for child in children if child.kind == "write"]
        shares = dict(zip((c.id for c in writes), shared_out(card.words, [c.words for c in writes]), strict=True))
        for child in children:
            self.save(replace(child, words=shares.get(child.id, 0)))
        self.save(replace(card, atomic=False))

    def path(self, card: Card) -> Path:
        return self.folder / f"{card.id}.md"


def shared_out(total: int, weights: Sequence[int]) -> list[int]:
    """Divide a budget exactly. No share is less than a third of an even one."""
    weights = [max(weight, sum(weights) // (2 * len(weights)), 1) for weight in weights]
    marks = [round(total * sum(weights[:end]) / (sum(weights) or 1)) for end in range(len(weights) + 1)]
    return [marks[n + 1] - marks[n] for n in range(len(weights))]

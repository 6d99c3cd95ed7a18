"""Working a tree of cards to its end. Code picks each card; the model only answers about it."""

from contextlib import suppress
from math import ceil

from msgspec.structs import replace

from ....brain.journal import add_up
from ....domain.assets import prompt
from ....domain.book import Section
from ....domain.errors import Unreadable
from ....domain.events import FilesChanged
from ....hosts.models import Written
from ....text.counting import count_words
from ....text.paragraphs import ending, joined, paragraphs
from ....text.quotes import apply_edits
from ....text.tags import tagged
from ..desk import Desk
from ..lookups import use_tool
from ..patches import Patch
from ..prose import write
from .children import MOST_CHILDREN, Tick, children_from
from .tree import ROOT, Card, Tree

_LONGEST_RESULT = 2500
_NEARBY = 3000
_SCENE = 2500


class Scheduler:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.context = desk, desk.context
        self._written: list[Written] = []

    @property
    def tree(self) -> Tree:
        return Tree(self.desk.project, self.desk.unit)

    async def splits(self) -> bool:
        """Plan the unit's own card. Return whether it has children, and so is not drafted in one piece."""
        unit = self.desk.unit
        tree = self.tree
        settings = self.context.settings
        target = self.desk.progress.target
        too_long = target > settings.longest_reply
        if ROOT not in tree.cards:
            if settings.planning != "recursive" and not too_long:
                return False
            tree.save(Card(ROOT, "write", unit.purpose or unit.title, target))
        if tree[ROOT].atomic is None and settings.planning == "recursive":
            await self._plan(tree[ROOT])
        tree = self.tree
        if too_long and not tree.children(tree[ROOT]):
            tree.split(
                tree[ROOT],
                _scenes(unit.beats or (tree[ROOT].goal,), ceil(target / min(_SCENE, settings.longest_reply))),
            )
        return bool(tree.children(tree[ROOT]))

    async def compose(self) -> Written:
        """Work every card that is not done, and return the unit's text."""
        while ready := self.tree.ready():
            await self.context.together(*map(self._tick, ready))
            self.context.emit(FilesChanged())
        made = self._written
        return Written(
            self.tree[ROOT].result,
            made[-1].model if made else "",
            add_up(*(written.usd for written in made)),
            all(written.complete for written in made),
            max((written.fallback for written in made), default=""),
        )

    async def _tick(self, card: Card) -> None:
        tree = self.tree
        if card.planned != tree.inputs(card) or (card.atomic is None and self._may_split(card, tree)):
            return await self._plan(card)
        makings, children = tree.makings(card), tree.children(card)
        if not children:
            result = await self._execute(card, tree)
        elif card.kind == "write":
            result = await self._smoothed(
                [child.result for child in children if child.kind == "write" and child.result]
            )
        else:
            result = joined([child.result for child in children])
        # If the author changed the card meanwhile, their change stands and it comes up again.
        if (tree := self.tree).cards.get(card.id) == card and tree.makings(card) == makings:
            tree.finish(card if children else replace(card, atomic=True), result)

    def _may_split(self, card: Card, tree: Tree) -> bool:
        settings = self.context.settings
        short = card.kind == "write" and card.words <= settings.atomic_words
        room = card.depth < settings.card_depth and tree.allowance(card, settings.max_cards - 1) > 2
        return settings.planning == "recursive" and room and not short

    async def _plan(self, card: Card) -> None:
        """Update the goal and decide whether to split, in one call at most."""
        tree, tick, desk = self.tree, Tick(), self.desk
        inputs = tree.inputs(card)
        may_split = card.atomic is None and self._may_split(card, tree)
        if may_split or inputs:
            task = (
                prompt("card_update") + "\n\n" + prompt("card_split" if may_split else "card_whole", words=card.words)
            )
            guides = [str(section) for specialist in self.context.specialists for section in specialist.planning()]
            with suppress(Unreadable):
                tick = await desk.ask(
                    lambda call: self.context.models.structured(call, Tick),
                    "planner",
                    "card",
                    joined(guides),
                    _snapshot(card, tree),
                    task,
                    temperature=0.5,
                )
        tree = self.tree
        if tree.cards.get(card.id) != card:
            return
        card = replace(card, goal=tick.goal.strip() or card.goal, planned=inputs)
        # One place is kept for the write card that a split may have to be given.
        proposed = tick.children[: tree.allowance(card, self.context.settings.max_cards - 1) - 1]
        if may_split and not tick.atomic and (children := children_from(card, proposed)):
            tree.split(card, children)
        else:
            tree.save(replace(card, atomic=card.atomic is not False))

    async def _execute(self, card: Card, tree: Tree) -> str:
        desk, snapshot = self.desk, _snapshot(card, tree)
        if card.kind == "task":
            return joined(
                await self.context.together(*(use_tool(desk, tool, card.goal) for tool in ("canon", "research")))
            )
        if card.kind == "think":
            return (
                await desk.ask(
                    self.context.models.prose, "planner", "think", snapshot, prompt("card_think"), limit=2500
                )
            ).text
        words = card.words + (_owed(card, tree) if desk.progress.target else 0)
        written = await write(desk, "passage", snapshot, prompt("card_write", noun=desk.project.plan.noun), words=words)
        self._written.append(written)
        return written.text

    async def _smoothed(self, pieces: list[str]) -> str:
        """Join the pieces. Only the two paragraphs at each join can be edited, so no second text is written."""
        blocks = [paragraphs(piece) for piece in pieces]
        if len(blocks) < 2:
            return joined(pieces)
        joins = [tagged("join", joined([blocks[n][-1], "[join]", blocks[n + 1][0]])) for n in range(len(blocks) - 1)]
        with suppress(Unreadable):
            patch, written = await self.desk.ask(
                lambda call: self.context.models.priced(call, Patch),
                "writer",
                "joins",
                joined(joins),
                prompt("card_joins"),
                temperature=0.4,
            )
            self._written.append(written)
            edits = [(edit.find, edit.replace) for edit in patch.edits]
            for n, piece in enumerate(blocks):
                for edge in {0} if n == len(blocks) - 1 else {len(piece) - 1} if n == 0 else {0, len(piece) - 1}:
                    piece[edge], edits = apply_edits(piece[edge], edits)
        return joined([block for piece in blocks for block in piece])


def _snapshot(card: Card, tree: Tree) -> str:
    """The card, its ancestors, what they need, and the nearby draft. Its size does not grow with the tree."""
    line = [*tree.ancestors(card), card]
    leaves = [
        c for c in sorted(tree.cards.values(), key=lambda c: c.place) if c.kind == "write" and not tree.children(c)
    ]
    needed = [other for above in line for other in tree.needed(above) if other.kind != "write"][-MOST_CHILDREN:]
    before = (
        ending(joined([leaf.result for leaf in leaves if leaf.place < card.place and tree.is_done(leaf)]), _NEARBY)
        if card.kind == "write"
        else ""
    )
    after = next(
        (leaf.goal for leaf in leaves if leaf.place > card.place and not leaf.id.startswith(f"{card.id}.")), ""
    )
    sections = {
        "This card is part of": "\n".join(f"- {above.goal}" for above in line[:-1]),
        "Memos and findings, which are not for the reader": joined([_memo(other) for other in needed]),
        "The text just before this card": tagged("previous", before) if before else "",
        "What a later card writes; leave it for then": after if card.kind == "write" else "",
        f"This card: {card.kind}": card.goal,
    }
    return joined([str(Section(heading, text)) for heading, text in sections.items() if text])


def _owed(card: Card, tree: Tree) -> int:
    """The words by which the prose before this card fell short, as far as this card can make them up."""
    before = [c for c in tree.cards.values() if c.kind == "write" and c.place < card.place and not tree.children(c)]
    short = sum(leaf.words - count_words(leaf.result) for leaf in before)
    return min(short, card.words // 2) if short > card.words // 10 else 0


def _memo(card: Card) -> str:
    # Findings are bounded where they are gathered, and cutting them could leave a source's fence open.
    return f"On “{card.goal}”:\n{card.result if card.kind == 'task' else card.result[:_LONGEST_RESULT]}"


def _scenes(beats: tuple[str, ...], count: int) -> list[Card]:
    """Deal the beats out among scenes. With fewer beats than scenes, a beat takes several."""
    scenes = []
    for n in range(count):
        first = n * len(beats) // count
        goal = " ".join(beats[first : max(first + 1, (n + 1) * len(beats) // count)])
        scenes.append(Card(f"{ROOT}.{n + 1}", "write", f"Part {n + 1} of {count}: {goal}", 1, atomic=True))
    return scenes

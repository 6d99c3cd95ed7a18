"""The author's changes to a tree of cards."""

from msgspec.structs import replace

from ....brain.project import Project
from ....domain.book import Unit
from ....domain.errors import BadInput
from ....text.counting import count_words
from .tree import ROOT, Card, Kind, Tree, shared_out


def add(project: Project, unit: Unit, kind: Kind, goal: str, words: int, parent: str = ROOT) -> Card:
    """Add a card at the end of its parent. A memo or a look-up comes before the prose that is still to be written."""
    tree = _rooted(project, unit)
    above = tree[parent]
    if kind == "write" and above.kind != "write":
        raise BadInput(f"Card {parent} is a {above.kind} card, and prose can only go under a write card.")
    if not tree.children(above):
        done = tree.is_done(above)
        own = Card(f"{parent}.1", above.kind, above.goal, above.words, atomic=True if done else None)
        tree.split(above, [own])
        if done:
            tree.finish(own, above.result)
    siblings = tree.children(above)
    to_write = [child for child in siblings if child.kind == "write" and not child.result]
    if kind != "write" and to_write:
        return _put_before(tree, to_write[0], Card(to_write[0].id, kind, goal, atomic=True))
    needs = tuple(child.id for child in siblings if child.kind != "write") if kind == "write" else ()
    card = Card(
        id=f"{parent}.{siblings[-1].place[-1] + 1}",
        kind=kind,
        goal=goal,
        words=words if kind == "write" else 0,
        needs=needs,
        atomic=None if kind == "write" else True,
    )
    tree.save(card)
    _resize(tree, card, card.words)
    return card


def edit(project: Project, unit: Unit, card_id: str, goal: str, result: str, words: int | None) -> None:
    tree = Tree(project, unit)
    card = tree[card_id]
    if words is not None and (card.kind != "write" or tree.children(card)):
        raise BadInput("Only a write card with no children has a length of its own.")
    changed = replace(card, goal=goal or card.goal, words=card.words if words is None else words)
    if result:
        tree.finish(changed, result)
    else:
        tree.save(changed)
    _resize(tree, card, changed.words - card.words)


def split(project: Project, unit: Unit, card_id: str, goals: list[str]) -> None:
    tree = _rooted(project, unit)
    card = tree[card_id]
    if tree.children(card) or len(goals) < 2:
        raise BadInput("Splitting takes a card with no children, and at least two goals.")
    shares = shared_out(card.words, [1] * len(goals))
    parts = [
        Card(f"{card.id}.{n}", card.kind, goal, words, atomic=True)
        for n, (goal, words) in enumerate(zip(goals, shares, strict=True), 1)
    ]
    tree.split(card, parts)


def drop(project: Project, unit: Unit, card_id: str) -> None:
    """Take a card and its children out of the tree. Their pages are kept in `dropped/`."""
    tree = Tree(project, unit)
    card = tree[card_id]
    if card_id == ROOT or (
        card.kind == "write" and sum(c.kind == "write" for c in tree.children(tree[card.parent])) == 1
    ):
        raise BadInput(f"Card {card_id} holds all the prose of its part. Edit its goal, or drop the card above it.")
    tree.set_aside(map(tree.path, _family(tree, card)))
    _resize(tree, card, -card.words)


def _rooted(project: Project, unit: Unit) -> Tree:
    """Return the unit's tree. Text that was written in one piece becomes the result of its root."""
    tree, text = Tree(project, unit), project.manuscript.text(unit)
    root = tree.cards.get(ROOT) or Card(ROOT, "write", unit.purpose or unit.title, unit.words or 1000)
    if text and not tree.children(root):
        tree.finish(replace(root, atomic=True, words=count_words(text)), text)
    elif ROOT not in tree.cards:
        tree.save(root)
    return tree


def _family(tree: Tree, card: Card) -> list[Card]:
    return [other for other in tree.cards.values() if other.place[: len(card.place)] == card.place]


def _put_before(tree: Tree, later: Card, card: Card) -> Card:
    """Give `card` the place of `later`, which moves down with all after it and then needs it."""
    depth = later.depth
    moved = [c for s in tree.children(tree[later.parent]) if s.place >= later.place for c in _family(tree, s)]
    ids = {c.id: ".".join(str(n + (level == depth)) for level, n in enumerate(c.place)) for c in moved}
    for old in sorted(moved, key=lambda c: c.place, reverse=True):
        needs = (
            *(ids.get(name, name) for name in old.needs),
            *([card.id] if old.depth == depth and old.kind == "write" else []),
        )
        tree.save(replace(tree.move(old, ids[old.id]), needs=needs))
    tree.save(card)
    return card


def _resize(tree: Tree, card: Card, change: int) -> None:
    for above in tree.ancestors(card) if change else ():
        tree.save(replace(above, words=above.words + change))

"""Whatever is done to a book, in whatever order, it says what a simple model of it says, in the same hands."""

import random
from dataclasses import dataclass, field
from itertools import count

import pytest

from tests.keeping.killing import killed_at
from tests.support import hands, typed
from writingagent.documents.document import SCENE_BREAK
from writingagent.domain.errors import BadInput

WORDS = "rope door lamp boat kettle ledger window gull stair coat net bell cart wall stove chair map pier".split()  # noqa: SIM905


@dataclass(eq=False)
class Paragraph:
    """`changes` are the hands that have changed it, and `ever` those too whose changes were undone."""

    text: str
    born: str
    changes: list = field(default_factory=list)
    ever: set = field(default_factory=set)

    @property
    def is_authors(self):
        return self.born == "author" or "author" in self.changes

    @property
    def hands(self):
        mixed, other = ("assisted", "engine") if self.born == "author" else ("edited", "author")
        return {mixed} if other in self.changes else {self.born, mixed} if other in self.ever else {self.born}


class Book:
    """The model, and each thing that can happen to it and to the real book together."""

    def __init__(self, writer, host, seed):
        self.writer, self.host, self.dice, self.serial = writer, host, random.Random(seed), count(1)
        texts = [[self.fresh(by) for _ in range(5)] for by in ("engine", "author", "engine")]
        project = writer.book(self.joined(texts[0]), "To come.", self.joined(texts[2]), by="engine")
        typed(project, project.unit(2), self.joined(texts[1]))
        self.units = dict(zip(("u001", "u002", "u003"), texts, strict=True))
        self.order, self.locked = list(self.units), set()
        self.undos, self.waiting, self.buffer = [], {}, None

    def fresh(self, by):
        def sentence():
            return f"The {' '.join(self.dice.sample(WORDS, 5))} was w{next(self.serial)}x by the {self.word()}."

        return Paragraph(" ".join(sentence() for _ in range(3)), by)

    def word(self):
        return f"v{next(self.serial)}z"

    def joined(self, paragraphs):
        return "\n\n".join(paragraph.text for paragraph in paragraphs)

    def number(self, unit):
        return self.order.index(unit) + 1

    def pick(self):
        unit = self.dice.choice(self.order)
        return unit, self.dice.choice([p for p in self.units[unit] if p.born])

    def home(self, paragraph):
        return next((unit for unit in self.order if paragraph in self.units[unit]), None)

    def slot(self, paragraph):
        return self.dice.choice([word.strip(".") for word in paragraph.text.split() if word.endswith("z.")])

    def changed(self, paragraph, old, new, by):
        paragraph.text = paragraph.text.replace(old, new)
        paragraph.changes.append(by)
        paragraph.ever.add(by)

        def back():
            if self.home(paragraph) and new in paragraph.text:
                paragraph.text = paragraph.text.replace(new, old)
                paragraph.changes.remove(by)

        self.undos.append(back)

    def added(self, paragraph, after):
        own = self.units[self.home(after)]
        own.insert(own.index(after) + 1, paragraph)

    def can_lose(self, unit):
        return sum(bool(p.born) for p in self.units[unit]) > 2

    async def do(self, command, **arguments):
        """A third of the commands are killed somewhere, and given again."""
        if command != "revise" and self.dice.random() < 0.33:
            with killed_at(self.writer, self.dice.randint(1, 24)):
                return await self.writer.do(command, **arguments)
        return await self.writer.do(command, **arguments)

    def save(self, *units):
        project = self.writer.project
        for unit in units:
            project.manuscript.path(project.unit(unit)).write_text(self.joined(self.units[unit]) + "\n")
            self.buffer = None

    async def edit_a_word(self):
        unit, paragraph = self.pick()
        old, new = self.slot(paragraph), self.word()
        await self.do("edit", chapter=self.number(unit), find=old, text=new)
        self.changed(paragraph, old, new, "author")

    async def add_a_paragraph(self):
        (unit, after), new = self.pick(), self.fresh("author")
        await self.do("edit", chapter=self.number(unit), after=self.units[unit].index(after) + 1, text=new.text)
        self.added(new, after)
        first = new.text

        def back():
            if self.home(new) and new.text == first:
                self.units[self.home(new)].remove(new)

        self.undos.append(back)

    async def change_a_word_outside(self):
        unit, paragraph = self.pick()
        self.changed(paragraph, self.slot(paragraph), self.word(), "author")
        self.undos.pop()
        self.save(unit)

    async def cut_outside(self):
        unit, paragraph = self.pick()
        if self.can_lose(unit):
            self.units[unit].remove(paragraph)
            self.save(unit)

    async def move_outside(self):
        (unit, paragraph), (other, after) = self.pick(), self.pick()
        if self.can_lose(unit) and after is not paragraph:
            self.units[unit].remove(paragraph)
            self.added(paragraph, after)
            for each in self.dice.sample([unit, other], 2):
                self.save(each)
                await self.writer.do("status")

    async def open_an_editor(self):
        unit, _ = self.pick()
        project = self.writer.project
        texts = [(p, p.text) for p in self.units[unit]]
        self.buffer = project.manuscript.path(project.unit(unit)), unit, texts

    async def save_from_that_editor(self):
        if not self.buffer or self.buffer[1] not in self.order:
            return
        path, _, texts = self.buffer
        index, new = self.dice.randrange(len(texts)), self.fresh("author")
        after, following = texts[index][0], [paragraph for paragraph, _ in texts[index + 1 : index + 2]]
        own = self.units[self.home(after)] if self.home(after) and after.born else []
        # Only between paragraphs that are still neighbours is there one right place for it.
        if own and own[own.index(after) + 1 :][:1] == following:
            blocks = [text for _, text in texts]
            path.write_text("\n\n".join([*blocks[: index + 1], new.text, *blocks[index + 1 :]]) + "\n")
            self.added(new, after)
            self.buffer, self.undos = None, []

    async def revise(self):
        unit, paragraph = self.pick()
        old, new = self.slot(paragraph), self.word()
        self.host.once("patch", {"edits": [{"find": old, "replace": new}]})
        result = await self.do("revise", chapter=self.number(unit), instruction=f"Say {new}.")
        if result.exit_status:
            assert unit in self.locked or paragraph.born == "author" or "author" in paragraph.ever
            self.waiting[int(result.review[:4])] = paragraph, old, new
        else:
            assert not paragraph.is_authors and unit not in self.locked
            self.changed(paragraph, old, new, "engine")

    async def answer(self):
        if self.waiting:
            paragraph, old, new = self.waiting.pop(number := self.dice.choice(list(self.waiting)))
            if number in [review.number for review in self.writer.project.reviews.waiting()]:
                accept = self.dice.random() < 0.8
                await self.do("review", number=number, accept=accept, reject=not accept)
                if accept and self.home(paragraph) and old in paragraph.text:
                    self.changed(paragraph, old, new, "engine")

    async def split(self):
        unit, _ = self.pick()
        own = self.units[unit]
        places = [n for n in range(2, len(own) - 1) if all(p.born for p in own[n - 2 : n + 2])]
        if places and unit not in self.locked:
            at = self.dice.choice(places)
            await self.do("chapter split", chapter=self.number(unit), at=str(at + 1))
            new = self.writer.project.unit(self.number(unit) + 1).id
            self.order.insert(self.number(unit), new)
            self.units[unit], self.units[new] = own[:at], own[at:]

            def back():
                self.units[unit] += self.units.pop(new)
                self.order.remove(new)

            self.undos.append(back)

    async def merge(self):
        unit, _ = self.pick()
        other = self.order[self.number(unit) % len(self.order)]
        if unit != self.order[-1] and not {unit, other} & self.locked:
            await self.do("chapter merge", chapter=self.number(unit))
            self.units[unit] += [seam := Paragraph(SCENE_BREAK, ""), *self.units.pop(other)]
            self.order.remove(other)

            def back():
                own = self.units[unit]
                self.units[unit], self.units[other] = own[: own.index(seam)], own[own.index(seam) + 1 :]
                self.order.insert(self.number(unit), other)

            self.undos.append(back)

    async def move(self):
        if len(self.order) > 1:
            before = list(self.order)
            unit, other = self.dice.sample(self.order, 2)
            await self.do("chapter move", chapter=self.number(unit), to=self.number(other))
            self.order = [u for u in before if u != unit]
            self.order.insert(before.index(other), unit)
            self.undos.append(lambda: setattr(self, "order", before))

    async def delete(self):
        unit, _ = self.pick()
        if len(self.order) > 2 and unit not in self.locked:
            if any(paragraph.is_authors for paragraph in self.units[unit]):
                with pytest.raises(BadInput, match="words of your own"):
                    await self.writer.do("chapter delete", chapter=self.number(unit))
            await self.do("chapter delete", chapter=(number := self.number(unit)), including_mine=True)
            self.order.remove(unit)
            self.undos.append(lambda: self.order.insert(number - 1, unit))

    async def lock(self):
        unit, _ = self.pick()
        await self.do("chapter unlock" if unit in self.locked else "chapter lock", chapter=self.number(unit))
        self.locked ^= {unit}
        self.undos.append(lambda: self.locked.symmetric_difference_update({unit}))

    async def undo(self):
        if self.undos:
            await self.do("undo", including_mine=True)
            self.undos.pop()()

    async def check(self):
        await self.writer.do("status")
        project = self.writer.project
        for review in project.reviews.waiting():
            if review.number not in self.waiting:
                await self.writer.do("review", number=review.number, reject=True)
        assert [unit.id for unit in project.units] == self.order
        for number, unit in enumerate(self.order, 1):
            assert self.writer.text(number).split("\n\n") == [p.text for p in self.units[unit]] or not self.units[unit]
            for paragraph, hand in zip(self.units[unit], hands(project, number), strict=True):
                assert not paragraph.born or hand in paragraph.hands, paragraph


MOVES = {
    Book.edit_a_word: 3, Book.add_a_paragraph: 2, Book.change_a_word_outside: 2, Book.cut_outside: 1,
    Book.move_outside: 2, Book.open_an_editor: 2, Book.save_from_that_editor: 3, Book.revise: 3, Book.answer: 2,
    Book.split: 2, Book.merge: 2, Book.move: 1, Book.delete: 1, Book.lock: 0.5, Book.undo: 5,
}  # fmt: skip


@pytest.mark.parametrize("seed", [1, 2, 3, 566, 588, 698])
async def test_the_authors_words_change_only_as_they_asked_and_keep_their_hands(writer, host, seed):
    writer.set(max_revisions=0)
    book = Book(writer, host, seed)
    for move in book.dice.choices(list(MOVES), list(MOVES.values()), k=40):
        await move(book)
        await book.check()
        if not all(any(p.born for p in book.units[unit]) for unit in book.order):
            break

import random
from contextlib import suppress
from itertools import count

import pytest
from msgspec.structs import replace

from bench.standin.answers import fact
from tests.support import typed
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.domain.errors import BadInput, Conflict


@pytest.fixture
async def book(writer):
    writer.book(
        *(f"Opening {n}.[^1]\n\n{fact(n)}\n\nClosing {n}.\n\n[^1]: Note {n}." for n in range(1, 5)), by="engine"
    )
    await writer.do("sync")
    return writer


def shape(project):
    return project.plan.units, [(unit, project.manuscript.text(unit)) for unit in project.units]


async def facts(writer):
    return [(f.unit, f.statement) for f in (await writer.do("memory")).facts]


async def test_facts_move_with_their_chapter_and_broken_dependencies_are_flagged(book):
    book.project.change_outline(lambda units: [replace(u, depends_on=("u001",)) if u.number == 2 else u for u in units])
    moved = await book.do("chapter move", chapter=1, to=4)
    assert await facts(book) == [(1, fact(2)), (2, fact(3)), (3, fact(4)), (4, fact(1))]
    problems = [(flag.unit, flag.text) for flag in moved.flags]
    assert (1, "It depends on “Day 1”, which comes after it.") in problems
    assert (3, "Mara Quill is now first met here, but was introduced in “Day 1”.") in problems
    assert set((await book.do("dependencies")).flags) == set(moved.flags)
    await book.do("undo")
    assert not (await book.do("dependencies")).flags


async def test_a_split_takes_facts_notes_and_hands_to_the_right_half(book):
    unit = book.project.unit(2)
    typed(book.project, unit, book.text(2).replace("Closing 2.", "Closing 2.\n\nMy own line here."))
    await book.do("chapter split", chapter=2, at="kept the", title="Later")
    assert book.text(2) == "Opening 2.[^1]\n\n[^1]: Note 2."
    assert await facts(book) == [(1, fact(1)), (3, fact(2)), (4, fact(3)), (5, fact(4))]
    assert [p.hand for p in (await book.do("authorship", chapter=3)).units[0].passages] == ["engine", "author"]


async def test_a_merge_keeps_both_notes_and_costs_no_reading(book, host):
    before = (await book.do("authorship")).words
    await book.do("chapter merge", chapter=1)
    assert book.text(1).endswith(
        f"* * *\n\nOpening 2.[^2]\n\n{fact(2)}\n\nClosing 2.\n\n[^1]: Note 1.\n\n[^2]: Note 2."
    )
    assert sorted(await facts(book)) == sorted([(1, fact(1)), (1, fact(2)), (2, fact(3)), (3, fact(4))])
    assert not (await book.do("sync")).read
    assert (await book.do("authorship")).words["author"] == before["author"] == 0


async def test_a_rewind_takes_canon_back_and_later_prompts_know_nothing_of_it(book, host):
    await book.do("rewind", to=2)
    assert await facts(book) == [(1, fact(1)), (2, fact(2))]
    assert not [page for page in (book.project.folder / "canon").rglob("*.md") if "k4x" in page.read_text("utf-8")]
    book.project.change_outline(lambda units: [replace(unit, words=200) for unit in units])
    await book.do("run", autonomous=True)
    assert "k4x" not in host.calls("draft", 3)[0].text and "Closing 3." not in book.text(3)
    await book.do("undo")
    assert "Closing 3." in book.text(3) and len(await facts(book)) == 4


async def test_a_redo_is_written_afresh_with_its_instruction(writer, host):
    await writer.write()
    texts = [writer.text(n) for n in (1, 2, 3)]
    await writer.do("chapter redo", chapter=2, instruction="Set it at night.")
    await writer.do("run")
    assert "Set it at night." in host.calls("draft", 2)[-1].text
    assert [writer.text(n) == texts[n - 1] for n in (1, 2, 3)] == [True, False, True]


async def test_an_inserted_chapter_is_written_and_a_deleted_one_is_not_replaced(writer):
    await writer.write()
    await writer.do("chapter insert", title="Between", after=1)
    await writer.do("chapter delete", chapter=4)
    status = await writer.do("run")
    assert [(u.title, u.state) for u in status.units] == [(t, "committed") for t in ("Day 1", "Between", "Day 2")]


@pytest.mark.parametrize(
    ("command", "where"), [("chapter delete", {"chapter": 2}), ("chapter redo", {"chapter": 2}), ("rewind", {"to": 1})]
)
async def test_locked_text_stays_and_the_authors_needs_its_own_yes(writer, command, where):
    writer.book("One.", "Two.")
    writer.session.yes = True
    with pytest.raises(BadInput, match="--including-mine"):
        await writer.do(command, **where)
    await writer.do("chapter lock", chapter=2)
    with pytest.raises(BadInput, match="is locked"):
        await writer.do(command, **where, including_mine=True)
    await writer.do("chapter unlock", chapter=2)
    writer.answers(plain=["no", "yes"])
    await writer.do(command, **where)
    assert writer.text(2) == "Two."
    await writer.do(command, **where)
    assert len(writer.project.manuscript.chapters()) == 1


async def test_undo_keeps_later_edits_to_the_outline_and_to_the_text(book):
    await book.do("chapter split", chapter=1, at="3")
    book.project.change_outline(lambda units: [replace(u, purpose="Mine.") if u.id == "u004" else u for u in units])
    book.project.manuscript.path(book.project.unit(2)).write_text("Typed since.", encoding="utf-8")
    await book.do("undo")
    assert "\n\nTyped since." in book.text(1) and "Closing 1." not in book.text(1)
    assert book.project.unit(4).purpose == "Mine."
    await book.do("undo", reverse=True)
    assert book.text(2) == "Typed since."


async def test_structure_is_not_changed_under_a_run(book):
    with book.project.running():
        with pytest.raises(Conflict):
            await book.do("chapter move", chapter=1, to=2)
        await book.do("chapter lock", chapter=1)
    assert [(u.id, u.locked) for u in book.project.units[:2]] == [("u001", True), ("u002", False)]


@pytest.mark.parametrize("seed", range(4))
async def test_any_steps_can_be_undone_one_by_one(book, seed):
    dice, earlier = random.Random(seed), []
    while len(earlier) < 8:
        a, b = (dice.randint(1, len(book.project.units)) for _ in range(2))
        command, arguments = dice.choice([
            ("chapter insert", {"title": "New", "after": a}), ("chapter move", {"chapter": a, "to": b}),
            ("chapter split", {"chapter": a, "at": "2"}), ("chapter merge", {"chapter": a}),
            ("chapter delete", {"chapter": a}), ("chapter redo", {"chapter": a}), ("rewind", {"to": a, "drop": b > 2}),
            ("chapter retitle", {"chapter": a, "title": f"Title {len(earlier)}"}),
        ])  # fmt: skip
        state = shape(book.project), sorted(await facts(book))
        with suppress(BadInput):
            await book.do(command, **arguments)
            earlier.append(state)
    for state in reversed(earlier):
        await book.do("undo")
        assert (shape(book.project), sorted(await facts(book))) == state
    assert not (await book.do("sync")).read


class Crash(BaseException):
    pass


@pytest.mark.parametrize(("command", "arguments"), [("chapter split", {"at": "2"}), ("chapter merge", {})])
async def test_a_crash_at_any_write_leaves_the_step_whole_or_not_begun(writer, monkeypatch, command, arguments):
    write, outcomes = files.write, []
    for fatal in count():
        project, writes = writer.book("One.\n\nTwo.", "Three."), count()
        before = shape(project)

        def failing(*given, fatal=fatal, writes=writes, **options):
            if next(writes) == fatal:
                raise Crash
            write(*given, **options)

        with monkeypatch.context() as patch, suppress(Crash):
            patch.setattr(files, "write", failing)
            await writer.do(command, chapter=1, **arguments)
            break
        outcomes.append(shape(Home(writer.environment).open(project.id)))
    after = shape(project)
    assert all(outcome in (before, after) for outcome in outcomes) and before in outcomes and after in outcomes

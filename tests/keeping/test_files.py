"""Which file is which chapter's, what is said of the rest, and links."""

import asyncio
import json
import os
import shutil
from contextlib import suppress

import pytest
from msgspec.structs import replace

from tests.support import typed
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.canon.store import Canon
from writingagent.canon.summaries import write_summary
from writingagent.domain.book import Unit
from writingagent.domain.canon import Summary
from writingagent.domain.errors import BadInput, Conflict, Damaged
from writingagent.domain.events import FilesChanged
from writingagent.engine.watcher import watch

TEXTS = (
    "Mara walked the quay at dawn and counted the boats that had come in overnight.",
    "The storm broke over the headland at noon.\n\nBy evening no roof in the lower town was whole, and nobody slept.",
    "Jonas mended nets in the loft while his sister read the lists of the drowned aloud.",
)
MINE = "\n\nA line of my own."
UNLIKE = "Quite other words, from first to last."
COPIES = (
    "{}.sync-conflict-20270101-120000-ABCDEF7.md",
    "{} (Mara's conflicted copy 2027-01-01).md",
    "{} (conflicted copy 2027-01-01 120000).md",
    "{} (In Konflikt stehende Kopie von Mara 2027-01-01).md",
    "{} 2.md",
    "{} (1).md",
    "{} - Copy.md",
    "{} - Copy (2).md",
    "{} copy 2.md",
    "Copy of {}.md",
    "{}-LAPTOP.md",
    "{}-DESKTOP-4F2K9.md",
    "{}-Maras-MacBook-Pro.md",
)
links = pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make links.")


@pytest.fixture
def book(writer):
    """Three chapters of the engine's, which it would write anew if their files went."""
    project = writer.book(*TEXTS, by="engine")
    project.manuscript.paths()
    return project


def file_of(project, number):
    return project.manuscript.path(project.unit(number))


def moved(project, number, name, text=None):
    path = file_of(project, number)
    if text is not None:
        path.write_text(text, "utf-8")
    (path.parent / name).parent.mkdir(exist_ok=True)
    return path.rename(path.parent / name)


def reopened(writer):
    return Home(writer.environment).open(writer.project.id)


def texts(project):
    return tuple(chapter.text for _, chapter in project.manuscript.chapters())


def warned(project):
    return " ".join(project.manuscript.warnings())


def linked(path, target):
    path.rename(target)
    path.symlink_to(target)
    return target


@pytest.mark.parametrize("title", ["Sync Conflicts", "The Conflicted Copy", "Sync Conflict 20270101", "Catch 22"])
def test_no_title_makes_a_chapter_or_a_page_a_copy(writer, book, title):
    book.change_outline(lambda units: [*units, Unit("", title)])
    typed(book, book.unit(4), UNLIKE)
    files.write(book.folder / "canon" / f"{title}.md", "- It happened.")
    assert texts(reopened(writer)) == (*TEXTS, UNLIKE)
    assert len(Canon(book).entities()) == 1
    moved(book, 4, f"{title}.md")
    assert (texts(book)[3], warned(book)) == (UNLIKE, "")


@pytest.mark.parametrize("remembered", [True, False])
def test_a_copy_is_never_the_chapter_beside_it_or_in_its_place(writer, book, remembered):
    real = file_of(book, 2)
    for pattern in COPIES:
        copy = real.with_name(pattern.format(real.stem))
        copy.write_text(TEXTS[1] + " Stale.")
        for original in (True, False):
            if not original:
                real.unlink()
            if not remembered:
                (book.folder / "chapter-files.json").unlink()
            project = reopened(writer)
            assert texts(project) == (TEXTS if original else TEXTS[::2]), copy.name
            assert copy.name in warned(project)
        copy.unlink()
        real.write_text(TEXTS[1])


@pytest.mark.parametrize("name", ["u002.md", "u002-a.md", "u002-day-2-laptop.md", "Day 2.md", "old.md"])
def test_a_rival_with_any_name_does_not_take_over_even_once_the_chapter_is_gone(writer, book, name):
    real = file_of(book, 2)
    real.with_name(name).write_text(TEXTS[1] + " Stale.")
    assert texts(book) == TEXTS
    real.unlink()
    assert texts(reopened(writer)) == TEXTS[::2]
    real.with_name(name).rename(real)
    assert texts(book)[1].endswith("Stale.")


@pytest.mark.parametrize("name", ["u002.md", "The Storm.md", "Day 2.md"])
def test_an_older_text_under_a_new_name_is_not_the_chapter(book, name):
    typed(book, book.unit(2), TEXTS[1] + MINE)
    moved(book, 2, name, TEXTS[1])
    assert texts(book) == TEXTS[::2]
    assert name in book.manuscript.doubt(book.unit(2))


def test_copies_of_other_pages_are_named_and_not_read(book):
    folder = book.folder / "canon" / "characters"
    files.write(folder / "mara.md", "# Mara\n\n- She is tall.")
    names = [pattern.format("mara") for pattern in COPIES]
    for name in names:
        files.write(folder / name, "# Mara\n\n- She is short.")
    own = {"mara-2.md": "Mara Two", "Mara 13.md": "Mara 13", "Mara-III.md": "The Third", "Room 9.md": "The Room"}
    for name, heading in own.items():
        files.write(folder / name, f"# {heading}")
    shutil.copy(book.folder / "outline.md", book.folder / "outline (1).md")
    assert {path.name for path in files.pages_in(folder)} == {"mara.md", *own}
    assert sorted(entity.name for entity in Canon(book).entities()) == sorted(["Mara", *own.values()])
    said = warned(book)
    assert [name for name in (*names, *own, "outline (1).md") if name not in said] == list(own)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("The Storm.md", TEXTS[1]),
        ("The Storm.md", TEXTS[1] + MINE),
        ("The Storm 2.txt", TEXTS[1] + MINE),
        ("U002-Day-2.MD", UNLIKE),
        ("u002-day-2.markdown", UNLIKE),
        ("u002 The Storm.md", UNLIKE),
        ("02 - Day 2.md", UNLIKE),
    ],
)
def test_a_renamed_file_is_still_the_chapter_and_keeps_its_name(writer, book, name, text):
    path = moved(book, 2, name, text)
    assert (texts(book), warned(book)) == ((TEXTS[0], text, TEXTS[2]), "")
    project = reopened(writer)
    typed(project, project.unit(2), "Rewritten.")
    assert path.read_text() == "Rewritten.\n"
    assert len(list(path.parent.iterdir())) == 3


def test_a_renamed_chapter_in_chinese_is_known_by_its_text(writer):
    text = "风暴在中午越过了海角。到了傍晚，下城没有一片完整的屋顶，也没有人睡得着。"
    project = writer.book("清晨她走过码头。", text)
    moved(project, 2, "风暴.md", text + "天亮了。")
    assert texts(project)[1] == text + "天亮了。"


def test_renumbered_files_follow_their_texts(writer, book):
    for number in (1, 2, 3):
        moved(book, number, f"{number}.md")
    assert texts(book) == TEXTS
    folder = book.manuscript.folder
    (folder / "2.md").write_text(TEXTS[1] + MINE)
    for number in (3, 2, 1):
        (folder / f"{number}.md").rename(folder / f"{number + 1}.md")
    assert texts(book) == (TEXTS[0], TEXTS[1] + MINE, TEXTS[2])
    for old, new in (("2", "x"), ("4", "2"), ("x", "4")):
        (folder / f"{old}.md").rename(folder / f"{new}.md")
    assert texts(reopened(writer)) == (TEXTS[0], TEXTS[1] + MINE, TEXTS[2])


def test_two_files_that_fit_are_left_until_one_goes(book):
    first = moved(book, 2, "Storm.md", TEXTS[1] + MINE)
    (second := first.with_name("Gale.md")).write_text(TEXTS[1])
    assert texts(book) == TEXTS[::2]
    second.unlink()
    assert file_of(book, 2) == first


def test_a_copy_of_a_like_chapter_does_not_fill_a_gap(writer):
    project = writer.book(TEXTS[1] + " One ends so.", TEXTS[1] + " Two has another ending.")
    first, second = file_of(project, 1), file_of(project, 2)
    second.unlink()
    shutil.copy(first, first.with_name("spare.md"))
    assert len(texts(project)) == 1


async def test_the_name_survives_a_clone_and_an_undone_deletion(writer, book, git, tmp_path):
    path = moved(book, 2, "The Storm.md")
    await writer.do("run", autonomous=True)
    git("clone", ".", tmp_path / "clone")
    assert "The Storm.md" in (tmp_path / "clone" / "projects" / book.id / "chapter-files.json").read_text()
    writer.session.yes = True
    await writer.do("chapter delete", chapter=2)
    assert not path.exists()
    await writer.do("undo")
    assert path.read_text().strip() == TEXTS[1]
    shutil.rmtree(book.folder / "versions")
    assert texts(reopened(writer)) == TEXTS


@pytest.mark.parametrize("record", ["", "{", "[1]", json.dumps({"chapters": {"u002": "../plan.md", "../x": "a.md"}})])
def test_a_damaged_or_misleading_record_is_made_again(writer, book, record):
    (book.folder / "chapter-files.json").write_text(record)
    file_of(book, 2).unlink()
    (book.folder / "chapter-files.json").write_text(record)
    project = reopened(writer)
    assert (texts(project), file_of(project, 2).parent) == (TEXTS[::2], project.manuscript.folder)
    assert json.loads((book.folder / "chapter-files.json").read_text())["chapters"].keys() == {"u001", "u003"}


def test_every_command_names_every_file_of_prose_that_is_left_out(writer, book, tmp_path):
    prose = ["notes.txt", "Draft.docx", "old/u001-day-1.md", "Untitled", *(f"idea-{n}.md" for n in range(8))]
    litter = [".DS_Store", ".u001-day-1.md.swp", "u001-day-1.md~", "~$Draft.docx", "map.png", ".obsidian/a.md"]
    for name in prose + litter:
        files.write(book.manuscript.folder / name, "Words.")
    for command in (["status"], ["export", "md", "--output", tmp_path / "out.md"], ["doctor"], ["run", "--yes"]):
        done = writer.cli(*command)
        said = "".join((done.stdout + done.stderr).split())
        assert [name for name in prose + litter if name in said] == prose, command


@pytest.mark.parametrize("name", ["The Storm.md", "The Storm.docx", "Part One/u002-day-2.md", ".u002-day-2.md.icloud"])
async def test_a_run_pauses_while_a_file_may_be_the_missing_chapter(writer, host, book, name):
    path = moved(book, 2, name, UNLIKE)
    paused = (await writer.do("run", autonomous=True)).paused
    assert name in paused and "u002-day-2.md" in paused
    path.rename(file_of(book, 2))
    assert (await writer.do("run", autonomous=True)).phase == "done"
    assert (writer.text(2), host.calls("draft")) == (UNLIKE, [])


async def test_a_new_chapter_is_not_drafted_over_the_authors_file_for_it(writer, host, book):
    writer.set(pace="fast")
    book.change_outline(lambda units: [*units, Unit("", "Calm", words=100), Unit("", "The Wreck", words=100)])
    files.write(book.manuscript.folder / "The Wreck.docx", "Words.")
    assert "The Wreck.docx" in (await writer.do("run", autonomous=True)).paused
    assert (len(texts(book)), book.history(book.unit(5)).versions) == (4, ())


async def test_a_file_that_keeps_vanishing_is_written_anew_only_once(writer, host, book):
    path = file_of(book, 2)
    path.unlink()
    file_of(book, 3).unlink()
    writer.session.emit = lambda event: event == FilesChanged((3,)) and path.unlink()
    async with asyncio.timeout(60):
        assert "does not stay" in (await writer.do("run", autonomous=True)).paused


def test_a_long_book_is_listed_once_for_a_walk_and_no_text_is_read(writer, book, monkeypatch):
    book.change_outline(lambda units: [*units, *(Unit("", f"Part {n}") for n in range(1000))])
    for unit in book.units[3:]:
        book.manuscript.usual_path(unit).write_text("Words.")
    project, listed, scandir = reopened(writer), [], os.scandir
    units = project.units
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    monkeypatch.setattr(files, "read", lambda path: pytest.fail(f"{path} was read."))
    assert len({project.manuscript.path(unit) for unit in units}) == 1003
    assert len(listed) == 1


@links
def test_pages_are_written_through_their_links(book, tmp_path):
    files.write(canon := book.folder / "canon" / "mara.md", "# Mara\n")
    write_summary(summary := Canon(book).summary_path(book.unit(1)), Summary("Before."))
    pages = file_of(book, 2), book.folder / "plan.md", book.folder / "outline.md", canon, summary
    targets = [linked(page, tmp_path / f"my-{page.name}") for page in pages]
    typed(book, book.unit(2), "Changed.")
    book.save_plan(replace(book.plan, title="Changed."))
    book.change_outline(lambda units: [*units, Unit("", "Changed.")])
    files.update(canon, lambda text: text + "Changed.")
    write_summary(summary, Summary("Changed."))
    assert all(page.is_symlink() for page in pages)
    assert all("Changed." in target.read_text() for target in targets)


@links
def test_a_links_target_is_replaced_only_if_it_is_a_page_that_was_read(book, tmp_path):
    (mine := tmp_path / "mine.md").write_text("Mine.")
    (page := book.folder / "notes.md").symlink_to(mine)
    with pytest.raises(Conflict):
        files.write(page, "Theirs.", replacing="")
    files.write(page, "Theirs.")
    (summary := book.folder / "summaries" / "u001.md").parent.mkdir(exist_ok=True)
    summary.symlink_to(mine)
    write_summary(summary, Summary("Theirs.", by_author=True))
    (profile := tmp_path / ".profile").write_text("Mine.")
    (book.folder / "instructions.md").symlink_to(profile)
    with pytest.raises(Damaged, match="not named as a page"):
        book.instruct("Theirs.")
    assert mine.read_text() == profile.read_text() == "Mine."


@links
async def test_records_are_not_written_through_links(writer, book, tmp_path):
    (mine := tmp_path / "mine.md").write_text("Mine.")
    for name in ("run/spend.jsonl", "run/trace.jsonl", "reports/continuity.md", "chapter-files.json"):
        (link := book.folder / name).parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(mine)
    assert (await writer.do("run", autonomous=True)).phase == "done"
    assert mine.read_text() == "Mine."


@links
def test_a_linked_folder_serves_for_chapters_and_not_for_records(book, tmp_path):
    outside = linked(book.manuscript.folder, tmp_path / "chapters")
    typed(book, book.unit(1), "Changed.")
    with pytest.raises(Damaged, match="not replaced unread"):
        files.write(file_of(book, 1), "Blind.")
    assert (outside / "u001-day-1.md").read_text() == "Changed.\n"
    (book.folder / "reports").symlink_to(outside)
    for write in (files.write, files.append):
        with pytest.raises(Damaged, match="leads out of its project"):
            write(book.folder / "reports" / "new.md", "Theirs.")
    assert len(list(outside.iterdir())) == 3


@links
@pytest.mark.parametrize("name", ["chapters/u002-day-2.md", "chapters", "outline.md", "plan.md"])
async def test_a_dangling_link_is_an_error_and_nothing_takes_its_place(writer, host, book, tmp_path, name):
    target = linked(link := book.folder / name, tmp_path / "away.md")
    target.rename(tmp_path / "unplugged")
    for command, arguments in (("status", {}), ("run", {"autonomous": True}), ("export", {"formats": ["md"]})):
        with pytest.raises(Damaged, match=r"away\.md, which is not there"):
            await writer.do(command, **arguments)
    assert link.is_symlink() and not host.asked
    (tmp_path / "unplugged").rename(target)
    assert texts(book) == TEXTS


@links
async def test_an_export_does_not_take_the_place_of_a_linked_chapter(writer, book, tmp_path):
    target = linked(file_of(book, 2), tmp_path / "two.md")
    with pytest.raises(BadInput, match="is a link to it"):
        await writer.do("export", formats=["md"], output=target)
    assert texts(book) == TEXTS


def test_a_hard_link_is_warned_of_and_its_other_name_is_never_written(book, tmp_path):
    (other := tmp_path / "two.md").hardlink_to(file_of(book, 2))
    assert "hard link" in warned(book)
    typed(book, book.unit(2), "Changed.")
    assert (other.read_text().strip(), warned(book)) == (TEXTS[1], "")


@links
@pytest.mark.parametrize("kind", ["symbolic", "hard", "folder", "renamed"])
async def test_the_watcher_hears_of_a_save_under_another_name(book, tmp_path, kind):
    path, target = file_of(book, 2), tmp_path / "two.md"
    if kind == "symbolic":
        linked(path, target)
    elif kind == "hard":
        target.hardlink_to(path)
    elif kind == "folder":
        target = linked(path.parent, tmp_path / "chapters") / path.name
    else:
        target = moved(book, 2, "The Storm.txt")
    file_of(book, 1).write_text("Edited before watching began.")
    loop, events = asyncio.get_running_loop(), asyncio.Queue()
    task = asyncio.create_task(watch(book, lambda event: loop.call_soon_threadsafe(events.put_nowait, event)))
    try:
        async with asyncio.timeout(30):
            assert await events.get() == FilesChanged((1,))
            target.write_text(UNLIKE)
            while await events.get() != FilesChanged((2,)):
                pass
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    assert book.history(book.unit(2)).head.number > 1

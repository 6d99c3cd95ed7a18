import asyncio
from contextlib import suppress

import pytest

from tests.canon.records import chapter, edit, fact, page, reads
from writingagent.canon.store import Canon
from writingagent.domain.events import FilesChanged, Noticed
from writingagent.engine.watcher import watch

EYES = "Mara Quill had grey eyes."


@pytest.fixture
async def heard(writer, host):
    """Wait for the next event that fits. The watcher has started, and taken in an edit made before it did."""
    reads(host, fact("Mara Quill", EYES))
    project = writer.book(EYES, "Two.")
    await writer.do("sync")
    edit(chapter(writer, 2), "Two.", "Two, edited while the app was closed.")
    loop, events = asyncio.get_running_loop(), asyncio.Queue()
    task = asyncio.create_task(watch(project, lambda event: loop.call_soon_threadsafe(events.put_nowait, event)))

    async def next_that(fits):
        async with asyncio.timeout(60):
            while not fits(event := await events.get()):
                pass
        return event

    await next_that(lambda event: event == FilesChanged((2,)))
    yield next_that
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


async def test_a_rename_and_replace_save_becomes_one_version_and_spends_nothing(heard, writer, host):
    path, calls = chapter(writer, 1), len(host.asked)
    for name in (f".{path.name}.swp", f"{path.stem}.sync-conflict-20270101.md", f"{path.name}~"):
        path.with_name(name).write_text("Not the chapter.")
    path.with_name("new.tmp").write_text("Mara Quill had green eyes.\n")
    path.with_name("new.tmp").replace(path)
    await heard(lambda event: event == FilesChanged((1,)))
    history = writer.project.history(writer.project.unit(1))
    assert [history.text(version.number) for version in history.versions] == [EYES, "Mara Quill had green eyes."]
    assert (Canon(writer.project).facts(), len(host.asked)) == ([], calls)
    written = page(writer, "Mara").stat().st_mtime_ns
    edit(chapter(writer, 2), "Two", "Deux")
    await heard(lambda event: event == FilesChanged((2,)))
    assert (page(writer, "Mara").stat().st_mtime_ns, len(history.versions)) == (written, 2)


async def test_a_broken_save_is_reported_by_line_and_watching_goes_on(heard, writer):
    for path, old in ((page(writer, "Mara"), "aliases: []"), (writer.project.folder / "plan.md", "mode: book")):
        edit(path, old, "oops: [")
        await heard(lambda event, path=path: isinstance(event, Noticed) and f"{path}, line" in event.text)
        edit(path, "oops: [", old)
    edit(chapter(writer, 1), "grey", "green")
    await heard(lambda event: event == FilesChanged((1,)))
    assert Canon(writer.project).facts() == []

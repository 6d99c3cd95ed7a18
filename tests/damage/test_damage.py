"""Files of the brain that are cut short, lost or out of date."""

import os

import pytest
from dulwich.repo import Repo

from tests.support import typed
from writingagent.brain import repository
from writingagent.brain.changes import proposal, submit
from writingagent.brain.episodes import Progress
from writingagent.domain.errors import BadInput, Damaged, explain


def version_file(project, number):
    return project.history(project.unit(1)).folder / f"{number:04}.md"


@pytest.mark.parametrize("left", [b"", b"The fir", b"\0\0\0\0"])
async def test_a_damaged_version_is_never_put_in_the_book(writer, left):
    project = writer.book("The first text.")
    typed(project, project.unit(1), "The second text.")
    version_file(project, 1).write_bytes(left)
    with pytest.raises(Damaged, match=r"0001\.md"):
        await writer.do("restore", chapter=1, v=1)
    assert writer.text(1) == "The second text."


def test_a_chapter_whose_version_is_lost_is_saved_again_before_it_is_replaced(writer):
    project = writer.book("My own words.")
    unit = project.unit(1)
    version_file(project, 1).unlink()
    typed(project, unit, "Other words.")
    assert project.history(unit).text(1) == "My own words."


def test_a_log_that_is_out_of_date_costs_no_text(writer):
    project = writer.book("One.")
    unit, log = project.unit(1), version_file(project, 1).with_name("history.json")
    old = log.read_bytes()
    for text in ("Two.", "Three."):
        typed(project, unit, text)
    log.write_bytes(old)
    project.manuscript.current(unit)
    assert {path.read_text().strip() for path in log.parent.glob("*.md")} == {"One.", "Two.", "Three."}


def test_a_text_with_windows_line_ends_is_the_same_when_read_back(writer):
    writer.book("One.\r\n\r\nTwo.")
    assert writer.text(1) == "One.\n\nTwo."
    assert len(writer.project.history(writer.project.unit(1)).versions) == 1


async def test_chapters_that_the_outline_lost_or_an_editor_emptied_are_named(writer, tmp_path):
    project = writer.book("One.", "Two.", "Three.")
    outline = project.folder / "outline.md"
    outline.write_text(outline.read_text().partition("## 3.")[0])
    project.manuscript.path(project.unit(2)).write_text("")
    exported = await writer.do("export", formats=["md"], output=tmp_path / "book.md")
    for said in (exported.notices, (await writer.do("status")).warnings):
        assert "u003-day-3.md" in said[0]
        assert "chapter 2 is empty" in said[1]


@pytest.mark.parametrize("name", ["HEAD", "index", "config"])
async def test_a_damaged_git_folder_does_not_stop_a_run(writer, name):
    await writer.write(chapters=1, words=100)
    (writer.home.user_folder / ".git" / name).write_bytes(b"\0" * 40)
    await writer.do("steer", note="More rain.")
    assert (await writer.do("run")).phase == "done"
    assert any(".git is damaged" in event.sentence() for event in writer.events)


async def test_state_of_the_wrong_type_and_a_lost_draft_count_as_missing(writer):
    await writer.write(chapters=1, words=100, command="new")
    run = writer.project.run_folder
    (run / "state.json").write_text('{"deliver": 7, "actions": 7, "seams": 7, "following": 7, "edits_read": 7}')
    (run / "episodes").mkdir(exist_ok=True)
    (run / "episodes" / "u001.json").write_text('{"drafts": [9], "current": 9}')
    assert (await writer.do("run", autonomous=True)).phase == "done"


def test_a_book_without_its_project_file_is_not_taken_for_no_book(writer):
    (writer.book("One.").folder / "project.toml").unlink()
    result = writer.cli("status")
    assert result.returncode == 2
    assert "format = 2" in " ".join(result.stderr.split())


async def test_bytes_that_are_not_text_are_bad_input(writer):
    writer.book("One.")
    with pytest.raises(UnicodeEncodeError) as raised:
        await writer.do("steer", note="caf\udce9")
    assert isinstance(explain(raised.value), BadInput)
    assert not writer.project.instructions


def test_git_locks_are_cleared_only_after_a_kill_of_our_own(writer):
    project, folder = writer.book("One."), writer.home.user_folder
    repository.commit(folder, "First")
    project.instruct("More rain.")
    (lock := folder / ".git" / "index.lock").touch()
    with pytest.raises(OSError, match=r"index\.lock"):
        repository.commit(folder, "Second")
    (folder / ".git.busy").touch()
    repository.commit(folder, "Second")
    assert not lock.exists()
    with Repo(str(folder)) as repo:
        assert repo[repo.head()].message == b"Second"


def test_a_new_review_never_replaces_one_that_waits(writer):
    reviews = writer.book("One.").reviews

    def opened():
        reviews.open(review := reviews.new("cap", "Why.", ("u001",), 1), "Body.")
        return review

    first, second = opened(), opened()
    reviews.path(first).unlink()
    third = opened()
    assert reviews.waiting() == [second, third]


@pytest.mark.parametrize("step", ["draft", "*"])
async def test_a_run_outlives_the_removal_of_the_unit_in_hand(writer, host, step):
    await writer.write(chapters=2, words=100, command="new")
    host.answers.flawed = {1}
    host.once(step, lambda _: writer.project.change_outline(lambda units: units[-1:]))
    status = await writer.do("run", autonomous=True)
    assert (status.phase, [unit.id for unit in status.units]) == ("done", ["u002"])


async def test_a_run_stops_at_an_emptied_outline(writer, host):
    (writer.book("One.").folder / "outline.md").write_text("")
    with pytest.raises(Damaged, match=r"u001-day-1\.md"):
        await writer.do("run", autonomous=True)
    assert not writer.project.units


async def test_search_works_where_its_index_cannot_be_written(writer):
    project = writer.book("The lamp went out.")
    project.cache.parent.mkdir(parents=True, exist_ok=True)
    project.cache.touch()
    assert (await writer.do("search", query="lamp")).data()[0]["unit"] == 1


@pytest.mark.skipif(os.name != "posix", reason="Only there can a program be started without a stream.")
@pytest.mark.parametrize("stream", [1, 2])
def test_a_closed_stream_does_not_stop_a_command(writer, stream):
    project = writer.book("One.")
    with writer.spawn("steer", "More rain.", preexec_fn=lambda: os.close(stream)) as process:
        assert process.wait(60) == 0
    assert project.instructions[0].text == "More rain."


async def test_a_diff_whose_text_is_lost_can_still_be_rejected(writer):
    project = writer.book("Vell is a town.")
    unit = project.unit(1)
    version = project.history(unit).add("Orm is a town.", "patch", "renamed", parent=1)
    review = submit(project, proposal(project, unit.id, 1, version.number, "Why.")).waiting
    version_file(project, version.number).unlink()
    project.reviews.path(review).with_suffix(".json").unlink()
    await writer.do("review", chapter=1, reject=True)
    assert not project.reviews.waiting()
    assert writer.text(1) == "Vell is a town."


async def test_a_damaged_draft_in_hand_is_put_back_as_it_was(writer):
    await writer.write(chapters=1, words=100, command="new")
    project, unit = writer.project, writer.project.unit(1)
    project.history(unit).add("A whole draft.", "draft", "draft 1")
    project.save_progress(unit, Progress(drafts=[1], current=1, accepted=True))
    version_file(project, 1).write_text("A wh")
    await writer.do("run", autonomous=True)
    assert writer.text(1) == "A whole draft."


@pytest.mark.skipif(os.name != "posix", reason="Windows makes up a folder for any name.")
def test_a_path_in_nobodys_home_is_bad_input(writer):
    writer.book("One.")
    assert writer.cli("export", "md", "--set", "export_dir=~no-such-user/books").returncode == 2


async def test_a_damaged_earlier_version_does_not_stop_canon_reading_an_edit(writer):
    project = writer.book("Mara kept the lamp.")
    await writer.do("sync")
    typed(project, project.unit(1), "Mara kept the boat.")
    version_file(project, 1).write_text("")
    assert (await writer.do("run", autonomous=True)).phase == "done"

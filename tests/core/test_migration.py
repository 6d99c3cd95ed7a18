"""A brain that release 1.0.0 wrote and left in the middle of things.

It has seven units. Dawn is drafted and not reviewed, and Day 7 waits on a contradiction. A revision of Day 1 and a
rename in Day 2 wait as diffs. Its steps are: 1 delete Day 6, which had a diff waiting; 2 merge Day 5 into Day 4;
3 split Day 3; 4 merge it again; 5 undo that; 6 insert Dawn.
"""

import errno
import json
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
from filelock import FileLock

from bench.standin.answers import MENDED, ending
from tests.support import Writer, hands
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.brain.steps import Steps
from writingagent.canon.store import Canon
from writingagent.domain.errors import Damaged
from writingagent.domain.events import Noticed
from writingagent.domain.fingerprints import digest, digest_of

PAUSED = Path(__file__).parents[1] / "fixtures" / "brain-1-paused.tar.gz"
ID = "a-harbour-town"
TITLES = ["Day 1", "Dawn", "Day 2", "Day 3", "Night 3", "Day 4", "Day 7"]
BACKUP = "versions/backups/format-1.tar.gz"
LOCKS = ("run/run.lock", "run/write.lock", "run/upgrade.lock")


def unpack(archive, folder):
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")


def contents(folder, *, without=LOCKS):
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in found.items() if not name.startswith(without)}


def change_json(path, change):
    record = json.loads(path.read_bytes())
    change(record)
    path.write_text(json.dumps(record, separators=(",", ":")))


def titles(writer):
    return [unit.title for unit in writer.project.units]


def upgrade_notices(writer):
    return [event for event in writer.events if isinstance(event, Noticed) and "upgraded" in event.text]


@pytest.fixture
def folder(writer, tmp_path):
    unpack(PAUSED, tmp_path / "home" / "brain")
    writer.set(drafts=1)
    return writer.home.user_folder / "projects" / ID


async def test_it_opens_whole_and_says_so_once(writer, folder):
    prose = ("chapters", "canon", "summaries")
    before = [contents(folder / name) for name in prose]
    status = await writer.do("status")
    assert titles(writer) == TITLES
    assert [unit.state for unit in status.units] == ["committed", "drafted", *["committed"] * 4, "review"]
    assert [review.kind for review in status.reviews] == ["contradiction", "diff", "diff"]
    assert [each.step for each in (await writer.do("undo", list_=True)).steps] == [6, 3, 2, 1]
    assert hands(writer.project, 3)[:2] == ("author", "engine")
    assert [n for n, hand in enumerate(hands(writer.project, 6)) if hand != "engine"] == [1]
    assert [contents(folder / name) for name in prose] == before
    assert not list(folder.rglob("*.damaged"))
    again = Writer(writer.environment)
    await again.do("status")
    assert (len(upgrade_notices(writer)), upgrade_notices(again)) == (1, [])


def test_what_was_only_said_in_words_becomes_fields(writer, folder):
    project = writer.project
    origins = {
        unit: [version.origin for version in project.history(unit).versions] for unit in ("u001", "u002", "u008")
    }
    assert origins == {
        "u001": ["draft", "revision", "revision"],
        "u002": ["draft", "typing", "rename"],
        "u008": ["structure"],
    }
    assert project.history("u001")[3].instruction == "Make it the bell rang."
    second_half = project.history("u008")[1]
    assert {taken.unit for taken in second_half.borrowed} == {"u003"} and second_half.models
    finding = project.history("u007")[1].critique.blocking[0]
    assert project.history("u007").text(1)[slice(*finding.anchor.span)] == finding.quote != ""


async def test_the_run_carries_on_and_pays_for_no_draft(writer, host, folder):
    draft = (folder / "versions/u009/0001.md").read_text().strip()
    await writer.do("review", number=1, fix=True)
    await writer.do("run")
    assert [unit.state for unit in (await writer.do("status")).units] == ["committed"] * 7
    assert host.calls("draft") == [] and writer.text(2) == draft and MENDED in writer.text(7)


async def test_a_draft_that_reached_only_the_journal_is_found_there(writer, host, folder):
    draft = (folder / "versions/u009/0001.md").read_text().strip()
    shutil.rmtree(folder / "versions/u009")
    change_json(folder / "run/episodes/u009.json", lambda progress: progress.update(drafts=[]))
    await writer.do("run")
    assert host.calls("draft") == [] and writer.text(2) == draft


async def test_a_journalled_draft_is_not_used_for_another_request(writer, host, folder):
    shutil.rmtree(folder / "versions/u009")
    change_json(folder / "run/episodes/u009.json", lambda progress: progress.update(drafts=[]))
    files.update(folder / "outline.md", lambda text: text.replace("The boats go out.", "The boats stay in."))
    await writer.do("run")
    assert ["The boats stay in." in call.text for call in host.calls("draft")] == [True]


async def test_an_edit_of_a_waiting_drafts_file_is_taken_in(writer, folder):
    await writer.do("status")
    files.update(folder / "versions/u007/0001.md", lambda text: f"I opened it so.\n\n{text}")
    assert writer.text(7).startswith("I opened it so.") and hands(writer.project, 7)[:2] == ("author", "engine")


async def test_waiting_diffs_rebase_and_can_be_undone(writer, folder):
    await writer.do("edit", chapter=3, after=1, text="Typed after the upgrade.")
    canon = contents(folder / "canon")
    await writer.do("review", chapter=3, accept=True)
    assert writer.text(3).startswith("Piet Reed was my own invention.\n\nTyped after the upgrade.")
    assert "Jonas" not in writer.text(3) and hands(writer.project, 3)[:3] == ("author", "author", "engine")
    assert contents(folder / "canon").keys() == canon.keys()
    await writer.do("review", chapter=1, accept=True)
    assert "the bell rang" in writer.text(1)
    await writer.do("undo")
    assert writer.text(1).endswith(ending(1))


def test_answers_are_parted_from_their_words(writer, folder):
    page = (folder / "reviews/0001-u007.md").read_text()
    answered = page.replace("answer: ''", "answer: 'dismiss: The tide: it came in.'")
    assert answered != page
    (folder / "reviews/answered/0009-u007.md").write_text(answered)
    reviews = writer.project.reviews
    rejected, dismissed = reviews.answered()
    assert (dismissed.answer, dismissed.words) == ("dismiss", "The tide: it came in.")
    assert rejected.answer == "rejected" and "the horn blew" in reviews.change(rejected).edits[0].text


async def test_every_old_step_undoes_with_its_canon_and_its_shelved_review(writer, folder):
    first = {n: (folder / f"versions/u00{n}/0001.md").read_text().strip() for n in (3, 6)}
    for _ in range(4):
        await writer.do("undo", including_mine=True)
    assert titles(writer) == [f"Day {n}" for n in range(1, 8)]
    assert (writer.text(3), writer.text(6)) == (first[3], first[6])
    assert writer.text(4).endswith(ending(4)) and writer.text(5).endswith(ending(5)) and "Jonas" not in writer.text(5)
    statements = [fact.statement for _, fact in Canon(writer.project).facts(6)]
    assert [sum(f"k{n}x" in statement for statement in statements) for n in range(1, 7)] == [1] * 6
    await writer.do("review", chapter=6, accept=True)
    assert "the gong rang" in writer.text(6)


async def test_an_old_undo_can_be_taken_back(writer, folder):
    (folder / "versions/steps/0006.json").unlink()
    await writer.do("undo", reverse=True)
    assert "Night 3" not in titles(writer) and writer.text(4).endswith(ending(3))


async def test_a_step_that_a_kill_left_pending_is_finished(writer, folder):
    steps = folder / "versions/steps"
    for later in ("0004.json", "0005.json", "0006.json"):
        (steps / later).unlink()
    (steps / "0003.json").rename(steps / "pending.json")
    (folder / "chapters/u008-night-3.md").unlink()
    change_json(folder / "versions/u008/history.json", lambda log: log.update(head=0))
    await writer.do("status")
    assert writer.text(5).endswith(ending(3)) and Steps(folder).reached("canon") == 3
    await writer.do("undo")
    assert "Night 3" not in titles(writer)


def test_state_is_typed_and_keeps_its_fingerprints(writer, folder):
    summary = (folder / "summaries/u001.md").read_text().rpartition("---")[2].strip()
    unit = json.loads((folder / "versions/steps/0001.json").read_bytes())["before"][0]
    (folder / "run/faults.json").write_text('{"genre":"","faults":[{"gate":"voice","problem":"Flat."}]}')
    old = {
        "pause": True,
        "question": None,
        "direction": "two",
        "drafted matter/blurb.md": "abc",
        "restyling": {"from": "elsewhere", "layers": {"persona": "plain"}, "bases": {"u001": 1}},
        "faults_studied": [digest("Fault(gate='voice', problem='Flat.')")],
        "divergence_settled": {"u001": digest(unit["purpose"], str(tuple(unit["beats"])), summary)},
    }
    change_json(folder / "run/state.json", lambda state: state.update(old))
    state, first = writer.project.state, writer.project.unit(1)
    assert (state.pause, state.outlined, state.question, state.direction) == (True, True, "", 0)
    assert state.drafted == {"matter/blurb.md": "abc"} and state.restyle.source == "elsewhere"
    assert state.faults_studied == [digest("Flat.")] and digest_of(first) in state.as_outlined
    assert state.divergence_settled == {"u001": digest(first.purpose, *first.beats, summary)}


def test_a_clone_has_unknown_authorship(writer, folder):
    for name in ("versions", "run", "summaries"):
        shutil.rmtree(folder / name)
    assert {hand for number in (1, 3, 4, 5, 6) for hand in hands(writer.project, number)} == {"unknown"}


async def test_authorship_and_spending_survive_a_clone_made_afterwards(writer, folder):
    spent, whose = (await writer.do("status")).usd, hands(writer.project, 6)
    for name in ("versions", "run"):
        shutil.rmtree(folder / name)
    clone = Writer(writer.environment)
    assert (await clone.do("status")).usd == spent > 0 and hands(clone.project, 6) == whose


def test_a_recovered_history_is_unknown_and_what_was_typed_since_is_not(writer, folder):
    def recovered(log):
        log["versions"][0].update(by="author", why="recovered")
        for version in log["versions"]:
            version["hands"] = ["author"] * len(version["hands"])

    change_json(folder / "versions/u002/history.json", recovered)
    assert hands(writer.project, 3)[0] == "author" and set(hands(writer.project, 3)[1:]) == {"unknown"}


def test_a_torn_history_is_rebuilt_and_upgrades_only_once(writer, folder):
    for path in folder.glob("versions/u*/history.json"):
        path.write_bytes(path.read_bytes()[:-9])
    Home(writer.environment).open(ID)
    assert set(hands(writer.project, 1)) == {"unknown"}
    assert [path.name for path in (folder / BACKUP).parent.iterdir()] == ["format-1.tar.gz"]


def test_histories_are_upgraded_when_git_brings_the_new_format_from_another_computer(writer, folder):
    files.update(folder / "project.toml", lambda text: text.replace("format = 1", "format = 2"))
    assert hands(writer.project, 3)[:2] == ("author", "engine") and len(Steps(folder).all()) == 6


async def test_a_project_in_the_trash_is_upgraded_when_it_is_recovered(writer, folder):
    (writer.home.user_folder / "trash").mkdir()
    folder.rename(writer.home.user_folder / "trash" / f"{ID}@2027-01-01T000000-0")
    assert len((await writer.do("recover", id=ID)).reviews) == 3


async def test_the_backup_is_the_project_as_it_was(writer, folder, tmp_path):
    before = contents(folder)
    await writer.do("undo")
    assert str(folder / BACKUP) in upgrade_notices(writer)[0].text
    later = folder.rename(tmp_path / "later")
    unpack(later / BACKUP, folder)
    assert contents(folder) == before
    assert titles(Writer(writer.environment)) == TITLES


class Killed(BaseException):
    pass


def test_a_kill_at_any_write_is_harmless(writer, folder, monkeypatch, tmp_path):
    """Now and then the second attempt is killed too, while it takes back the first."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
    # One file of each kind is enough.
    kept = ("project.toml", "outline.md", "run/state.json", "run/spend.jsonl", "versions/steps/0001.json")
    for name in contents(folder):
        if name not in kept and "u002" not in name and "u009" not in name:
            (folder / name).unlink()
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    before = contents(folder)
    pristine = shutil.copytree(folder, tmp_path / "pristine")
    ignored = (*LOCKS, BACKUP)
    Home(writer.environment).open(ID)
    whole, replace, left = contents(folder, without=ignored), Path.replace, [0]

    def dying(path, target):
        left[0] -= 1
        if left[0] == 0:
            raise Killed
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", dying)
    kills = 0
    while True:
        shutil.rmtree(folder)
        shutil.copytree(pristine, folder)
        left[0] = kills + 1
        try:
            Home(writer.environment).open(ID)
        except Killed:
            kills += 1
        else:
            break
        if kills % 3 == 0:
            left[0] = kills // 3
            with suppress(Killed):
                Home(writer.environment).open(ID)
        left[0] = 0
        Home(writer.environment).open(ID)
        assert contents(folder, without=ignored) == whole, kills
        with tarfile.open(folder / BACKUP) as tar:
            saved = {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}
        assert {name: content for name, content in saved.items() if not name.startswith("spending/")} == before, kills
    assert kills > 15


def test_what_the_earlier_release_set_aside_after_a_kill_comes_back(writer, folder, monkeypatch):
    write = files.write

    def dying(path, *arguments, **options):
        if path.name == "project.toml":
            raise Killed
        write(path, *arguments, **options)

    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(files, "write", dying)
        Home(writer.environment).open(ID)
    (folder / "versions/u002/history.json").rename(folder / "versions/u002/history.damaged")
    assert [version.origin for version in writer.project.history("u002").versions] == ["draft", "typing", "rename"]
    assert not list(folder.rglob("*.damaged"))


def test_a_run_of_the_earlier_release_is_not_disturbed(writer, folder):
    before = contents(folder)
    with FileLock(folder / LOCKS[0]), FileLock(folder / LOCKS[1]), pytest.raises(Damaged, match="still writing"):
        writer.home.open(ID)
    assert contents(folder) == before


def test_a_brain_that_cannot_be_written_says_what_to_do(writer, folder, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    before = contents(folder)
    monkeypatch.setattr(files, "write", refuse)
    with pytest.raises(Damaged, match="Make the folder writable"):
        writer.home.open(ID)
    assert contents(folder) == before


def test_a_current_project_loads_no_migration(writer):
    project = writer.book("One.")
    code = (
        "import os, sys; from writingagent.brain.home import Home; "
        f"Home(os.environ).open('{project.id}'); print([name for name in sys.modules if 'migrations' in name])"
    )
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | writer.environment, capture_output=True)
    assert done.stdout.strip() == b"[]"

"""Only choosing, making or importing a project changes the one that the next command reaches."""

import json
import shlex

import pytest

from tests.cockpit.driving import seated
from writingagent.api import AsyncAgent


@pytest.fixture
def other(writer):
    """A second book, beside the current one, whose id is `mine`."""
    project = writer.book("The other opening.", title="Other")
    writer.book("My opening.", title="Mine")
    return project


def hints(ran):
    commands = [line.partition("writing-agent ")[2] for line in ran.stdout.splitlines()]
    return [shlex.split(command, comments=True) for command in commands if command]


@pytest.mark.parametrize(
    "words",
    [
        "status --project other",
        "run --yes --project other",
        "--line --project other",
        "demo --yes",
        "new Anything --demo --yes",
    ],
)
def test_a_command_on_another_project_leaves_the_current_one(writer, other, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = writer.cli(*words.split())
    assert ran.returncode == 0, ran.stderr
    assert writer.home.last_used() == "mine"


def test_a_restyled_copy_of_a_named_project_is_not_made_current(writer, other):
    ran = writer.cli("restyle", "--yes", "--register", "literary-fiction", "--project", "other")
    assert "read --project other-2" in ran.stdout, ran.stderr
    assert writer.home.last_used() == "mine"


def test_using_and_importing_change_it(writer, other, tmp_path):
    writer.cli("use", "other")
    assert writer.home.last_used() == "other"
    (file := tmp_path / "third.md").write_text("# Chapter 1\n\nOne.\n\n# Chapter 2\n\nTwo.\n")
    made = json.loads(writer.cli("import", file, "--yes", "--json").stdout)
    assert writer.home.last_used() == made["id"] != "other"


async def test_with_none_chosen_neither_the_demo_nor_a_look_chooses(writer, other):
    (writer.home.user_folder / ".last").unlink()
    await writer.do("run")
    await writer.do("demo")
    (other.folder / "notes.md").write_text("A new file.")
    assert writer.home.last_used() == "mine"


async def test_a_program_leaves_the_current_project(writer, other):
    await AsyncAgent(environment=writer.environment).open("other").run(autonomous=True)
    assert writer.home.last_used() == "mine"


def test_hints_lead_to_the_project_that_gave_them(writer, other, tmp_path):
    read, setup = hints(writer.cli("demo", "--yes", "--output", tmp_path / "demo.md"))
    assert "Ruth Maddern" in writer.cli(*read).stdout
    assert setup == ["setup"]
    undo = hints(writer.cli("chapter", "retitle", "--chapter", 1, "--title", "Changed", "--project", "other"))[0]
    assert other.unit(1).title == "Changed"
    writer.cli(*undo)
    assert other.unit(1).title == "Day 1"
    assert json.loads(writer.cli("pause", "--project", "other", "--json").stdout)["next"][0]["project"] == "other"
    assert "--project" not in writer.cli("status").stdout


def test_an_error_that_names_a_command_names_the_project(writer, other):
    assert "--project other" in writer.cli("review", "--accept", "--project", "other", "--line").stderr


def test_line_mode_stays_on_its_book_and_its_steps_reach_the_other(writer, other):
    typed = "chapter retitle --chapter 1 --title Changed --project other", "next", "chapter 1"
    said = writer.cli("--line", stdin="\n".join(typed) + "\n").stdout
    assert "Undone" in said and other.unit(1).title == "Day 1"
    assert "My opening." in said and writer.home.last_used() == "mine"


def test_a_link_in_line_mode_reads_the_book_that_it_is_from(writer, other):
    typed = "search opening --project other", "1", "go", "status"
    said = writer.cli("--line", stdin="\n".join(typed) + "\n").stdout
    assert said.count("The other opening.") >= 2 and "My opening." not in said


async def test_the_cockpit_stays_on_its_book_and_its_steps_reach_the_other(writer, other):
    async with seated(writer) as seat:
        await seat.type(":search opening --project other\n", then="The other opening.")
        found = seat.workspace.pane.view
        await seat.press("enter", then=lambda: seat.workspace.pane.view is not found)
        await seat.pilot.pause()
        assert "The other opening." in seat.screen
        await seat.type(":chapter retitle --chapter 1 --title Changed --project other\n", then="Done: Retitle")
        await seat.idle()
        await seat.app.run_action("suggested")
        await seat.until(lambda: other.unit(1).title == "Day 1")
        await seat.idle()
        assert seat.workspace.project.id == writer.session.project_id == writer.home.last_used() == "mine"
        await seat.type(":use other\n", then=lambda: seat.workspace and seat.workspace.project.id == "other")
        await seat.idle()
    assert writer.home.last_used() == "other"


async def test_the_demo_in_the_cockpit_is_shown_and_not_made_current(writer, other):
    async with seated(writer) as seat:
        await seat.type(":demo --yes\n", then=lambda: seat.workspace and seat.workspace.project.demo)
        await seat.idle()
    assert writer.home.last_used() == "mine"


async def test_a_run_on_another_project_asks_without_opening_it(writer, other):
    await writer.write(command="new", chapters=1)
    planned = writer.project
    planned.store_settings({"approve_each": True, "autonomous": False, "drafts": 1})
    await writer.do("use", id="mine")
    async with seated(writer) as seat:
        await seat.type(f":run --project {planned.id}\n", then="Approve as it is")
        await seat.press("a")
        await seat.idle()
        assert seat.workspace.project.id == writer.session.project_id == "mine"
    assert planned.manuscript.chapters()

"""What is called deleted is gone, or the message says where it still is."""

import shutil

import pytest

from writingagent.brain import files, repository
from writingagent.brain.cache import command_history
from writingagent.learning.corrections import Log
from writingagent.research.services import Services


def holding(writer, word):
    found = (path for path in writer.home.brain.parent.rglob("*") if path.is_file())
    return [path for path in found if word.encode() in path.read_bytes()]


async def test_a_deleted_projects_words_are_only_in_the_trash(writer):
    writer.book("The HERON stays.", title="Other")
    await writer.do("search", query="stays")
    project = writer.book("My sister OKAPI did it.")
    await writer.do("search", query="sister")
    files.write(command_history(writer.home), "search OKAPI")
    files.write(writer.session.run_folder / "edits" / "a.md", "OKAPI")
    Services(writer.home, writer.home.settings).keep("page", "OKAPI")
    writer.session.yes = True
    said = (await writer.do("delete")).message
    assert "until you delete that folder" in said and "git" not in said.partition("\n")[2]
    await writer.do("recover", id=project.id)
    assert "OKAPI" in str((await writer.do("search", query="sister")).data())
    await writer.do("delete")
    shutil.rmtree(writer.home.user_folder / "trash")
    assert holding(writer, "OKAPI") == []
    assert any(writer.home.cache in path.parents for path in holding(writer, "HERON"))


async def test_deleting_a_project_names_what_stays(writer):
    Log(writer.home).add(writer.book("One."), "instruction", "Less rain.")
    files.write(writer.home.run_folder / "edits" / "a.md", "Typed.")
    repository.commit(writer.home.user_folder, "First")
    writer.session.yes = True
    said = (await writer.do("delete")).message
    for place in ("1 correction", writer.home.run_folder / "edits", writer.home.user_folder / ".git"):
        assert str(place) in said


@pytest.mark.parametrize("command", ["corrections forget", "skill forget", "unprefer"])
async def test_forgetting_says_how_to_be_rid_of_the_history(writer, command):
    home, log = writer.home, Log(writer.home)
    log.add(writer.book("One."), "instruction", "Less rain.")
    await writer.do("prefer", text="No puns.")
    files.write(home.user_folder / "skills" / "mine" / "SKILL.md", "---\ndescription: Always.\n---\n\nBe brief.")
    repository.commit(home.user_folder, "First")
    writer.session.yes = True
    arguments = {
        "corrections forget": {"id": log.all()[0].id},
        "skill forget": {"name": "mine"},
        "unprefer": {"text": "No puns."},
    }
    said = (await writer.do(command, **arguments[command])).message
    assert f"Deleting {home.user_folder / '.git'}" in said


async def test_a_forgotten_key_that_the_environment_still_gives_is_named(writer):
    files.write(writer.home.config / "keys.toml", 'WRITINGAGENT_API_KEY = "stored-key"\n')
    said = (await writer.do("keys forget", name="WRITINGAGENT_API_KEY")).message
    assert "still set in your environment" in said


async def test_a_forgotten_preference_is_only_where_the_message_says(writer):
    writer.set(log_prompts=True)
    text = 'Call it "OKAPI" throughout.'
    await writer.do("prefer", text=text)
    await writer.write(chapters=1)
    files.write(command_history(writer.home), f"status\nprefer {text}")
    said = (await writer.do("unprefer", text=text)).message
    left = holding(writer, "OKAPI")
    assert left and all(str(path) in said or str(path.parent) in said for path in left)
    assert files.read(command_history(writer.home)) == "status"


@pytest.mark.parametrize("logged", [False, True])
async def test_a_forgotten_conversation_is_only_where_the_message_says(writer, host, logged):
    writer.set(log_prompts=logged)
    project = writer.book("One.")
    host.always("assistant", {"answer": "The HERON did."})
    await writer.do("ask", question="Did OKAPI do it?")
    files.write(command_history(writer.home), "ask Did OKAPI do it?")
    said = (await writer.do("ask", reset=True)).message
    log, journal = project.run_folder / "prompts.jsonl", project.run_folder / "journal"
    assert holding(writer, "OKAPI") == [log] * logged
    assert (str(log) in said) == logged
    assert {path.parent for path in holding(writer, "HERON") if path != log} == {journal}
    assert str(journal) in said

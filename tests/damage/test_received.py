"""A project that someone else has sent."""

import pytest

from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.brain.steps import Step
from writingagent.brain.toml import update_toml
from writingagent.domain.errors import BadInput


def received(writer, **settings):
    project = writer.book("One.")
    update_toml(project.folder / "project.toml", lambda head: head | {"settings": settings})
    return project


@pytest.mark.parametrize("key", ["base_url", "service_urls"])
async def test_its_addresses_are_refused_until_they_are_confirmed_or_dropped(writer, host, key):
    value = {"base_url": f"{host.url}/other", "service_urls": f"tavily={host.url}"}[key]
    received(writer, **{key: value})
    with pytest.raises(BadInput, match="not chosen on this computer"):
        await writer.do("run")
    assert not host.asked
    await writer.do("config", key=key, value=value, here=True)
    assert getattr(writer.session.settings, key) == value
    received(writer, **{key: value + "/more"})
    await writer.do("config", key=key, reset=True, here=True)
    assert value not in getattr(writer.session.settings, key)


def test_its_consent_private_hosts_and_folders_are_not_obeyed(writer, tmp_path):
    theirs = {"research": "deep", "images": "on", "trusted_hosts": "intranet", "export_dir": str(tmp_path)}
    received(writer, **theirs, max_revisions=4)
    settings = writer.session.settings
    assert [getattr(settings, key) for key in theirs] == ["off", "off", "", ""]
    assert settings.max_revisions == 4


async def test_it_cannot_name_a_file_for_a_run_to_replace(writer, tmp_path):
    (mine := tmp_path / "mine.md").write_text("My other novel.")
    (received(writer).run_folder / "state.json").write_text(f'{{"deliver": "{mine.as_posix()}"}}')
    assert (await writer.do("run", autonomous=True)).phase == "done"
    assert mine.read_text() == "My other novel."


def test_its_unsaved_typing_stays_inside_it(writer, tmp_path):
    project, outside = received(writer), tmp_path / "outside.md"
    files.save(
        project.run_folder / "typing" / "a.json", {"page": {"path": str(outside)}, "base": "", "text": "Theirs."}
    )
    Home(writer.environment).open(project.id)
    assert not outside.exists()
    assert (project.folder / "recovered-a.md").read_text() == "Theirs."


def test_its_unfinished_step_moves_nothing_outside_it(writer, tmp_path):
    project = received(writer)
    (mine := tmp_path / "mine.md").write_text("My other novel.")
    step = Step(1, "Move", "", moves=((str(mine), "taken.md"),))
    files.save(project.folder / "versions" / "steps" / "pending.json", step)
    with pytest.raises(BadInput, match="outside its project"):
        Home(writer.environment).open(project.id)
    assert mine.exists()

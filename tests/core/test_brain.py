import json
import random
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.standin.answers import ending
from tests.support import hands, typed
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.brain.outline import parse_outline, rewrite_outline
from writingagent.domain.book import Unit
from writingagent.domain.errors import BadInput, Conflict, Damaged


def test_a_write_refuses_a_file_that_changed(tmp_path):
    (path := tmp_path / "page.md").write_text("the author's")
    with pytest.raises(Conflict):
        files.write(path, "ours", replacing="what we read")
    assert [p.read_text() for p in tmp_path.iterdir()] == ["the author's"]


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "page.md").touch(0o600)
    mode = path.stat().st_mode
    files.write(path, "new")
    assert path.stat().st_mode == mode


def test_an_outside_edit_is_a_version_and_each_paragraph_keeps_its_writer(writer):
    project = writer.book("One stays.\n\nTwo is changed here.", by="engine")
    unit = project.unit(1)
    project.manuscript.path(unit).write_bytes("\ufeffOne stays.\r\n\r\nTwo is altered here.\r\n\r\nMine.".encode())
    assert hands(project, 1) == ("engine", "edited", "author")


def test_a_clash_keeps_the_authors_side_and_offers_the_other(writer):
    project = writer.book("The first line.\n\nThe second line.", by="engine")
    unit = project.unit(1)
    typed(project, unit, "The opening line.\n\nThe second engine line.", by="engine")
    typed(project, unit, "The last line.\n\nThe second line.", base="The first line.\n\nThe second line.")
    assert writer.text(1) == "The last line.\n\nThe second engine line."
    assert [review.kind for review in project.reviews.waiting()] == ["diff"]


def test_a_lost_history_is_rebuilt_from_the_record_or_else_declared_unknown(writer):
    project = writer.book("Text.", by="engine")
    (project.folder / "versions" / "u001" / "history.json").write_text("{broken")
    assert hands(project, 1) == ("engine",)
    shutil.rmtree(project.folder / "versions")
    shutil.rmtree(project.folder / "authorship")
    (project.folder / "summaries").mkdir()
    (project.folder / "summaries" / "u001.md").write_text("It was read.")
    assert hands(project, 1) == ("unknown",)


def test_a_format_that_is_not_known_is_left_alone(writer):
    (writer.book("Text.").folder / "project.toml").write_text("format = 99\n")
    with pytest.raises(Damaged, match="format 99"):
        Home(writer.environment).open("the-harbour")


async def test_a_misspelt_setting_is_an_error_that_names_it(writer):
    writer.book("Text.")
    (writer.home.config / "settings.toml").write_text("max_uds = 1\n")
    with pytest.raises(BadInput, match=r"max_uds.*Did you mean max_usd"):
        await writer.do("run")


async def test_delete_is_confirmed_and_recoverable(writer):
    project = writer.book("Text.")
    with pytest.raises(BadInput):
        await writer.do("delete")
    writer.answers(plain=["yes"])
    await writer.do("delete")
    assert writer.home.project_ids() == []
    await writer.do("recover", id=project.id)
    assert writer.text(1) == "Text."


async def test_a_brain_works_at_another_path_and_has_a_git_history(writer, host, tmp_path):
    await writer.write(chapters=1)
    shutil.move(tmp_path / "home", tmp_path / "moved")
    writer.environment["WRITINGAGENT_HOME"] = str(tmp_path / "moved")
    status = json.loads(writer.cli("status", "--json").stdout)
    assert status["units"][0]["path"].startswith(str(tmp_path / "moved"))
    from dulwich.repo import Repo

    with Repo(tmp_path / "moved" / "brain" / "users" / "default") as repo:
        assert any(b"/chapters/u001" in name for name in repo.open_index())


async def test_a_second_run_is_refused(writer):
    with writer.book("Text.").running():
        refused = writer.cli("run")
    assert refused.returncode == 1 and "another run" in refused.stderr


async def test_killed_runs_lose_nothing_and_pay_for_no_answered_call_again(writer, host):
    host.answers.flawed, host.speed, dice = {2}, 200, random.Random(1)
    await writer.write(command="new")
    for _ in range(3):
        until = len(host.asked) + dice.randint(2, 4)
        with writer.spawn("run", "--autonomous") as process:
            while len(host.asked) < until and process.poll() is None:
                time.sleep(0.002)
            process.kill()
    assert (await writer.do("run")).phase == "done"
    assert all(writer.text(n).count(ending(n)) == 1 for n in (1, 2, 3))
    # 2 + 1 + 2 drafts, 4 reviews, a patch and 3 readings, none paid twice. An answer that was
    # pieced together from before a kill stays unfinished in the ledger, so there may be fewer.
    steps = [c.step for c in writer.project.ledger.charges() if not c.error]
    assert all(steps.count(step) <= most for step, most in {"draft": 5, "review": 4, "patch": 1, "extract": 3}.items())


line = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=12).filter(lambda s: ";" not in s)


@given(st.lists(st.tuples(line, line, st.lists(line, max_size=3), st.lists(line, max_size=3)), max_size=4))
def test_an_outline_reads_back_as_written(given_units):
    units = tuple(Unit(f"u{n:03}", t, n, p, tuple(b), tuple(c)) for n, (t, p, b, c) in enumerate(given_units, 1))
    assert parse_outline(rewrite_outline("", lambda _: units)).units == units

"""A project's lifetime spending follows the brain, and is counted once."""

import shutil

import pytest

from bench.standin import Raw
from tests.support import Writer
from writingagent.brain import repository
from writingagent.brain.journal import Charge
from writingagent.engine.revise.restyle import copy_for

AT = "2026-01-01T00:00:00+00:00"


@pytest.fixture
def clone(writer, host, git, tmp_path):
    def make():
        other = Writer(host.environment(tmp_path / "laptop"))
        git("clone", ".", str(other.home.user_folder))
        return other

    return make


def billed(host):
    return pytest.approx(sum(asked.usd for asked in host.asked), abs=1e-7)


def pay(project, run, usd):
    project.ledger.add(Charge(AT, f"{AT}-{run}", "writer", "draft", "", "mine", 1, 1, 1000, 0, 500, usd, id=run))
    project.ledger.save_totals()


async def test_a_clone_knows_what_was_spent_and_obeys_the_cap(writer, host, clone):
    writer.set(auto_promote=True)
    await writer.write(chapters=2)
    laptop = clone()
    assert (await laptop.do("status")).usd == billed(host)
    for options in ({}, {"all": True}):
        spent = await laptop.do("spend", **options)
        assert (spent.usd, spent.requests, spent.elsewhere) == (billed(host), len(host.asked), len(host.asked))
        assert all(sum(share.usd for share in shares) == billed(host) for shares in spent.by.values())
    laptop.set(max_usd=spent.usd)
    assert "would pass max_usd" in (await laptop.do("continue", chapters=1)).paused
    assert len(host.asked) == spent.requests


async def test_a_run_that_pauses_is_committed(writer, host, git, clone):
    await writer.write(chapters=3, command="new")
    assert clone().project.ledger.total() == billed(host)
    host.once("draft", None)
    host.always("draft", Raw(status=402, body={"error": "insufficient credits"}))
    assert (await writer.do("run", autonomous=True)).paused
    assert git("log", "-1", "--format=%s").endswith("Pause")
    assert git("status", "--porcelain") == ""


async def test_losing_the_run_folder_loses_no_spending(writer, host):
    await writer.write(chapters=1)
    shutil.rmtree(writer.project.run_folder)
    assert writer.project.ledger.total() == billed(host)
    await writer.do("seo")
    assert writer.project.ledger.total() == billed(host)


def test_two_computers_merge_without_conflict_even_from_one_ledger(writer, git, clone):
    pay(writer.book("One."), "a", 1)
    repository.commit(writer.home.user_folder, "First")
    laptop = clone()
    shutil.copytree(writer.project.run_folder, laptop.project.run_folder)
    for computer, run, usd in ((writer, "b", 2), (laptop, "c", 4)):
        pay(computer.project, run, usd)
        repository.commit(computer.home.user_folder, "More")
    git("pull", "--no-rebase", "--no-edit", folder=laptop.home.user_folder)
    assert (writer.project.ledger.total(), laptop.project.ledger.total()) == (3, 7)


def test_a_ledger_with_no_totals_gets_them_once(writer):
    pay(project := writer.book("One."), "a", 1)
    shutil.rmtree(project.folder / "spending")
    for _ in range(2):
        project.ledger.save_totals()
        assert project.ledger.total() == 1
    project.ledger.path.unlink()
    assert project.ledger.total() == 1


def test_an_older_copy_of_the_ledger_lowers_nothing(writer):
    pay(project := writer.book("One."), "a", 1)
    backup = project.ledger.path.read_bytes()
    pay(project, "a", 2)
    pay(project, "b", 4)
    project.ledger.path.write_bytes(backup)
    pay(project, "c", 8)
    assert project.ledger.total() == 14


async def test_calls_of_unknown_cost_can_be_priced_without_their_ledger(writer):
    pay(project := writer.book("One."), "a", None)
    project.ledger.path.unlink()
    pay(project, "b", None)
    assert project.ledger.total() is None
    assert "2 earlier calls" in (await writer.do("models price", model="mine", input=1000, output=2000)).message
    assert project.ledger.total() == 4


def test_a_copy_for_restyling_starts_at_nothing(writer):
    pay(project := writer.book("One."), "a", 1)
    assert copy_for(writer.home, project, {"register": "literary"}).ledger.total() == 0

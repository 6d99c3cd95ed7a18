import asyncio
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from bench.standin.answers import FLAW
from writingagent import Agent, AsyncAgent, AsyncProject, BadInput, Project
from writingagent.api.waiting import wait

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8"), re.S)
PRINTED = (r"ferry\.epub \d+", "Fair Measure", r"ferry\.html", r"(?s)\S+ True.*\S+ True", "done", "mean max_usd")


@pytest.fixture
def agent(writer):
    return Agent(environment=writer.environment, drafts=1)


@pytest.mark.parametrize(("example", "printed"), list(zip(EXAMPLES, PRINTED, strict=True)), ids=range(len(EXAMPLES)))
def test_every_example_in_the_docs_runs(cli, example, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert re.search(printed, capsys.readouterr().out)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, writingagent; print(*(m for m in sys.modules if m.startswith(('writingagent.', 'msgspec'))))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


async def test_the_blocking_form_works_inside_a_running_loop(agent, host):
    project = agent.create(
        "A harbour", chapters=1, words=200, approach=lambda found: found[2], requirements={"No": "gulls"}
    )
    assert project.run().title == "The Toll" and "No: gulls" in host.calls("draft")[0].text
    assert [found.id for found in agent.projects()] == [project.id]


async def test_two_projects_run_at_once_and_stay_apart(writer, host):
    both_drafting = threading.Barrier(2, timeout=60)

    def meet(_):
        both_drafting.wait()

    host.once("draft", meet, meet)
    agent, heard = AsyncAgent(environment=writer.environment, drafts=1), {"Apples": [], "Pears": []}
    results = await asyncio.gather(
        *(agent.write(name, title=name, chapters=1, words=200, progress=heard[name].append) for name in heard)
    )
    assert not both_drafting.broken and all(heard.values())
    for name, result in zip(heard, results, strict=True):
        assert result.status.done and result.status.title == name and name in result.path.read_text("utf-8")
    assert not any("Apples" in asked.text and "Pears" in asked.text for asked in host.asked)


def test_a_paused_run_is_a_status_and_force_approves(agent, host):
    host.answers.flawed = (1,)
    project = agent.create("A harbour", chapters=2, words=400)
    status = project.run()
    assert (bool(status.paused), status.pending_review, status.unit, status.committed) == (True, True, 1, 0)
    assert project.run(force=True).done and FLAW in project.read(1)


def test_the_authors_words_change_only_when_confirmed(agent, writer, host):
    project = agent.open(writer.book("It rained.").id)
    host.always("patch", {"edits": [{"find": "rained", "replace": "snowed"}]})
    project.revise(1, "colder", confirm=lambda before, after: False)
    assert project.read(1) == "It rained."
    project.revise(1, "much colder", confirm=lambda before, after: (before, after) == ("It rained.", "It snowed."))
    assert project.read(1) == "It snowed."
    with pytest.raises(BadInput, match="mean status"):
        project.do("statsu")


def test_every_async_method_has_its_blocking_form():
    for slow, quick in ((AsyncProject, Project), (AsyncAgent, Agent)):
        assert {name for name in vars(slow) if name[0] != "_"} == {name for name in vars(quick) if name[0] != "_"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs pthread_kill")
def test_ctrl_c_cancels_the_work_and_lets_it_tidy_up():
    tidied = []

    async def work():
        try:
            await asyncio.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            tidied.append(True)
            raise

    with pytest.raises(KeyboardInterrupt):
        wait(work())
    assert tidied

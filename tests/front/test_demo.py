import json
import socket
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from writingagent.hosts.calls import Call
from writingagent.hosts.demo_script import script


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    tried = []

    def refuse(name, *_, **__):
        tried.append(name)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert not tried


def test_the_demo_escalates_patches_and_exports_with_no_host(cli, writer, host, tmp_path):
    ran = cli("demo", "--yes", "--output", tmp_path / "demo.md", "--set", "research=deep", "--set", "learn=true")
    flaw, book = script().chapters[1].flaw, (tmp_path / "demo.md").read_text(encoding="utf-8")
    assert ran.status == 0 and not host.asked
    assert "Chapter 2 needs you. The draft contradicts" in ran.err and "{+She had the telephone" in ran.out
    assert "nobody to ring" in book and flaw["quote"] not in book and "scripted demo" in book.lower()
    assert "no script for this" not in book and "no script" not in ran.err
    status = json.loads(cli("status", "--json").out)
    assert status["demo"] and not status["reviews"] and not any(unit["unresolved"] for unit in status["units"])
    facts = json.loads(cli("memory", "--json").out)["facts"]
    assert {f["statement"] for f in facts if f["verified"]} >= {
        f["statement"] for c in script().chapters for f in c.facts
    }


async def test_the_demo_is_never_chosen_silently_and_never_leaks(writer, host):
    writer.answers(escalation=["fix"])
    await writer.do("demo")
    await writer.do("revise", chapter=1, instruction="Always mention saffron")
    assert not host.asked
    await writer.write(chapters=1)
    prompts = "\n".join(asked.text for asked in host.asked)
    assert host.calls("draft") and not writer.project.demo
    assert not any(word in prompts for word in ("Maddern", "Tregear", "saffron", "Scripted demo"))


def test_demo_after_a_command_uses_the_demo_and_leaves_real_projects_alone(cli, writer, host):
    real = writer.book("Mine.")
    assert "Ruth Maddern" in cli("read", "--chapter", 1, "--demo").out
    assert cli("run", "--demo", "--project", real.id).status == 2
    ran = cli("write", "My own topic", "--demo", "--yes")
    assert ran.status == 0 and "your topic is not used" in ran.err and not host.asked
    assert real.manuscript.text(real.unit(1)) == "Mine."


def test_a_demo_left_at_its_escalation_is_taken_up_again(cli, writer):
    assert cli("run", "--demo").status == 3
    assert cli("--demo", "--yes").status == 0
    assert writer.home.project_ids() == ["fair-measure"]


async def test_a_step_with_no_script_gets_a_valid_labelled_answer(writer):
    class Part(BaseModel):
        score: int = Field(ge=1, le=5)
        kind: Literal["a", "b"]

    class Shape(BaseModel):
        verdict: str
        parts: list[Part] = Field(min_length=2)
        findings: list[str]
        maybe: str | None = None

    writer.session.demo = True
    models, call = await writer.session.models(), Call("critic", "unheard-of", "", ("Anything.",))
    found = await models.structured(call, Shape)
    assert found.verdict.startswith("Scripted demo") and len(found.parts) == 2 and not found.findings
    assert (await models.prose(Call("writer", "unheard-of", "", ("More.",)))).text.startswith("Scripted demo")
    assert sum("unheard-of step has no script" in event.sentence() for event in writer.events) == 1


def test_the_unattended_demo_ends_even_when_a_finding_cannot_be_mended(cli):
    ran = cli("demo", "--yes", "--json", "--set", "min_insight=5")
    status = json.loads(ran.out)
    assert status["phase"] == "done" and any(unit["unresolved"] for unit in status["units"])

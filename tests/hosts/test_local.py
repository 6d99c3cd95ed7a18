import asyncio
import json
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace

from bench.standin import Raw
from tests.hosts.mocks import ASK, calling, said
from writingagent.domain.errors import BadInput, Overflow, Paused
from writingagent.domain.questions import Answer
from writingagent.hosts import supervisor
from writingagent.hosts.catalog import amend, catalog

BARE_LIST = {"/v1/models": {"data": [{"id": "strong"}]}}
# Takes llama-server's options, and serves the stand-in.
SERVER = f"""
import json, os, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from bench.standin import StandIn
if "broken" in str(sys.argv):
    sys.exit("failed to load model")
json.dump(sys.argv, open(sys.argv[0] + ".json", "w"))
class Server(StandIn):
    def server_bind(self):
        self.server_address = "127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])
        super().server_bind()
Server().serve_forever()
"""


def ollama(host, window):
    """The window shows only once the model is loaded."""
    running = []
    load = {"name": "strong:latest", "context_length": window}
    host.pages = BARE_LIST | {"/api/ps": {"models": running}, "/api/generate": lambda _: running.append(load) or {}}


def lmstudio(host, window):
    instances = []
    model = {"key": "strong", "max_context_length": 131_072, "loaded_instances": instances}
    load = {"id": "strong", "config": {"context_length": window}}
    host.pages = BARE_LIST | {
        "/api/v1/models": {"models": [model]},
        "/api/v1/models/load": lambda _: instances.append(load) or {},
    }


def llamacpp(host, window):
    host.pages = BARE_LIST | {"/props": {"default_generation_settings": {"n_ctx": window}, "total_slots": 4}}


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("server", [ollama, lmstudio, llamacpp])
async def test_a_local_servers_real_window_is_learnt_and_never_overrun(host, writer, server, named):
    server(host, 3000)
    writer.environment["WRITINGAGENT_PROVIDER"] = server.__name__ if named else "custom"
    async with calling(writer) as models:
        assert await models.window("writer") == 3000
        with pytest.raises(Overflow):
            await models.prose(replace(ASK, parts=("word " * 3000,)))
        assert not host.asked
        host.once("*", Raw(body={"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}]}))
        assert (await models.prose(ASK)).usd == 0
    assert host.asked[0].body["max_tokens"] < 3000


async def test_an_answer_to_a_silently_cut_prompt_is_refused(host, writer):
    ollama(host, 4096)
    answer = {"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 2050}}
    host.once("*", Raw(body=answer))
    async with calling(writer) as models:
        with pytest.raises(Overflow, match="read only 2,050"):
            await models.prose(replace(ASK, parts=("word " * 2700,)))


async def test_a_local_server_gets_one_request_at_a_time_and_time_to_read(host, writer):
    ollama(host, 8192)
    writer.set(stall_seconds=0.1)
    busy, overlapped = threading.Lock(), []

    def slowly(_):
        overlapped.append(not busy.acquire(blocking=False))
        threading.Event().wait(0.25)
        busy.release()
        return Raw(body={"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}]})

    host.always("*", slowly)
    async with calling(writer) as models:
        await asyncio.gather(*(models.prose(replace(ASK, parts=("word " * 500,), variant=n)) for n in range(3)))
    assert overlapped == [False] * 3


async def test_the_author_can_overrule_a_window(host, writer, models):
    amend(writer.home, "models", "strong", {"window": 5000})
    assert await models.window("writer") == 5000


async def test_a_running_server_is_found_and_set_up(host, newcomer):
    ollama(host, 4096)
    for spec in catalog(newcomer.home).hosts.values():
        if spec.server and spec.url:
            path = "/v1" if spec.name == "ollama" else "/absent"
            amend(newcomer.home, "hosts", spec.name, {"url": host.url.replace("/v1", path), "other_urls": []})
    host.pages["/absent/models"] = Raw(status=404, body={})
    newcomer.answers(plain=["demo"])
    await newcomer.do("setup")
    assert not host.visits
    newcomer.set(find_local=True)
    author = newcomer.answers(plain=["0"])
    await newcomer.do("setup")
    assert [choice.label for choice in author.questions[0].choices][:2] == ["Use Ollama", "Paste a key"]
    assert any("OLLAMA_CONTEXT_LENGTH" in finding.mend for finding in (await newcomer.do("doctor")).checks)


@pytest.fixture
def installed(newcomer, tmp_path):
    """Return a function that gives the options with which the server was last started."""
    script = tmp_path / "server.py"
    script.write_text(SERVER)
    amend(newcomer.home, "hosts", "local", {"command": [sys.executable, str(script)]})
    return lambda: json.loads(Path(f"{script}.json").read_text())


async def test_local_starts_a_server_for_the_run_and_stops_it(newcomer, installed, tmp_path):
    (model := tmp_path / "my model.gguf").touch()
    newcomer.answers(plain=["0", Answer("file", str(model))])
    await newcomer.do("setup")
    newcomer.answers()
    assert (await newcomer.write(2)).phase == "done"
    options = installed()
    assert options[1:5] == ["--model", str(model), "--host", "127.0.0.1"]
    assert not listening(int(options[-1]))


async def test_a_model_is_downloaded_only_after_asking(newcomer, installed):
    for answers in ([], ["download", "no"]):
        newcomer.answers(plain=answers)
        with pytest.raises(BadInput, match="No model was chosen"):
            await newcomer.do("setup", host="local")
    newcomer.answers(plain=["download", "yes"])
    await newcomer.do("setup", host="local")
    assert installed()[1] == "--hf-repo" and "downloaded the first time" in said(newcomer)


async def test_a_server_that_cannot_start_says_why(newcomer, installed, tmp_path):
    with pytest.raises(BadInput, match="no model file"):
        await newcomer.do("setup", host="local", model=str(tmp_path / "broken.gguf"))
    (tmp_path / "broken.gguf").touch()
    with pytest.raises(Paused, match="failed to load model"):
        await newcomer.do("setup", host="local", model=str(tmp_path / "broken.gguf"))


def test_the_server_dies_with_the_process_that_started_it():
    server = [sys.executable, "-c", "import time; print('up', flush=True); time.sleep(600)"]
    command = [sys.executable, supervisor.__file__, *server]
    start = (
        f"import subprocess, time; supervisor = subprocess.Popen({command!r}, stdin=subprocess.PIPE); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", start], stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline().strip() == b"up"
        owner.kill()
        # The output closes only when the server, which shares it, has gone.
        assert owner.communicate(timeout=60)[0] == b""

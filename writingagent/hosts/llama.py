"""The `local` host: llama.cpp's server, started when it is first needed and stopped with the run."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..brain.home import Home
from ..domain.errors import BadInput, Paused
from ..domain.events import Listener, Noticed
from ..text.harmless import harmless
from .bodies import Json
from .catalog import HostSpec
from .client import Client
from .protocol import HostFailure, ModelInfo, Reply, Request

DOWNLOAD = "hf:"


def program(spec: HostSpec, home: Home) -> str | None:
    return shutil.which(Path(spec.command[0]).expanduser(), path=home.environment.get("PATH"))


class Launched:
    """Each model, a GGUF file or `hf:` and a repository, gets a server of its own."""

    def __init__(self, spec: HostSpec, home: Home, stall_seconds: Callable[[], float], emit: Listener) -> None:
        self.name = spec.label
        self.spec = spec
        self._home = home
        self._stall = stall_seconds
        self._emit = emit
        self._servers: dict[str, tuple[subprocess.Popen[bytes], Client]] = {}
        self._starting = asyncio.Lock()

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        return await (await self._client(request.model)).exchange(request, on_text)

    async def describe(self, model: str) -> ModelInfo:
        return await (await self._client(model)).describe(model)

    async def listing(self) -> dict[str, Json]:
        return {}

    async def close(self) -> None:
        for model in list(self._servers):
            await self._stop(model)

    async def _client(self, model: str) -> Client:
        async with self._starting:
            if model in self._servers and self._servers[model][0].poll() is not None:
                await self._stop(model)
            if model not in self._servers:
                try:
                    await self._start(model)
                except BaseException:
                    await self._stop(model)
                    raise
        return self._servers[model][1]

    async def _start(self, model: str) -> None:
        log, key = self._home.cache / "llama-server.log", secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [*self._command(model), "--host", "127.0.0.1", "--port", str(port)]
        spec = replace(self.spec, url=f"http://127.0.0.1:{port}/v1")
        client = await asyncio.to_thread(Client, spec, key, self._home, self._stall)
        fetching = " It is downloaded the first time, which may take a while." if model.startswith(DOWNLOAD) else ""
        self._emit(Noticed(f"Starting llama-server with {Path(model).name}.{fetching}"))
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            supervisor = subprocess.Popen(
                [sys.executable, "-I", str(Path(__file__).with_name("supervisor.py")), *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={**os.environ, "LLAMA_API_KEY": key},
                start_new_session=True,
            )
        self._servers[model] = supervisor, client
        while supervisor.poll() is None:
            with suppress(HostFailure):
                await client.listing()
                return
            await asyncio.sleep(0.1)
        said = harmless(" ".join(files.read(log).splitlines()[-2:]))[-300:]
        raise Paused(f"llama-server stopped as it started: {said} Its log is {log}. Mend that, then `run`.")

    def _command(self, model: str) -> list[str]:
        if not (found := program(self.spec, self._home)):
            raise BadInput(
                f"{self.spec.command[0]} is not installed. Install llama.cpp, or choose another host: `setup`."
            )
        if model.startswith(DOWNLOAD):
            return [found, *self.spec.command[1:], "--hf-repo", model.removeprefix(DOWNLOAD)]
        if not (path := Path(model).expanduser().absolute()).is_file():
            raise BadInput(f"There is no model file at {path}. Choose one with `setup local`.")
        return [found, *self.spec.command[1:], "--model", str(path)]

    async def _stop(self, model: str) -> None:
        if server := self._servers.pop(model, None):
            await asyncio.to_thread(server[0].communicate)
            await server[1].close()

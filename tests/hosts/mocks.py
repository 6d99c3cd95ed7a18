"""Loopback hosts that do more than the stand-in, and short ways to call one."""

import json
from contextlib import asynccontextmanager

from pydantic import BaseModel, Field

from bench.standin import Raw, StandIn
from writingagent.brain.journal import Journal, Ledger
from writingagent.hosts.calls import Call
from writingagent.hosts.meter import Meter
from writingagent.hosts.models import Models
from writingagent.hosts.replies import upto
from writingagent.hosts.routes import Configured

ASK = Call("writer", "note", "You write notes.", ("The stable part.", "Write a note."), temperature=0.8)


class Verdict(BaseModel):
    score: int = Field(ge=1, le=5)
    notes: list[str] = upto(3)


class Paths(StandIn):
    """A stand-in with other pages. Each is a body, a `Raw`, or a function from the request's headers to one."""

    def __init__(self, pages=None, **options):
        super().__init__(**options)
        self.pages, self.visits = pages or {}, []
        server = self

        class Handler(self.RequestHandlerClass):
            def answered(self):
                server.visits.append((path := self.path.partition("?")[0], dict(self.headers)))
                if path not in server.pages:
                    return False
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                page = server.pages[path]
                page = page(self.headers) if callable(page) else page
                self._whole(page if isinstance(page, Raw) else Raw(body=page))
                return True

            def do_GET(self):
                return self.answered() or super().do_GET()

            def do_POST(self):
                if not self.answered():
                    super().do_POST() if self.path.endswith("/completions") else self._whole(Raw(status=404, body={}))

        self.RequestHandlerClass = Handler


def refusal(status, message, **more):
    return Raw(status=status, body={"error": {"message": message, **more}})


def chunk(text="", finish=None, **delta):
    return {"choices": [{"delta": {"content": text, **delta}, "finish_reason": finish}]}


def stream(*events):
    return Raw(finish=None, then=events)


def unpriced(*names):
    return {"/v1/models": {"data": [{"id": name, "context_length": 128_000} for name in names]}}


def header(asked, name):
    return next((value for key, value in asked.headers.items() if key.lower() == name), None)


def sent(asked):
    return json.dumps([asked.body, asked.headers])


@asynccontextmanager
async def calling(writer, journal="journal"):
    """Models as the settings say, except that waits are noted in `waits` and not sat out."""
    home, emit, waits = writer.home, writer.events.append, []

    async def sleep(seconds):
        waits.append(seconds)

    meter = Meter(Ledger(home.user_folder / "run" / "spend.jsonl"), home.settings, emit)
    models = Models(Configured(home.settings, home, emit), Journal(home.cache / journal), meter, emit, sleep)
    models.waits = waits
    try:
        yield models
    finally:
        await models.router.close()


def said(writer):
    return " ".join(event.sentence() for event in writer.events)

"""The wire side of the stand-in: streaming, latency, a prefix cache, a bill, and scripts."""

import json
import re
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .answers import Answers

# Seconds to the first token, tokens a second, and dollars a million tokens of fresh input, cached input and output.
MODELS = {"strong": (1.0, 50, (1.0, 0.1, 3.0)), "fast": (0.6, 100, (0.2, 0.02, 0.6))}
_BLOCK = 256
_PROSE_STEPS = {
    "write this": "draft",
    "rewrite the": "rewrite",
    "too short": "expand",
    "falls short": "extend",
    "write only the": "passage",
    "settle the": "think",
    "work this": "story",
    "mend the plan": "story",
}


@dataclass
class Raw:
    """A reply given exactly. `finish=None` just stops the stream; `body` is sent in place of any stream."""

    text: str = ""
    finish: str | None = "stop"
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    then: tuple = ()
    wait: float = 0


@dataclass
class Asked:
    """One request. `step` is its schema's name, or for prose the kind of task, else "prose"."""

    body: dict
    headers: dict
    usd: float = 0
    tokens: int = 0
    started: float = 0
    ended: float = 0
    answered: bool = False

    def __post_init__(self):
        contents = (m["content"] or "" for m in self.body["messages"])
        self.text = "\n".join(c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents)
        named = self.body.get("response_format", {}).get("json_schema", {})
        if not named and (written := re.search(r'^\{"title":"(\w+)",.*\}\Z', self.text, re.M)):
            named = {"name": written[1], "schema": json.loads(written[0])}
        self.schema, task = named.get("schema"), self.text.rpartition("Your task:")[2][:60]
        self.step = named.get("name") or next((step for words, step in _PROSE_STEPS.items() if words in task), "prose")
        # A host puts an enforced schema ahead of the prompt, so requests with different ones share no prefix.
        self.ahead = json.dumps(self.schema) if self.schema and "response_format" in self.body else ""
        self.unit = int([0, *re.findall(r"Blueprint of \w+ (\d+)", self.text)][-1])
        self.words = int([0, *re.findall(r"Length: (\d+) words", self.text)][-1])
        self.drafts = re.findall(r"<draft[^>\n]*>\n(.*?)\n</draft[^>\n]*>", self.text, re.S)


class StandIn(ThreadingHTTPServer):
    """With `speed`, replies take a real model's time divided by it. Without, they come at once."""

    request_queue_size = 128

    def __init__(self, *, speed=0, window=128_000, flawed=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.speed, self.window, self.answers = speed, window, Answers(flawed)
        self.asked, self.lock = [], threading.RLock()
        self._queued, self._standing, self._cache = defaultdict(deque), {}, set()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    def environment(self, home):
        values = {"HOME": str(home), "PROVIDER": "custom", "BASE_URL": self.url, "API_KEY": "stand-in-key"}
        return {f"WRITINGAGENT_{k}": v for k, v in (values | {"MODEL": "strong", "FAST_MODEL": "fast"}).items()}

    def once(self, step, *replies):
        """Queue replies for a step, or for "*", any step.

        A reply is text, a dict laid over the usual answer, a `Raw`, None for the usual answer, or a function from
        the `Asked` to one of those. A function runs in the request's thread, so it may block or edit files.
        """
        self._queued[step].extend(replies)

    def always(self, step, reply):
        self._standing[step] = reply

    def calls(self, step, unit=None):
        return [asked for asked in self.asked if asked.step == step and unit in (None, asked.unit)]

    def usual(self, asked, changes=None):
        with self.lock:
            return (
                json.dumps(self.answers.structured(asked) | (changes or {}))
                if asked.schema
                else self.answers.prose(asked)
            )

    def reply_to(self, asked):
        with self.lock:
            self.asked.append(asked)
            queue = self._queued[asked.step] or self._queued["*"]
            reply = queue.popleft() if queue else self._standing.get(asked.step, self._standing.get("*"))
        if len(asked.text) // 4 > self.window:
            return Raw(status=400, body={"error": {"code": "context_length_exceeded", "message": "Too long."}})
        reply = reply(asked) if callable(reply) else reply
        return reply if isinstance(reply, Raw) else Raw(reply if isinstance(reply, str) else self.usual(asked, reply))

    def cached_tokens(self, asked):
        running, hits = hash((asked.body["model"], asked.ahead)), 0
        with self.lock:
            for end in range(_BLOCK, len(asked.text) + 1, _BLOCK):
                running = hash((running, asked.text[end - _BLOCK : end]))
                hits += running in self._cache
                self._cache.add(running)
        return hits * _BLOCK // 4

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        names = ("prompt", "input_cache_read", "completion")
        listed = [
            {
                "id": model,
                "context_length": self.server.window,
                "pricing": {n: f"{p / 1e6:.8f}" for n, p in zip(names, prices, strict=True)},
            }
            for model, (_, _, prices) in MODELS.items()
        ]
        self._whole(Raw(body={"data": listed}) if self.path.endswith("/models") else Raw(status=404, body={}))

    def do_POST(self):
        host, data = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if len(data) < int(self.headers["Content-Length"]):
            return
        asked = Asked(json.loads(data), dict(self.headers), started=time.monotonic())
        reply = host.reply_to(asked)
        try:
            self._stream(asked, reply) if reply.body is None else self._whole(reply)
        finally:
            asked.ended = time.monotonic()

    def _whole(self, reply):
        text = isinstance(reply.body, str)
        self._head(reply, "text/html" if text else "application/json")
        self.wfile.write((reply.body if text else json.dumps(reply.body)).encode())

    def _head(self, reply, kind):
        self.send_response(reply.status)
        for name, value in ({"Content-Type": kind} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, asked, reply):
        host = self.server
        first, rate, (fresh_price, cached_price, output_price) = MODELS.get(asked.body["model"], MODELS["strong"])
        prompt, cached = len(asked.ahead + asked.text) // 4, host.cached_tokens(asked)
        self._head(reply, "text/event-stream")
        self.wfile.write(b": keep-alive\n\n")
        time.sleep(reply.wait)
        size, sent = max(40, int(8 * host.speed)) if host.speed else 2000, 0
        for start in range(0, len(reply.text) or 1, size):
            sent = min(len(reply.text), start + size) // 4
            if host.speed:
                due = asked.started + (first + (prompt - cached) / 5000 + sent / rate) / host.speed
                time.sleep(max(0, due - time.monotonic()))
            asked.usd = ((prompt - cached) * fresh_price + cached * cached_price + sent * output_price) / 1e6
            asked.tokens = prompt + sent
            self._event({"choices": [{"delta": {"content": reply.text[start : start + size]}}]})
        for event in reply.then:
            self._event(event)
        if reply.finish:
            usage = {
                "prompt_tokens": prompt,
                "completion_tokens": sent,
                "prompt_tokens_details": {"cached_tokens": cached},
            }
            self._event({"choices": [{"delta": {}, "finish_reason": reply.finish}]})
            self._event({"choices": [], "usage": usage | {"cost": asked.usd}})
            self._event("[DONE]")
            asked.answered = True

    def _event(self, data):
        self.wfile.write(f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode())

"""Search services and web pages on loopback, and a stand-in writer and verifier that work from sources."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .standin.answers import filler


@dataclass
class Visit:
    method: str
    path: str
    query: dict
    headers: dict
    json: object
    at: float


class Site(ThreadingHTTPServer):
    """`routes` maps a path to a body, to (status, body, headers), or to a function from the `Visit` to either."""

    request_queue_size = 128

    def __init__(self, latency=0.0, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.latency, self.routes, self.visits = latency, {}, []
        self.place = f"{address}:{self.server_port}"
        self.url = f"http://{self.place}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def at(self, path):
        return [visit for visit in self.visits if visit.path == path]

    def page(self, path, title, *sentences):
        """Serve an article, and return it as a SearXNG result whose snippet is its first sentence."""
        body = "".join(f"<p>{text}</p>" for text in (" ".join(sentences), *filler(120, title)))
        head = f'<title>{title}</title><meta property="article:published_time" content="2021-03-04">'
        self.routes[path] = (
            f"<html><head>{head}</head><body><nav>Home Shop</nav><article>{body}</article></body></html>"
        )
        return {"url": self.url + path, "title": title, "content": sentences[0]}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        site, address = self.server, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        query = dict(parse_qsl(address.query))
        visit = Visit(self.command, address.path, query, headers, json.loads(sent or "null"), time.monotonic())
        site.visits.append(visit)
        time.sleep(site.latency)
        reply = site.routes.get(address.path, (404, "Not found", {}))
        reply = reply(visit) if callable(reply) else reply
        status, body, extra = reply if isinstance(reply, tuple) else (200, reply, {})
        kind = "text/html; charset=utf-8" if isinstance(body, str) else "application/json"
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | extra).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_GET


def shown(asked):
    """Return the sentences of a prompt's sources, each with its source's id."""
    blocks = re.findall(r"<source>\n\[@([\w-]+)\][^\n]*\n(.*?)\n</source>", asked.text, re.S)
    return [(name, sentence) for name, text in blocks for sentence in re.findall(r"[A-Z].*?\.(?=\s|$)", text)]


def claims(asked):
    return re.findall(r"^(\d+)\. (.*) \(against ", asked.text.rpartition("<claims>")[2], re.M)


def credulous(asked):
    """A verifier that calls everything supported, and quotes the sentence that shares the most words with it."""

    def nearest(claim):
        return max(shown(asked), key=lambda found: len(set(found[1].split()) & set(claim.split())))[1]

    checks = [{"claim": int(n), "quotes": [nearest(c)], "verdict": "supported", "reason": ""} for n, c in claims(asked)]
    return {"checks": checks}


def work_from_sources(host, cited=3):
    """Have the stand-in cite the sources' figures in its drafts, and answer every research step."""

    def draft(asked):
        facts = [found for found in dict.fromkeys(shown(asked)) if re.search(r"\d", found[1])][:cited]
        # Each unit words them differently, so that no verdict is reused.
        lines = [f"{sentence[:-1]}{', mind' * asked.unit} [@{name}]." for name, sentence in facts]
        # They take the place of other words, as they would for a writer who keeps to a length.
        asked.words -= len(" ".join(lines).split())
        return host.usual(asked).replace("\n\n", f"\n\n{' '.join(lines)}\n\n", 1) if lines else None

    def queries(asked):
        subject = re.search(r"to be written: (.*)", asked.text)[1]
        return {"queries": [f"harbour {subject} {view}" for view in ("data", "history", "criticism", "case")]}

    def digest(asked):
        points = [
            {"statement": sentence, "quote": sentence} for _, sentence in shown(asked) if re.search(r"\d", sentence)
        ]
        return {"points": points[:6], "disagreements": [{"question": "How much silt is there?", "sides": points[:2]}]}

    for step, reply in {"draft": draft, "queries": queries, "brief": digest, "verify": credulous}.items():
        host.always(step, reply)

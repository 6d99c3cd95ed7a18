"""`sources/`: the project's one registry. A source is a page whose name is its id and whose body is what was read."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ..brain import files
from ..brain.pages import read_fields, render_page, split_page
from ..brain.project import Project
from ..domain.addresses import masked_links, without_login, without_secrets
from ..domain.fingerprints import digest
from ..text.counting import count_words
from ..text.harmless import harmless
from ..text.names import slug
from ..text.paragraphs import one_line, sentence_spans
from ..text.terms import keywords

_PASSAGE = 700


class Source(Struct, frozen=True, dict=True):
    """`author` lists names with semicolons between. `read` says whether `text` is the whole work.

    `variant` tells apart pages whose addresses differed only in a token, and is too short to give that away.
    """

    title: str = ""
    author: str = ""
    date: str = ""
    site: str = ""
    url: str = ""
    file: str = ""
    accessed: str = ""
    origin: Literal["own", "web"] = "own"
    read: Literal["full", "snippet"] = "full"
    id: str = ""
    text: str = ""
    variant: str = ""

    def public(self) -> "Source":
        """Return the source with no password or token in its address, or wherever the page repeats that."""
        url = without_secrets(self.url)
        given = without_login(self.url)
        variant = self.variant if url == given else digest(same_page(given))[:4]
        facts = {name: without_secrets(getattr(self, name)) for name in ("title", "author", "site")}
        return replace(self, url=url, variant=variant, text=masked_links(self.text), **facts)

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def label(self) -> str:
        """The title, with whatever is known of who published it and when."""
        known = ", ".join(filter(None, (self.author, self.site or self.host, self.date)))
        return f"{self.title} ({known})" if known else self.title

    @cached_property
    def digest(self) -> str:
        return digest(self.text, self.read)

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    def passages(self) -> list[str]:
        """Cut the text into runs of whole sentences."""
        found, start = [], 0
        for _, end in sentence_spans(self.text):
            # A table or a transcript can run for pages with no full stop.
            while end - start > 3 * _PASSAGE:
                cut = max(self.text.rfind(" ", start + _PASSAGE, start + 2 * _PASSAGE), start + _PASSAGE)
                found.append(self.text[start:cut])
                start = cut
            if end - start >= _PASSAGE:
                found.append(self.text[start:end])
                start = end
        return [passage.strip() for passage in (*found, self.text[start:]) if passage.strip()]


class Passage(Struct, frozen=True):
    source: Source
    text: str


class Library:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "sources"

    def all(self) -> dict[str, Source]:
        """Return every source by its id."""
        found = (self.project.parsed.get(path, _read) for path in files.pages_in(self.folder))
        return {source.id: source for source in found}

    def path(self, source_id: str) -> Path:
        named = (path for path in files.pages_in(self.folder) if _id_of(path) == source_id)
        return next(named, self.folder / f"{source_id}.md")

    def add(self, *sources: Source) -> list[Source]:
        """Store sources and return them. A known one keeps its id, and a search brings no removed one back."""
        with self.project.writing():
            known = self.all()
            by_place = {_place(source): source for source in known.values()}
            # A removed source's id is never given to another, or its citations would silently change meaning.
            removed = {_place(_read(p)): p.name.partition(".")[0] for p in files.pages_in(self.folder / "removed")}
            taken = {*known, *removed.values()}
            added = []
            for source in map(Source.public, sources):
                old, former = by_place.get(_place(source)), removed.get(_place(source))
                if former and not old and source.origin == "web":
                    continue
                if old and old.read == source.read == "snippet" and source.text not in old.text:
                    source = replace(source, text=f"{old.text}\n\n{source.text}")
                if not old or _supersedes(source, old):
                    path = (
                        self.path(old.id)
                        if old
                        else self.folder / f"{former if former and former not in known else _new_id(source, taken)}.md"
                    )
                    front = {
                        k: one_line(harmless(v)) for k, v in to_builtins(source).items() if k not in ("id", "text")
                    }
                    if old and old.read == "full":
                        front |= {k: getattr(old, k) or front[k] for k in ("title", "author", "date", "site")}
                    page = render_page({k: v for k, v in front.items() if v}, harmless(source.text))
                    files.write(path, page, replacing=files.read(path) if old else None)
                    old = self.project.parsed.get(path, _read)
                    by_place[_place(source)] = old
                    taken.add(old.id)
                added.append(old)
        return added

    def remove(self, source_id: str) -> Path:
        """Set a source's page aside, and return where it now is."""
        page = self.path(source_id)
        moved = self.folder / "removed" / f"{source_id}.{digest(files.read(page))[:6]}.md"
        moved.parent.mkdir(exist_ok=True)
        return page.replace(moved)

    def passages(
        self, query: str, limit: int, among: Collection[str] | None = None, besides: Iterable[Source] = ()
    ) -> list[Passage]:
        """Return the passages that best match. The author's own come first, and leave a third of the places to the web.

        Each source in `besides` that has no passage among them adds its opening.
        """
        from ..brain.index import Index

        sources = self.all()
        indexed = {name: (source.digest, source.passages) for name, source in sources.items()}
        index = Index(self.project.cache / "sources.db")
        wanted = sources.keys() & (sources if among is None else among)
        own = {name for name in wanted if sources[name].origin == "own"}
        first, rest = (index.related(indexed, query, limit, group) if group else [] for group in (own, wanted - own))
        hits = (first[: limit - min(len(rest), limit // 3)] + rest)[:limit]
        unseen = [source for source in besides if all(hit.source != source.id for hit in hits)]
        openings = [Passage(source, text) for source in unseen for text in source.passages()[:1]]
        return [Passage(sources[hit.source], hit.text) for hit in hits] + openings


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def same_page(url: str) -> str:
    """Return an address without the parts in which two links to one page differ."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = sorted(part for part in query.split("&") if part and not re.match(r"utm_|fbclid=|gclid=", part))
    return re.sub(r"^https?://(www\.)?", "", address).rstrip("/") + ("?" if kept else "") + "&".join(kept)


def _place(source: Source) -> str:
    return source.file or same_page(source.url) + source.variant or source.id


def _supersedes(new: Source, old: Source) -> bool:
    """A search can add to a snippet. Only the author replaces a text that was read in full."""
    return new.origin == "own" or (old.read == "snippet" and (new.read == "full" or new.text not in old.text))


def _new_id(source: Source, taken: Collection[str]) -> str:
    stem = _as_id(slug(" ".join(keywords(source.title)[:3]) or source.title or source.host, 28))
    return next(name for n in range(1, len(taken) + 2) if (name := stem + (f"-{n}" if n > 1 else "")) not in taken)


def _as_id(name: str) -> str:
    return re.sub(r"[^\w-]", "", slug(name, 200)).strip("-") or "source"


def _id_of(path: Path) -> str:
    return _as_id(path.stem)


def _read(path: Path) -> Source:
    front, body = split_page(files.read(path), path)
    if isinstance(front.get("author"), list):
        front["author"] = "; ".join(map(str, front["author"]))
    return read_fields({"title": path.stem} | front | {"id": _id_of(path), "text": body.strip()}, Source, path).public()

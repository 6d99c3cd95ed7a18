"""Full-text search over passages. The index is a cache: whoever searches says what it should hold."""

import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from sqlite_fts4 import rank_bm25

from ..text.terms import keywords, terms

_SCHEMA = """
pragma synchronous = off;
create table if not exists sources (name text primary key, digest text);
create table if not exists passages (id integer primary key, source text, position integer, text text);
create index if not exists by_source on passages (source);
create virtual table if not exists words using fts4 (terms, tokenize = porter);
"""
_MOST_TERMS = 40

# A source's name, mapped to a fingerprint of its content and a way to get its passages.
Sources = Mapping[str, tuple[str, Callable[[], Sequence[str]]]]


class Hit(Struct, frozen=True):
    source: str
    position: int
    text: str
    score: float


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path

    def related(self, sources: Sources, text: str, limit: int, among: Collection[str] | None = None) -> list[Hit]:
        """Return the passages that share the most telling words with the text."""
        return self._query(sources, " OR ".join(f'"{word}"' for word in keywords(text)[:_MOST_TERMS]), limit, among)

    def matching(self, sources: Sources, query: str, limit: int) -> list[Hit]:
        """Return the passages that hold every word of the query, the last of which may be unfinished."""
        phrases = [" ".join(found) for word in query.split()[:_MOST_TERMS] if (found := terms(word))]
        whole = " ".join(f'"{phrase}"' for phrase in phrases)
        return self._query(sources, whole and f'({whole}) OR ({whole[:-1]}*")', limit, None)

    def _query(self, sources: Sources, match: str, limit: int, among: Collection[str] | None) -> list[Hit]:
        if not match or not sources:
            return []
        try:
            return self._search(sources, match, limit, among)
        except sqlite3.DatabaseError:
            self.path.unlink(missing_ok=True)
            return self._search(sources, match, limit, among)

    def _search(self, sources: Sources, match: str, limit: int, among: Collection[str] | None) -> list[Hit]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as db:
            db.executescript(_SCHEMA)
            with db:
                _refresh(db, sources)
            rank = lru_cache(maxsize=None)(rank_bm25)
            rows = db.execute(
                "select source, position, id, matchinfo(words, 'pcnalx') from words join passages on id = docid "
                "where words match ?",
                (match,),
            )
            best = sorted((rank(info), s, p, row) for s, p, row, info in rows if among is None or s in among)[:limit]
            text = "select text from passages where id = ?"
            return [Hit(s, p, db.execute(text, (row,)).fetchone()[0], -(score or 0)) for score, s, p, row in best]


def _refresh(db: sqlite3.Connection, sources: Sources) -> None:
    known = dict(db.execute("select name, digest from sources").fetchall())
    for name, mark in known.items():
        if name not in sources or sources[name][0] != mark:
            db.execute("delete from words where docid in (select id from passages where source = ?)", (name,))
            db.execute("delete from passages where source = ?", (name,))
            db.execute("delete from sources where name = ?", (name,))
    for name, (mark, passages) in sources.items():
        if known.get(name) != mark and db.execute("insert or ignore into sources values (?, ?)", (name, mark)).rowcount:
            for position, text in enumerate(passages()):
                row = db.execute("insert into passages values (null, ?, ?, ?)", (name, position, text)).lastrowid
                db.execute("insert into words (docid, terms) values (?, ?)", (row, " ".join(terms(text))))

"""Full-text search over passages. The index is a cache: whoever searches says what it should hold."""

import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from heapq import nsmallest
from pathlib import Path

from msgspec import Struct
from sqlite_fts4 import rank_bm25

from ..text.terms import keywords, stem, terms

_SCHEMA = """
pragma synchronous = off;
create table if not exists sources (name text primary key, digest text);
create table if not exists passages (id integer primary key, source text, position integer, text text);
create index if not exists by_source on passages (source);
create virtual table if not exists words using fts4 (terms);
begin immediate;
"""
_MOST_TERMS, _MOST_CONSIDERED = 40, 200
# Ranking runs in Python, so a query is narrowed to about this many passages however long the book is.
_MOST_RANKED = 1500

# A source's name, mapped to a fingerprint of its content and a way to get its passages.
Sources = Mapping[str, tuple[str, Callable[[], Sequence[str]]]]


class Hit(Struct, frozen=True):
    source: str
    position: int
    text: str
    score: float


Search = Callable[[sqlite3.Connection], list[Hit]]


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path

    def related(self, sources: Sources, text: str, limit: int, among: Collection[str] | None = None) -> list[Hit]:
        """Return the passages that share the most telling words with the text."""
        phrases = list(dict.fromkeys(map(_any_form, keywords(text))))[:_MOST_CONSIDERED]
        return self._query(sources, lambda db: _ranked(db, " OR ".join(_rarest(db, phrases)), limit, among))

    def matching(self, sources: Sources, query: str, limit: int) -> list[Hit]:
        """Return the passages that hold every word of the query, the last of which may be unfinished.

        Those with the exact phrase come first, and those with only other forms of the words last.
        """
        words = [" ".join(found) for word in query.split()[:_MOST_TERMS] if (found := terms(word))]
        whole = " ".join(words)
        each = " ".join(f'"{word}"' for word in words)
        matches = dict.fromkeys([f'"{whole}"', f'"{whole}*"', each, f'{each[:-1]}*"', " ".join(map(_any_form, words))])

        def search(db: sqlite3.Connection) -> list[Hit]:
            found: dict[tuple[str, int], Hit] = {}
            for match in matches:
                for hit in _ranked(db, match, limit, None) if len(found) < limit else ():
                    found.setdefault((hit.source, hit.position), hit)
            return list(found.values())[:limit]

        return self._query(sources, search) if words else []

    def _query(self, sources: Sources, search: Search) -> list[Hit]:
        if not sources:
            return []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            return _search(self.path, sources, search)
        except (sqlite3.DatabaseError, OSError):
            # Damaged, or on a disk that cannot be written. The next search makes the file again if it can.
            with suppress(OSError):
                self.path.unlink()
            return _search(":memory:", sources, search)


def _search(place: Path | str, sources: Sources, search: Search) -> list[Hit]:
    with closing(sqlite3.connect(place, timeout=60)) as db, db:
        db.executescript(_SCHEMA)
        _refresh(db, sources)
        return search(db)


def _any_form(word: str) -> str:
    start = stem(word)
    return f'"{start}*"' if len(start) > 3 or not start.isascii() else f'("{start}" OR "{start}s")'


def _rarest(db: sqlite3.Connection, phrases: list[str]) -> list[str]:
    count = "select count(*) from (select docid from words where words match ? limit ?)"
    sizes = {phrase: db.execute(count, (phrase, _MOST_RANKED)).fetchone()[0] for phrase in phrases}
    kept, total = [], 0
    for phrase in sorted(filter(sizes.get, phrases), key=sizes.__getitem__)[:_MOST_TERMS]:
        if (total := total + sizes[phrase]) <= _MOST_RANKED or not kept:
            kept.append(phrase)
    return kept


def _ranked(db: sqlite3.Connection, match: str, limit: int, among: Collection[str] | None) -> list[Hit]:
    rank = cache(rank_bm25)
    rows = db.execute(
        "select source, position, id, matchinfo(words, 'pcnalx') from words join passages on id = docid "
        "where words match ?",
        (match,),
    ).fetchall()
    rows = [row for row in rows if among is None or row[0] in among]
    # A word that is everywhere says nothing about which passage is best, so the book's order does.
    scored = ((rank(info) or 0.0 if len(rows) <= _MOST_RANKED else 0.0, s, p, row) for s, p, row, info in rows)
    text = "select text from passages where id = ?"
    return [Hit(s, p, db.execute(text, (row,)).fetchone()[0], -score) for score, s, p, row in nsmallest(limit, scored)]


def _refresh(db: sqlite3.Connection, sources: Sources) -> None:
    known = dict(db.execute("select name, digest from sources").fetchall())
    for name, mark in known.items():
        if name not in sources or sources[name][0] != mark:
            db.execute("delete from words where docid in (select id from passages where source = ?)", (name,))
            db.execute("delete from passages where source = ?", (name,))
            db.execute("delete from sources where name = ?", (name,))
    for name, (mark, passages) in sources.items():
        if known.get(name) != mark:
            db.execute("insert into sources values (?, ?)", (name, mark))
            for position, text in enumerate(passages()):
                row = db.execute("insert into passages values (null, ?, ?, ?)", (name, position, text)).lastrowid
                db.execute("insert into words (docid, terms) values (?, ?)", (row, " ".join(terms(text))))

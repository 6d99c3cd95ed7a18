"""Which page a name means, and where a text names it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from ..domain.canon import Entity
from ..text.counting import UNSPACED
from ..text.terms import stem, terms

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ARTICLES = frozenset(("the", "a", "an", "le", "la", "les", "l"))
_PARTICLES = frozenset(("de", "du", "la", "le", "van", "von", "der", "di", "da", "del", "al", "bin", "ibn"))
# Each title is given as its rank, which is a man's, a woman's or anyone's.
_TITLES = {
    word: (words.split()[0], sex)
    for sex, ranks in {
        "man": "mr mister monsieur m herr senor господин, sir, lord, master, uncle, father, brother, king, prince, "
        "duke, count, don, князь, граф",
        "woman": "mrs madame mme frau senora госпожа, miss mademoiselle mlle fraulein senorita, ms, lady, dame, aunt, "
        "mother, sister, queen, princess, duchess, countess, dona, княгиня, княжна, графиня",
        "": "dr doctor docteur доктор, professor prof, captain capt capitaine капитан, colonel col, major, general, "
        "lieutenant lt, sergeant sgt, inspector, detective, reverend rev, judge, officer, commander",
    }.items()
    for words in ranks.split(",")
    for word in words.split()
}
_GENERATION = frozenset(("jr", "sr", "junior", "senior", "ii", "iii", "iv", "young", "old", "little"))


class _Person(Struct, frozen=True):
    """A name taken apart. One that is a description, such as "Mara's father", has no words."""

    rank: str
    sex: str
    words: frozenset[str]


class Mention(Struct, frozen=True):
    start: int
    end: int
    entity: Entity


@lru_cache(maxsize=1 << 16)
def key(name: str) -> tuple[str, ...]:
    """Return a name in the form in which case, accents, stops and a leading article do not matter."""
    words = terms(name)
    return tuple(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words) or (name.strip(),)


@lru_cache(maxsize=1 << 16)
def _person(name: str) -> _Person:
    words = name.split()
    rank = sex = ""
    while words and (title := _TITLES.get("".join(terms(words[0])))):
        rank, sex, words = rank or title[0], sex or title[1], words[1:]
    plain = frozenset("".join(terms(word)) for word in words if word not in _PARTICLES)
    described = any((word[0].islower() and word not in _PARTICLES) or word.endswith(("'s", "’s")) for word in words)
    return _Person(rank, sex, frozenset() if described or plain & _GENERATION else plain)


def title_of(word: str) -> tuple[str, str] | None:
    """Return a title's rank, and whether it is a man's or a woman's."""
    return _TITLES.get("".join(terms(word)))


def is_title(word: str) -> bool:
    return title_of(word) is not None


def clash(name: str, other: str) -> bool:
    """Whether two names that share a word must be two people, as Mr. and Mrs. Bennet are, or Jane and Mary Bennet."""
    a, b = _person(name), _person(other)
    if a.sex and b.sex and (a.sex != b.sex or ({a.rank, b.rank} == {"mrs", "miss"} and a.words == b.words)):
        return True
    return bool(a.words & b.words) and not (a.words <= b.words or b.words <= a.words)


def _shortens(name: str, full: str) -> bool:
    """Whether the first name can only be a short form of the second."""
    short, long = _person(name), _person(full)
    if not short.words or not short.words <= long.words:
        return False
    # A bare surname is a man's by custom, and a title with a surname could be anyone's in the family.
    return short.rank == long.rank if short.rank else not (long.sex == "woman" and len(long.words) == 1)


class Names:
    def __init__(self, entities: Iterable[Entity]) -> None:
        self._entities = list(entities)
        self._exact: dict[tuple[str, ...], Entity] = {}
        self._by_word: dict[str, dict[str, Entity]] = defaultdict(dict)
        self._forms: dict[str, list[tuple[tuple[str, ...], bool, Entity | None]]] | None = None
        for entity in self._entities:
            self._exact.setdefault(key(entity.name), entity)
        for entity in self._entities:
            self._learn(entity)

    def add(self, entity: Entity) -> None:
        """Take in a new page, or a page's new names."""
        self._entities = [*(e for e in self._entities if e.path != entity.path), entity]
        self._exact |= {known: entity for known, e in self._exact.items() if e.path == entity.path}
        self._forms = None
        self._learn(entity)

    def exact(self, name: str) -> Entity | None:
        return self._exact.get(key(name))

    def find(self, name: str) -> Entity | None:
        """Return the page with that name or alias, else the one character whom it can mean."""
        if entity := self.exact(name):
            return entity
        near = {path: e for word in _person(name).words for path, e in self._by_word.get(word, {}).items()}
        fitting = [
            entity
            for entity in near.values()
            if any(_shortens(name, known) or _shortens(known, name) for known in entity.names)
            and not any(clash(name, known) for known in entity.names)
            and key(name) not in map(key, entity.distinct)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def mentions(self, text: str) -> Iterator[Mention]:
        """Yield each place where a page is named, taking the longest name that fits."""
        forms, words = self._spellings(), list(WORD.finditer(text))
        plain, after = [_plain(word[0]) for word in words], 0
        for index in [index for index, word in enumerate(plain) if word in forms]:
            for form, capital, entity in forms[plain[index]] if index >= after else ():
                last = index + len(form) - 1
                if tuple(plain[index : last + 1]) == form and not (capital and words[index][0].islower()):
                    # "Mrs. Bennet" does not name a man who is known as Bennet.
                    titled = f"{words[index - 1][0]} {words[index][0]}" if index and plain[index - 1] in _TITLES else ""
                    if entity and not (titled and any(clash(titled, known) for known in entity.names)):
                        yield Mention(words[index].start(), words[last].end(), entity)
                    after = last + 1
                    break

    def _learn(self, entity: Entity) -> None:
        for name in (*entity.names, *entity.formerly, _file_name(entity.path)):
            self._exact.setdefault(key(name), entity)
        for name in entity.names if entity.kind == "character" else ():
            for word in _person(name).words:
                self._by_word[word][entity.path] = entity

    def _spellings(self) -> dict[str, list[tuple[tuple[str, ...], bool, Entity | None]]]:
        """By first word: each form of a name, whether it takes a capital, and its page if it can mean only one."""
        if self._forms is None:
            found: dict[tuple[str, ...], tuple[bool, Entity | None]] = {}
            pages = [entity for entity in self._entities if entity.kind not in ("rules", "timeline")]
            for entity in pages:
                for name in entity.names:
                    words = WORD.findall(name)[-len(key(name)) :]
                    if words:
                        found.setdefault(tuple(map(_plain, words)), (words[0][0].isupper(), entity))
            for entity in (entity for entity in pages if entity.kind == "character"):
                for word in {word for name in entity.names for word in name.split() if len(word) > 2}:
                    if word[0].isupper() and len(people := self._by_word.get("".join(terms(word)), {})):
                        form = tuple(map(_plain, WORD.findall(word)))
                        found.setdefault(form, (True, entity if list(people) == [entity.path] else None))
            forms = defaultdict(list)
            for form in sorted(found, key=len, reverse=True):
                forms[form[0]].append((form, *found[form]))
            self._forms = dict(forms)
        return self._forms


@lru_cache(maxsize=1 << 14)
def _file_name(path: str) -> str:
    return Path(path).stem


@lru_cache(maxsize=1 << 16)
def _plain(word: str) -> str:
    """Russian names decline, so they are compared without their endings."""
    plain = "".join(terms(word))
    return plain if plain.isascii() else stem(plain)

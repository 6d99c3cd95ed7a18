"""The places where a text names someone, each with their new name, and a reason if it may be someone else."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..domain.canon import Entity
from ..text.masks import BLANK, prose_of
from ..text.terms import stem, terms
from ..text.trace import Splice, spliced
from .homonyms import HOMONYMS, SMALL_WORDS, Setting, doubt_about, is_day, is_verb
from .names import WORD, is_title, title_of
from .respelling import pattern

_REACH = 60
_GAP = r"(?:[^\S\n]+\n?|\n)"
_WORD = r"[^\W_]+(?:['’-][^\W_]{2,}|['’]t)*"
_BEFORE = re.compile(rf"(?:({_WORD})(?:{_GAP}))?({_WORD})(\.?)(?:{_GAP}|-)[*_]*\Z")
_AFTER = re.compile(rf"[*_]*(?:{_GAP}|-(?=[A-ZÀ-Þ]))({_WORD})(?:{_GAP}({_WORD}))?")
_OPENING = re.compile(rf"(?:\A|\n[ \t]*\n|^[ \t]*[-*+>#]+ |[.!?…:—–|{BLANK}]|[“‘«„(\[]|(?<!\S)[\"'])\W*\Z", re.M)
# A heading, or a value in front matter, such as a title.
_HEADING = re.compile(rf"#+ |{BLANK}{{1,9}} (?!.*[a-z] [a-z]{{4}})")
_PLACES = frozenset(
    """abbey arms avenue bay bridge brothers castle clan close company cottage court estate family farm hall harbor
    harbour hill house household inn island lane lodge manor mill park place point road row sisters square st street
    twins""".split()  # noqa: SIM905
)
_GENERATIONS = ("jr", "junior", "sr", "senior")
_FAMILY = "It may be the family or a place."


class Naming(NamedTuple):
    start: int
    end: int
    text: str
    doubt: str = ""

    @property
    def splice(self) -> Splice:
        return Splice(self.start, self.end, self.text)


class _Seen(NamedTuple):
    """A form of the old name with its neighbours as they are written. `previous` is none if a sentence ends there."""

    start: int
    end: int
    form: str
    previous: str
    following: str
    previous_opens: bool
    among_capitals: bool
    setting: Setting


class Namings:
    """Learns from the whole `book` who else bears the name. `shared` are words of it that are known to be another's."""

    def __init__(
        self,
        old: str,
        new: str,
        book: Sequence[str],
        *,
        entity: Entity | None = None,
        others: Sequence[Entity] = (),
        shared: Collection[str] = (),
        english: bool = True,
    ) -> None:
        self.old, self.new, self._english = old, new, english
        self._is_person = entity is None or entity.kind == "character"
        self._words = _proper(old) if self._is_person else [old]
        self._forms = (_parts(old, new) if self._is_person else {}) | {old: new}
        self._spelt = {form.upper(): form for form in self._forms} | {form: form for form in self._forms}
        last = self._words[-1]
        self._plural = last + _plural_ending(last) if last in self._forms and last.isascii() else ""
        # Where the new name holds the old one and stands already, there is nothing to do.
        done = (new, new.upper()) if pattern((old,)).search(new) else ()
        self._pattern = pattern((*self._spelt, *done, *filter(None, [self._plural])))
        whole = "\n\n".join(book)
        self._counts = Counter(WORD.findall(whole))
        seen = [each for text in book if self._pattern.search(text) for each in self._seen(prose_of(text))]
        known = (old, *(entity.names if entity else ()))
        self._own = {word.casefold() for name in known for word in _proper(name)}
        self._stated = {title for name in known for word in name.split() if (title := title_of(word))}
        self._titles = self._own_titles(seen)
        if self._is_bare and len(self._own) == 1:
            self._own |= self._usual_surname(seen)
        names = [name for other in others if other.kind in ("character", "location", "faction") for name in other.names]
        names = [name for name in names if not re.search(r"['’]s\b", name) and self._pattern.search(name)]
        self._longer = pattern(tuple(name for name in names if self._is_longer(name)))
        people = [name for other in others if other.kind == "character" for name in other.names if name in names]
        kin = any(len(_proper(name)) > 1 and name.endswith(last) for name in people)
        self._has_kin = kin or any(self._given_before(each) for each in seen if each.form == last)
        self._bearers = self._other_bearers(people, seen) | dict.fromkeys(shared, "someone else")

    def places(self, prose: str) -> list[Naming]:
        """Return the places in a text that `prose_of` has prepared."""
        longer = list(self._longer.finditer(prose))
        places = []
        for seen in self._seen(prose):
            holder = next((found[0] for found in longer if _holds(found, seen)), "")
            doubt = self._doubt(seen) or (f"It is part of {' '.join(holder.split())}." if holder else "")
            places.append(Naming(seen.start, seen.end, self._renamed(prose[seen.start : seen.end], seen.form), doubt))
        return places

    def renamed(self, text: str, *, is_own: bool = False) -> str:
        """Return the text with its sure places renamed. With `is_own` it is a name of theirs, so every place is."""
        if not self._pattern.search(text):
            return text
        return spliced(text, [place.splice for place in self.places(prose_of(text)) if is_own or not place.doubt])

    def renamed_fact(self, statement: str) -> str:
        """A statement on their own page that opens with their name is about them, whatever else the word can mean."""
        places = self.places(prose_of(statement))
        opens = [p for p in places if not p.start and p.doubt.startswith("It may be the common")]
        return spliced(statement, [place.splice for place in places if not place.doubt or place in opens])

    def other_forms(self) -> list[str]:
        """Return the book's words that look like inflections of the old name, which are left alone."""
        starts = {stem(term) for form in self._forms for term in terms(form) if len(term) > 2}
        names = {term for name in (self.old, self.new, self._plural) for term in terms(name)}
        caseless = [form for form in self._forms if form.upper() == form.lower()]

        def is_form(word: str) -> bool:
            if any(form in word and form != word for form in caseless):
                return True
            term = "".join(terms(word)) if word[0].isupper() and not self._counts[word.lower()] else ""
            return bool(term) and term not in names and (stem(term) in starts or term[:-1] in starts)

        return sorted(filter(is_form, self._counts))

    @property
    def _is_bare(self) -> bool:
        """A name of one word is renamed for all who have it as their surname."""
        return self._words == [self.old]

    def _seen(self, prose: str) -> Iterator[_Seen]:
        for found in self._pattern.finditer(prose):
            written, (start, end) = " ".join(found[0].split()), found.span()
            left, rest = prose[max(0, start - _REACH) : start], prose[end : end + _REACH]
            before, after = _BEFORE.search(left), _AFTER.match(rest)
            if before and before[3] and not (is_title(before[2]) or _is_initial(before[2])):
                before = None
            earlier, previous = (before[1] or "", before[2]) if before else ("", "")
            stop = before[3] if before else ""
            following, beyond = (after[1], after[2] or "") if after else ("", "")
            if written not in self._spelt and not self._is_plural(written, previous):
                continue
            shouted = written.isupper() and (previous.isupper() or following.isupper())
            among_capitals = shouted or bool(_HEADING.match(prose, prose.rfind("\n", 0, start) + 1))
            telling = not (among_capitals or written.isupper()) and bool(previous or not _OPENING.search(left))
            setting = Setting((earlier.lower(), previous.lower()), (following.lower(), beyond.lower()), rest, telling)
            opens = bool(before and _OPENING.search(left[: before.start(2)]))
            yield _Seen(
                start,
                end,
                self._spelt.get(written, written),
                previous + stop,
                following,
                opens,
                among_capitals,
                setting,
            )

    def _is_plural(self, written: str, previous: str) -> bool:
        return written == self._plural and (not self._is_bare or previous.lower() == "the" or is_title(previous))

    def _renamed(self, written: str, form: str) -> str:
        """The new name takes the capitals of the old, and its line break if it has one."""
        if form not in self._forms:
            surname = self._forms[self._words[-1]]
            return surname + _plural_ending(surname)
        new = self._forms[form] if " ".join(written.split()) == form else self._forms[form].upper()
        gaps = iter(re.findall(r"\s+", written))
        return re.sub(" ", lambda _: next(gaps, " "), new)

    def _doubt(self, seen: _Seen) -> str:
        following = seen.following.lower()
        if seen.form not in self._forms:
            return _FAMILY
        if self._is_person and following in _GENERATIONS and following not in self._own:
            return "It may be a parent or a child of the same name."
        is_surname = seen.form == self._words[-1] and not self._is_bare
        is_place = following in _PLACES and (seen.following[0].isupper() or is_surname)
        if self._is_person and is_place and following not in self._own:
            return _FAMILY
        if " " in seen.form:
            title = title_of(seen.previous)
            is_spouse = title and title[0] == "mrs" and self._titles and title not in self._titles
            return f"{seen.previous} {seen.form} may be someone else." if is_spouse else ""
        doubt = self._surname_doubt(seen) if is_surname else self._given_doubt(seen)
        if doubt or is_title(seen.previous) or {seen.previous.casefold(), following} & self._own:
            return doubt
        if seen.form in self._bearers:
            return f"{seen.form} alone may be {self._bearers[seen.form]}."
        if self._is_person and self._is_common(seen.form) and not self._given_before(seen):
            return doubt_about(seen.form.lower(), seen.setting)
        return ""

    def _surname_doubt(self, seen: _Seen) -> str:
        if other := self._given_before(seen):
            return f"{other} {seen.form} may be someone else."
        if (title := title_of(seen.previous)) and not self._is_own(title):
            return f"{seen.previous} {seen.form} may be someone else."
        if seen.setting.before[1] in ("the", "a") or self._surname_after(seen):
            return _FAMILY
        return ""

    def _is_own(self, title: tuple[str, str]) -> bool:
        """Where there are sisters, "Miss" with the surname is any of them, though the book calls this one Miss too."""
        if title in self._stated:
            return True
        return not self._has_kin if title in self._titles else not (title[1] or self._bearers)

    def _given_doubt(self, seen: _Seen) -> str:
        if not self._is_person:
            return ""
        if other := self._surname_after(seen):
            return f"{seen.form} {other} may be someone else."
        if not self._is_bare and (other := self._given_before(seen)):
            return f"{other} {seen.form} may be someone else."
        if not self._is_bare and seen.setting.before[1] == "the" and seen.form != self.old:
            return "It may be the name of something else."
        if self._is_bare and " " in self.new and seen.following.casefold() in self._own:
            return "A surname follows it already."
        return ""

    def _given_before(self, seen: _Seen) -> str:
        word = seen.previous
        if not word[:1].isupper() or is_title(word) or word.casefold() in self._own:
            return ""
        if _is_initial(word):
            return "" if word[0] == self._words[0][0] else word
        unsure = seen.previous_opens or seen.among_capitals
        return word if self._may_be_name(word, by_capital=not unsure) else ""

    def _surname_after(self, seen: _Seen) -> str:
        word = seen.following
        if not word[:1].isupper() or is_title(word) or word.casefold() in self._own or is_day(word.lower()):
            return ""
        return word if self._may_be_name(word, by_capital=not seen.among_capitals) else ""

    def _may_be_name(self, word: str, *, by_capital: bool) -> bool:
        lower = word.lower()
        if lower in SMALL_WORDS or re.match(r"\w{1,2}['’][a-zà-ÿ]", word):
            return False
        if by_capital or lower in HOMONYMS:
            return True
        is_word = self._counts[lower] * 3 > self._counts[word.title()]
        return not (
            is_word or (len(lower) > 5 and lower.endswith(("ly", "ing", "ed"))) or (is_verb(lower) and len(lower) > 4)
        )

    def _is_common(self, word: str) -> bool:
        lower = word.lower()
        is_listed = self._english and lower in HOMONYMS
        return lower != word and (is_listed or self._counts[lower] * 4 >= max(1, self._counts[word]))

    def _is_longer(self, name: str) -> bool:
        """Whether another's name holds this one, other than as the surname that a whole family is changing."""
        is_family = self._is_bare and self._is_person and name.split()[-1] == self.old
        return not is_family and name not in self._spelt

    def _own_titles(self, seen: Sequence[_Seen]) -> set[tuple[str, str]]:
        """Return the titles in their names, and those that the book puts before their given name."""
        given = [each for each in seen if each.form.split()[0] == self._words[0] and len(self._words) > 1]
        titles = [title for each in given if (title := title_of(each.previous))]
        sexes = Counter(sex for _, sex in self._stated if sex) or Counter(sex for _, sex in titles if sex)
        usual = [sex for sex, _ in sexes.most_common(1)]
        return {*self._stated, *(title for title in titles if title[1] in ("", *usual))}

    def _usual_surname(self, seen: Sequence[_Seen]) -> set[str]:
        """Return the surname that follows a given name more often than any other does."""
        after = (self._surname_after(each).casefold() for each in seen if each.form == self.old)
        ranked = [*Counter(word for word in after if word and word not in _PLACES).most_common(2), ("", 0), ("", 0)]
        return {ranked[0][0]} if ranked[0][1] > ranked[1][1] else set()

    def _other_bearers(self, people: Sequence[str], seen: Sequence[_Seen]) -> dict[str, str]:
        """Map each word of the name that someone else has to the one who has it most often."""
        if self._is_bare:
            return {}
        found = {word: name for name in people for word in name.split() if word in self._forms}
        surname, named = self._words[-1], Counter[str]()
        for each in seen:
            title = title_of(each.previous)
            if each.form == self._plural:
                named["another of the family"] += each.setting.before[1] == "the"
            elif each.form == surname and (
                self._given_before(each) or (title and title[1] and title not in self._titles)
            ):
                named[f"{each.previous} {surname}"] += 1
        commonest = (+named).most_common(1)
        return ({surname: commonest[0][0]} if commonest else {}) | found


def _proper(name: str) -> list[str]:
    return [word for word in name.split() if not is_title(word)] or [name]


def _parts(old: str, new: str) -> dict[str, str]:
    """Pair the words of two names: all of them, or if they differ in number the first and the last."""
    was, now = _proper(old), _proper(new)
    ends = [(was[0], now[0]), (was[-1], now[-1])][: min(len(was), len(now))]
    pairs = list(zip(was, now, strict=True)) if len(was) == len(now) else ends
    if len(was) > 1 and len(now) > 1:
        pairs.append((" ".join(was), " ".join(now)))
    return {
        a: b
        for a, b in pairs
        if a != b and not a[0].islower() and len(a.strip(".")) > 1 and a.lower() not in SMALL_WORDS
    }


def _plural_ending(surname: str) -> str:
    return "es" if surname.endswith(("s", "x", "z", "ch", "sh")) else "s"


def _is_initial(word: str) -> bool:
    return len(word.rstrip(".")) == 1 and word.isupper() and word.lower() not in SMALL_WORDS


def _holds(found: re.Match[str], seen: _Seen) -> bool:
    return found.start() <= seen.start and seen.end <= found.end() and found.span() != (seen.start, seen.end)

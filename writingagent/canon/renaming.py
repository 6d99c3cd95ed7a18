"""A character's new name, everywhere but in the chapters, which change only by diffs."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..brain.steps import Step
from ..domain.book import Unit
from ..domain.canon import Entity, Fact
from ..domain.errors import BadInput, Damaged
from ..domain.fingerprints import digest
from ..text.paragraphs import one_line
from ..text.terms import stem, terms
from .merging import free_path, relink
from .names import WORD, is_title, key
from .pages import FOLDERS, mark_of, plain, rewrite, set_front
from .recording import filed, filed_path
from .respelling import pattern, respelled
from .store import Canon
from .summaries import write_summary


class Renaming:
    """`words` maps each old form to the new. Other people's names map to themselves, which shields them."""

    def __init__(self, canon: Canon, old: str, new: str) -> None:
        self._canon, old, new = canon, one_line(old), one_line(new)
        self.entity, names = canon.find(old), canon.names()
        if old == new or not all(map(_is_name, (old, new))):
            raise BadInput("Give two different names, in words and with their capitals, as in `rename Mara Nora`.")
        if problems := canon.problems():
            raise Damaged(f"{problems[0]} Nothing is renamed until every page can be written.")
        if (taken := names.exact(new)) and taken is not self.entity and key(new) in map(key, taken.names):
            raise BadInput(f"{new} already has a page. If the two are one person, use `canon merge`.")
        people = [e for e in canon.entities() if self.entity and e is not self.entity and e.kind == "character"]
        others = [name for person in people for name in person.names]
        shared = {word for name in others for word in name.split()}
        self.changed = {old: new}
        if self.entity is None or self.entity.kind == "character":
            a, b = ([word for word in name.split() if not is_title(word)] or [name] for name in (old, new))
            pairs = (
                zip(a, b, strict=True) if len(a) == len(b) else [(a[0], b[0]), (a[-1], b[-1])][: min(len(a), len(b))]
            )
            # A part of the name that someone else shares, such as a surname, changes only within the whole name.
            alone = {was: now for was, now in pairs if was != now and was not in shared and was[0].isupper()}
            self.changed = {was: now for was, now in alone.items() if len(was.strip(".")) > 1} | self.changed
        self.words = {name: name for name in others if pattern(tuple(self.changed)).search(name)} | self.changed

    def __call__(self, text: str) -> str:
        return respelled(text, self.words)

    def other_forms(self, text: str) -> set[str]:
        """Return the words of a renamed text that look like inflections of the old name, which are left alone."""
        starts = tuple(stem(term) for old in self.changed for term in terms(old) if len(term) > 2)
        kept = {term for name in self.words.values() for term in terms(name)}
        words = {word for word in WORD.findall(text) if word[0].isupper()}
        return {w for w in words for t in terms(w) if t not in kept and (stem(t) in starts or t[:-1] in starts)}

    def carry_out(self, units: list[tuple[Unit, str]]) -> None:
        """Rename in canon, summaries, plan and outline. `units` gives the texts that are about to be renamed."""
        canon, project = self._canon, self._canon.project
        with project.writing():
            texts = {unit.id: text for unit, text in units}
            for unit in project.units:
                self._summary(unit, texts.get(unit.id))
                if facts := filed(canon, unit.id):
                    files.save(filed_path(canon, unit.id), list(map(self._fact, facts)))
            entities = canon.entities()
            marks = {fact.mark: self._fact(fact).mark for entity in entities for fact in entity.facts}
            for entity in entities:
                rewrite(entity, lambda fact: self._marked(fact, marks), show=self._shown)
                files.update(Path(entity.path), self._page)
            seen = project.state.authors_lines
            with project.changing_state() as state:
                state.authors_lines = {self(line): self(name) for line, name in seen.items()}
            for entity in entities:
                if entity.kind in FOLDERS and any(self(name) != name for name in entity.names):
                    self._move(entity)

    def _fact(self, fact: Fact) -> Fact:
        """The quote is left to follow the text, which may not take the new name."""
        statement = self(fact.statement)
        mark = mark_of(statement) if fact.mark == mark_of(fact.statement) else fact.mark
        return replace(fact, statement=statement, mark=mark, named=self(fact.named), value=self(fact.value))

    def _marked(self, fact: Fact, marks: dict[str, str]) -> Fact:
        has_source = fact.unit or fact.ended or fact.withdrawn
        return replace(self._fact(fact), repeats=fact.repeats and marks.get(fact.repeats, "")) if has_source else fact

    def _shown(self, fact: Fact, before: str) -> str:
        return self(before) if plain(self(before)) == fact.statement else fact.statement

    def _page(self, text: str) -> str:
        """Rename in the front matter and in the author's lines. A line with a source is done already."""
        lines = (line if "<!-- {" in line or line.startswith("formerly:") else self(line) for line in text.split("\n"))
        return "\n".join(lines)

    def _summary(self, unit: Unit, text: str | None) -> None:
        """A unit that canon has read counts as read with either name, so a rename costs nothing later."""
        before = self._canon.summary(unit)
        after = replace(before, text=self(before.text))
        if text is not None and before.read:
            after = replace(after, names=self.words)
            if digest(text) in (before.read, before.renamed):
                after = replace(after, read=digest(text), renamed=digest(self(text)))
        if after != before:
            write_summary(self._canon.summary_path(unit), after)

    def _move(self, was: Entity) -> None:
        """The old names are kept on the page, since chapters that wait for the author still use them."""
        names = [self(name) for name in was.names]
        formerly = [name for name in dict.fromkeys((*was.formerly, *was.names)) if name not in names]
        set_front(was, name=names[0], formerly=formerly)
        if key(names[0]) != key(was.name):
            relink(self._canon, was, Path(was.path).rename(free_path(Path(was.path), names[0])))


def _is_name(words: str) -> bool:
    """A common word or a number could be a field of the outline, and these marks mean something in a page."""
    return any(map(str.isalpha, words)) and not words.islower() and not set(words) & set('"<>[]|\\:;#,')


def follow_names(canon: Canon, step: Step) -> None:
    project = canon.project
    before = [(project.unit(swap.unit), project.history(swap.unit).recalled(swap.before)) for swap in step.swaps]
    for old, new in step.names.items():
        with suppress(BadInput):
            Renaming(canon, old, new).carry_out(before)

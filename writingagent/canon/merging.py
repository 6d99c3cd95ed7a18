"""The author's own changes to pages: a new line, two pages made one, and one page made two."""

import re
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..brain.copies import keep_copy
from ..domain.canon import Entity, Fact
from ..domain.errors import BadInput, Conflict
from ..text.names import slug
from ..text.paragraphs import one_line
from .filing import Filing
from .names import key
from .pages import FOLDERS, SINGLE_PAGES, WIKILINK, blank_page, fact_on, parts, read_page, rewrite, set_front
from .respelling import pattern
from .store import Canon


def add_line(canon: Canon, name: str, kind: str, statement: str, heading: str) -> Entity:
    """Write a line of the author's under a heading of a page, making the page if need be."""
    with canon.project.writing():
        known = canon.find(name) and canon.page(name, to_change=True)
        kind = next((k for k, (_, title) in SINGLE_PAGES.items() if key(title) == key(name)), kind)
        page = known or Filing(canon).page_for(one_line(name), kind)

        def added(text: str) -> str:
            text, line = (text or blank_page(page)).rstrip("\n"), f"- {one_line(statement)}"
            if found := re.search(rf"^## +{heading} *$\n*", text, re.M | re.I):
                return f"{text[: found.end()].rstrip()}\n\n{line}\n{text[found.end() :]}".rstrip("\n") + "\n"
            return f"{text}\n\n## {heading}\n\n{line}\n"

        files.update(Path(page.path), added)
    return page


def merge_pages(canon: Canon, kept: Entity, other: Entity) -> None:
    """Move everything on the other page to the kept one, which takes its names as aliases."""
    if kept.path == other.path:
        raise BadInput(f"Both names already mean {kept.name}.")
    if not {kept.kind, other.kind} <= FOLDERS.keys():
        raise BadInput("The timeline, the world rules and loose notes cannot be merged. Move the lines in an editor.")
    with canon.project.writing():
        rewrite(other, lambda fact: replace(fact, named=fact.named or other.name) if fact.unit else fact)
        saved = files.read(Path(other.path))
        other = read_page(Path(other.path))
        kept = read_page(Path(kept.path))
        head, body = parts(saved)
        body = re.sub(rf"^# +{re.escape(other.name)} *\n|^## Facts *\n", "", body, flags=re.M).strip()
        fields = [note.statement for note in other.noted if note.statement.partition(":")[0] + ":" in head.lower()]
        moved = "\n\n".join(filter(None, [*fields, body]))
        if moved:
            files.update(Path(kept.path), lambda text: f"{text.rstrip()}\n\n## As {other.name}\n\n{moved}\n")
        names = {key(name): name for name in (*kept.aliases, *other.names) if key(name) != key(kept.name)}
        set_front(kept, aliases=list(names.values()))
        if kept.distinct or other.distinct:
            apart = (*kept.distinct, *other.distinct)
            set_front(kept, distinct=[name for name in apart if key(name) not in (*names, key(kept.name))])
        if files.read(Path(other.path)) != saved:
            raise Conflict(f"{other.path} was saved meanwhile, so it is copied to {kept.name} but not removed.")
        keep_copy(canon.project.folder, Path(other.path), saved)
        Path(other.path).unlink()
        relink(canon, other, Path(kept.path))


def split_page_off(canon: Canon, entity: Entity, name: str) -> Entity:
    """Give a name a page of its own, with the lines that were found under it or that name it alone."""
    name = one_line(name)
    if not name or key(name) == key(entity.name) or entity.kind not in FOLDERS:
        raise BadInput(f"Give the name that is someone else, such as one of the aliases of {entity.name}.")
    if (taken := canon.names().exact(name)) and taken.path != entity.path:
        raise BadInput(f"{name} already has a page.")
    staying = [known for known in entity.names if key(known) != key(name)]

    def goes(fact: Fact | None) -> bool:
        if fact is None or fact.named:
            return fact is not None and key(fact.named) == key(name)
        return set(pattern((name, *staying)).findall(fact.statement)) == {name}

    with canon.project.writing():
        new = Entity(name, entity.kind, str(free_path(Path(entity.path), name)))
        lines = parts(files.read(Path(entity.path)))[1].split("\n")
        moved = [line for line in lines if goes(fact_on(line, entity.name))]
        files.write(Path(new.path), "\n".join([blank_page(new), *moved]).rstrip() + "\n")
        set_front(new, distinct=[entity.name])
        copied = {fact.statement for line in moved if (fact := fact_on(line, entity.name))}
        rewrite(entity, lambda fact: None if goes(fact) and fact.statement in copied else fact)
        set_front(entity, aliases=staying[1:], distinct=[*entity.distinct, name])
    return read_page(Path(new.path))


def free_path(beside: Path, name: str) -> Path:
    path, number = beside.with_name(f"{slug(name)}.md"), 1
    while path.exists():
        path = beside.with_name(f"{slug(name)}-{(number := number + 1)}.md")
    return path


def relink(canon: Canon, old: Entity, target: Path) -> None:
    """Point the links to a page that has gone at the one that took its place. Their words stay as they are."""
    stem = Path(old.path).stem

    def repointed(link: re.Match[str]) -> str:
        return f"[[{target.stem}|{link[2] or link[1]}]]" if link[1].rpartition("/")[2] == stem else link[0]

    for entity in canon.entities():
        if not entity.problem and any(stem in fact.links for fact in (*entity.facts, *entity.noted)):
            files.update(Path(entity.path), lambda text: WIKILINK.sub(repointed, text))

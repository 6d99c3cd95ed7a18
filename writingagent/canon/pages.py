"""Canon pages. A fact is one list line; the engine adds and marks lines, and leaves every other line alone."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..brain import files
from ..brain.pages import amend_page, render_page, split_page
from ..domain.anchors import Anchor
from ..domain.canon import Entity, Entry, Fact, FactKind
from ..domain.errors import Damaged
from ..domain.fingerprints import digest
from ..text.paragraphs import one_line, paragraphs

FOLDERS = {kind: f"{kind}s" for kind in ("character", "location", "object", "faction", "thread", "event")}
SINGLE_PAGES = {
    "rules": ("world_rules.md", "World rules"),
    "timeline": ("timeline.md", "Timeline"),
    "bible": ("bible.md", "Story bible"),
}
WIKILINK = re.compile(r"\[\[([^\[\]|#\n]+)(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]*))?\]\]")
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+\.)[ \t\xa0]+(?=\S)")
_HEADING = re.compile("#+ ")
_FRONT = re.compile(r"\A\s*---[ \t]*\n(?:.*?^---[ \t]*$|(?:[^\n]+\n)*)\n?", re.S | re.M)
_BIBLE = re.compile(r"^## +bible[ \t]*$\n?(.*?)(?=^#{1,2} |\Z)", re.S | re.M | re.I)
_ENTRY_KEYS = ("ledger", "plant", "payoff", "known")
_OUR_KEYS = ("type", "name", "aliases", "distinct", "formerly", "tags", "cssclasses")


class _Source(msgspec.Struct, omit_defaults=True):
    """The comment at the end of a line. By `mark` the author's rewording is noticed."""

    kind: FactKind
    mark: str = ""
    unit: str = ""
    quote: str = ""
    before: str = ""
    after: str = ""
    read_in: str = ""
    attribute: str = ""
    value: str = ""
    named: str = ""
    ended: str = ""
    ending: str = ""
    lapsed: bool = False
    repeats: str = ""
    verified: bool = True
    withdrawn: bool = False
    revealed: bool = False
    against: str = ""
    topic: str = ""
    date: str = ""
    weekday: str = ""
    days_later: int | None = None
    flashback: bool = False


def mark_of(statement: str) -> str:
    return digest(statement)[:6]


def plain(text: str) -> str:
    """Return the text with each wikilink as the words that it shows."""
    return WIKILINK.sub(lambda link: link[2] or link[1], text)


def fileable(statement: str) -> str:
    """Return a model's statement in a form that reads back from a page unchanged."""
    return one_line(re.sub(r"\[{2,}|\]{2,}|<!-+|-+->", " ", statement)).strip("~ ")


def read_page(path: Path) -> Entity:
    """Read a page. Of a broken one, what can be read still counts, and its `problem` keeps it from being written."""
    text, front, problem = "", {}, ""
    try:
        text = files.read(path)
        front, body = split_page(text, path)
    except Damaged as error:
        body, problem = parts(text)[1], str(error)
    single = {file: (kind, name) for kind, (file, name) in SINGLE_PAGES.items()}
    kinds = {folder: kind for kind, folder in FOLDERS.items()}
    above = takewhile(lambda folder: folder != "canon", (parent.name.lower() for parent in path.parents))
    kind = next((kinds[folder] for folder in above if folder in kinds), "")
    kind, name = (kind, "") if kind else single.get(path.name.lower(), ("note", ""))
    heading = re.search(r"^# +(\S.*)", body, re.M)
    name = one_line(
        name or _text(front.get("name")) or (heading[1] if heading else re.sub("[-_]", " ", path.stem).title())
    )
    facts = []
    entry = _entry(front) if kind == "thread" else None
    ours = (*_OUR_KEYS, *(_ENTRY_KEYS if entry else ()))
    prose = [f"{k}: {_text(v)}\n" for k, v in front.items() if k not in ours and _text(v)]
    for line, under, fact in _lines(body, name, kind):
        facts += [fact] if fact else []
        is_prose = under and line.strip() and not fact and not _HEADING.match(line)
        prose.append("" if not is_prose else f"Voice: {line}" if under == "voice" else line)
    noted = (Fact(name, one_line(plain(p)), by_author=True, links=_links(p)) for p in paragraphs("\n".join(prose)))
    return Entity(
        name=name,
        kind=kind,
        path=str(path),
        aliases=_names(front.get("aliases")),
        facts=tuple(facts),
        noted=tuple(noted),
        status=_text(front.get("status")).lower(),
        distinct=_names(front.get("distinct")),
        formerly=_names(front.get("formerly")),
        problem=problem,
        planned="\n\n".join(part.strip() for part in _BIBLE.findall(body)).strip(),
        entry=entry,
    )


def with_planned(page: str, planned: str) -> str:
    """Return a page with this as its part of the bible, which stands before its facts."""
    section = "## Bible\n\n" + re.sub(r"^#{1,2}(?= )", "###", planned.strip(), flags=re.M) + "\n"
    head, body = parts(page)
    found = _BIBLE.search(body) or re.search(r"(?=^## )|\Z", body, re.M)
    before, after = (body[: found.start()], body[found.end() :]) if found else (body, "")
    return head + "\n".join(filter(None, (before.rstrip("\n") + "\n", section, after)))


def _entry(front: Mapping[str, Any]) -> Entry | None:
    def place(value: Any) -> str:
        return _text(value).lower().removeprefix("chapter").strip()

    known = front.get("known")
    listed = known if isinstance(known, list) else _names(known)
    items = (item if isinstance(item, dict) else {"who": item} for item in listed)
    who = tuple((name, place(item.get("since"))) for item in items if (name := _text(item.get("who"))))
    kind = _text(front.get("ledger")).lower()
    return Entry(kind, place(front.get("plant")), place(front.get("payoff")), who) if kind else None


def _lines(body: str, name: str, kind: str) -> Iterator[tuple[str, FactKind | None, Fact | None]]:
    """Yield each line with its fact, if it has one, and the kind that a line of the author's has in that place.

    A line of the bible has no kind, and is no fact.
    """
    usual: FactKind = "rule" if kind == "rules" else "event" if kind == "timeline" else "trait"
    under: FactKind | None = usual
    for line in body.rstrip("\n").split("\n"):
        if _BIBLE.fullmatch(line):
            under = None
        elif _HEADING.match(line) and (under or not line.startswith("###")):
            under = "voice" if line.strip("# ").lower().startswith("voice") else usual
        yield line, under, fact_on(line, name, under) if under else None


@lru_cache(maxsize=1 << 16)
def fact_on(line: str, entity: str, kind: FactKind = "trait") -> Fact | None:
    """Return the fact that a line of a page states, if it is a list item."""
    _, shown, comment = _pieces(line)
    if not shown:
        return None
    struck = len(shown) > 4 and shown.startswith("~~") and shown.endswith("~~")
    statement, links = plain(shown[2:-2] if struck else shown), _links(shown)
    with suppress(msgspec.DecodeError):
        source = msgspec.json.decode(comment, type=_Source)
        fact = Fact(entity, statement, links=links, **msgspec.structs.asdict(source))
        if source.mark == mark_of(statement) and source.withdrawn == struck:
            return fact
        return replace(
            fact.at(Anchor(page=fact.unit)),
            attribute="",
            value="",
            repeats="",
            verified=True,
            withdrawn=struck,
            by_author=True,
        )
    return Fact(entity, statement, kind, withdrawn=struck, by_author=True, links=links, mark=mark_of(statement))


def line_for(fact: Fact, shown: str, bullet: str = "- ") -> str:
    """Return the line that holds a fact. `shown` is its statement with any wikilinks."""
    values = {name: getattr(fact, name) for name in _Source.__struct_fields__}
    if fact.by_author:
        # A line is known as the author's by a mark that does not fit it, or by a stroke that is not recorded.
        fits = fact.mark == mark_of(fact.statement) and not fact.withdrawn
        values |= {"withdrawn": False, "mark": "" if fits or not fact.unit else fact.mark}
    comment = json.dumps(msgspec.to_builtins(_Source(**values)), ensure_ascii=False)
    comment = comment.replace("--", "-\\u002d").replace("[[", "[\\u005b")
    return f"{bullet}{f'~~{shown}~~' if fact.withdrawn else shown} <!-- {comment} -->"


def rewrite(
    entity: Entity,
    change: Callable[[Fact], Fact | None],
    new: Sequence[Fact] = (),
    order: Mapping[str, int] | None = None,
    show: Callable[[Fact, str], str] = lambda fact, _: fact.statement,
) -> None:
    """In one write, change the page's facts, drop those for which `change` gives None, and add the `new`.

    New facts go after the lines of earlier units in `order`. `show` adds wikilinks to a new statement, and is also
    given the one that it replaces.
    """

    def rewritten(text: str) -> str:
        head, body = parts(text or blank_page(entity))
        lines, place, first = [], 0, None
        last = max(((order or {}).get(fact.unit, 0) for fact in new), default=0)
        for line, _, fact in _lines(body, entity.name, entity.kind):
            if fact and (changed := change(fact)) != fact:
                if changed is None:
                    continue
                bullet, shown, _ = _pieces(line)
                shown = shown[2:-2] if fact.withdrawn else shown
                line = line_for(changed, shown if changed.statement == fact.statement else show(changed, shown), bullet)
            lines.append(line)
            if fact and fact.unit:
                first = len(lines) - 1 if first is None else first
                place = len(lines) if (order or {}).get(fact.unit, 0) <= last else place
        added = [line_for(fact, show(fact, "")) for fact in new]
        if first is None and added:
            has_heading = lines[-1] == "## Facts" or (entity.kind in SINGLE_PAGES and not entity.planned)
            lines += ["", *added] if has_heading else ["", "## Facts", "", *added]
        else:
            lines[place or first or 0 : place or first or 0] = added
        return head + "\n".join(lines) + "\n"

    if not entity.problem:
        files.update(Path(entity.path), rewritten)


def set_front(entity: Entity, **lists: Sequence[str] | str) -> None:
    """Set keys of the front matter, leaving the author's other keys and comments as they are written."""
    path = Path(entity.path)
    if not entity.problem:
        files.update(path, lambda text: amend_page(text or blank_page(entity), path, lists))


def blank_page(entity: Entity) -> str:
    if entity.kind in SINGLE_PAGES:
        return render_page({"type": entity.kind}, f"# {entity.name}")
    return render_page({"type": entity.kind, "name": entity.name, "aliases": []}, f"# {entity.name}\n\n## Facts")


def parts(text: str) -> tuple[str, str]:
    """Return a page's front matter as it is written, and its body."""
    head = _FRONT.match(text)
    return (head[0], text[head.end() :]) if head else ("", text)


def _pieces(line: str) -> tuple[str, str, str]:
    """Return a list item's bullet, its text, and the comment that holds its source."""
    if not (bullet := _BULLET.match(line)) or not line.strip("-* \t"):
        return "", "", ""
    text = line[bullet.end() :].rstrip()
    before, opened, rest = text.partition("<!-- {")
    comment, closed, after = rest.rpartition("} -->")
    if not (opened and closed):
        return bullet[0], text, ""
    return bullet[0], f"{before.strip()} {after.strip()}".strip(), f"{{{comment}}}"


def _links(text: str) -> tuple[str, ...]:
    return tuple(link[1].rpartition("/")[2].strip() for link in WIKILINK.finditer(text))


def _names(value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return tuple(filter(None, map(_text, names)))


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {_text(item)}" for key, item in value.items()]
    return ", ".join(map(_text, value)) if isinstance(value, list) else one_line(str(value or ""))

"""Canon pages. A fact is one list line; the engine adds and marks lines, and leaves every other line alone."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from ..brain import files
from ..brain.pages import render_page, split_page
from ..domain.canon import Entity, Fact, FactKind
from ..text.names import digest
from ..text.paragraphs import one_line

FOLDERS = {kind: f"{kind}s" for kind in ("character", "location", "object", "faction", "thread", "event")}
RULES_PAGE = "world_rules.md"
_LINE = re.compile(r"^[ \t]*[-*+] +(?P<statement>\S.*?)(?: *<!-- *(?P<source>\{.*\}) *-->)? *$", re.M)


class _Source(msgspec.Struct, omit_defaults=True):
    """`mark` fingerprints the statement as the engine wrote it, so that the author's rewording is noticed."""

    kind: FactKind
    mark: str = ""
    unit: str = ""
    quote: str = ""
    ended: str = ""
    verified: bool = True
    withdrawn: bool = False


def read_page(path: Path) -> Entity:
    front, body = split_page(files.read(path), path)
    name, aliases = (
        str(front.get("name") or path.stem.replace("-", " ").replace("_", " ").title()),
        front.get("aliases") or [],
    )
    aliases = aliases.split(",") if isinstance(aliases, str) else aliases
    notes = [line for line in _LINE.sub("", body).splitlines() if line.strip() and not line.startswith("#")]
    return Entity(
        name,
        next((kind for kind, folder in FOLDERS.items() if folder == path.parent.name), "rule"),
        str(path),
        tuple(one_line(str(alias)) for alias in aliases),
        tuple(_fact(name, line) for line in _LINE.finditer(body)),
        "\n".join(notes),
    )


def add_facts(path: Path, name: str, kind: str, facts: Iterable[Fact]) -> None:
    """Add lines after the page's last extracted fact, making the page if need be."""
    lines = "\n".join(map(_line, facts))

    def added(text: str) -> str:
        text = text or render_page({"type": kind, "name": name, "aliases": []}, f"# {name}\n\n## Facts")
        ends = [line.end() for line in _LINE.finditer(text) if line["source"]]
        if not lines:
            return text
        return f"{text[: ends[-1]]}\n{lines}{text[ends[-1] :]}" if ends else f"{text.rstrip()}\n\n{lines}\n"

    files.update(path, added)


def change_facts(entity: Entity, change: Callable[[Fact], Fact | None]) -> None:
    """Rewrite the extracted lines that `change` alters, or drop those for which it gives None."""

    def rewritten(text: str) -> str:
        kept = []
        for line in text.split("\n"):
            found = _LINE.fullmatch(line)
            fact = _fact(entity.name, found) if found else None
            if fact is None or fact.by_author or (changed := change(fact)) == fact:
                kept.append(line)
            elif changed:
                kept.append(_line(changed))
        return "\n".join(kept)

    files.update(Path(entity.path), rewritten)


def _fact(entity: str, line: re.Match[str]) -> Fact:
    statement = line["statement"]
    struck = len(statement) > 4 and statement.startswith("~~") and statement.endswith("~~")
    statement = statement[2:-2] if struck else statement
    with suppress(msgspec.DecodeError):
        source = msgspec.json.decode(line["source"] or "", type=_Source)
        if source.mark == digest(statement)[:6] and source.withdrawn == struck:
            return Fact(
                entity, statement, source.kind, source.unit, source.quote, source.ended, source.verified, struck
            )
        return Fact(entity, statement, source.kind, source.unit, ended=source.ended, withdrawn=struck, by_author=True)
    return Fact(entity, statement, withdrawn=struck, by_author=True)


def _line(fact: Fact) -> str:
    statement = one_line(fact.statement).replace("<!--", "<!-").strip("~ ")
    source = _Source(fact.kind, digest(statement)[:6], fact.unit, fact.quote, fact.ended, fact.verified, fact.withdrawn)
    comment = json.dumps(msgspec.to_builtins(source), ensure_ascii=False).replace("--", "-\\u002d")
    return f"- {f'~~{statement}~~' if fact.withdrawn else statement} <!-- {comment} -->"

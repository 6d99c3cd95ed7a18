"""Markdown pages with YAML front matter. A page that exists is amended, so that the rest stays as it was typed."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from ..domain.errors import Damaged

T = TypeVar("T")
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)
_HARD_SPACE = re.compile(r"^(\w+:|-)\xa0", re.M)
_COMMENT = re.compile(r"(?<!\S)#.*")
# Every scalar is read as text, so that a title of "No" or "1984" stays what it is.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def split_page(text: str, path: Path) -> tuple[dict[str, Any], str]:
    """Return the front matter, with keys in lower case, and the body. A fault is reported by file and line."""
    found = _FRONT.match(text)
    if not found:
        if re.match(r"\s*---[ \t]*\n\w+:", text):
            raise _broken(path, 1, "it has no closing ---")
        return {}, text
    try:
        front = yaml.load(_HARD_SPACE.sub(r"\1 ", found[1]), _Loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise _broken(path, mark.line + 2 if mark else 1, getattr(error, "problem", "it is not YAML")) from error
    if not isinstance(front, dict):
        raise _broken(path, 2, "it should be lines of the form key: value")
    return {str(key).lower(): value for key, value in front.items()}, text[found.end() :]


def read_fields(front: Mapping[str, Any], kind: type[T], path: Path) -> T:
    """Return the front matter as a typed record. Keys that the record lacks are ignored."""
    try:
        return msgspec.convert({key: value for key, value in front.items() if value != ""}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Damaged(
            f"{path}: its front matter has a wrong value ({error}). Mend it; the file is untouched."
        ) from error


def render_page(front: Mapping[str, Any], body: str) -> str:
    """Return a new page. Fields that are None are left out."""
    return f"---\n{_lines(_merged({}, msgspec.to_builtins(dict(front))))}---\n\n{body.strip()}\n"


def amend_page(text: str, path: Path, fields: Mapping[str, Any], body: str | None = None) -> str:
    """Return the page with these fields set, and this body if one is given. All else stays as it is written.

    None removes a field, and a mapping sets only the keys that it names.
    """
    if not text.strip():
        return render_page(fields, body or "")
    front, written = split_page(text, path)
    head = text[: len(text) - len(written)]
    fields = msgspec.to_builtins(dict(fields))
    if not _same(front, _merged(front, fields)):
        head = _amended_head(head or "---\n---\n\n", path, fields)
    if body is None or body.strip() == written.strip():
        return head + written
    if not written.strip():
        return f"{head.rstrip()}\n\n{body.strip()}\n"
    return head + written.replace(written.strip(), body.strip(), 1)


def changed_fields(before: msgspec.Struct, after: msgspec.Struct) -> dict[str, Any]:
    """Return the fields in which the second record differs from the first."""
    return {key: value for key, value in msgspec.structs.asdict(after).items() if value != getattr(before, key)}


def _amended_head(head: str, path: Path, fields: Mapping[str, Any]) -> str:
    """Front matter that cannot be changed key by key, as with YAML's anchors, is kept as comments above the new."""
    found = _FRONT.match(head)
    assert found
    above, source, below = head[: found.start(1)], found[1], head[found.end(1) :]
    wanted = _merged(split_page(head, path)[0], fields)
    with suppress(yaml.YAMLError, Damaged):
        amended = source
        for key, value in fields.items():
            amended = _set(amended, (key,), value)
        if _same(split_page(above + amended + below, path)[0], wanted):
            return above + amended + below
    return above + "".join(f"# {line}" for line in source.splitlines(True)) + _lines(wanted) + below


def _set(source: str, keys: tuple[str, ...], value: Any) -> str:
    """Set the value that the keys lead to. Of two entries with one key, the last is the one that counts."""
    readable = _HARD_SPACE.sub(r"\1 ", source)
    parent = yaml.compose(readable, _Loader)
    for key in keys[:-1]:
        parent = _entries(parent, key)[-1][1]
    if not (entries := _entries(parent, keys[-1])):
        added = _merged({}, {keys[-1]: value})
        indent = parent.value[0][0].start_mark.column if _is_block(parent) else 0
        end = source.index("\n", _end(parent, source)) + 1 if len(keys) > 1 else len(source)
        return source[:end] + "".join(" " * indent + line for line in _lines(added).splitlines(True)) + source[end:]
    if value is None:
        for name, node in reversed(entries):
            source = _replaced(source, name, node, None)
        return source
    name, node = entries[-1]
    if isinstance(value, dict) and isinstance(node, yaml.MappingNode) and _is_block(node):
        # Removals go last, since a mapping that is emptied is one no more.
        for key, item in sorted(value.items(), key=lambda pair: pair[1] is None):
            source = _set(source, (*keys, key), item)
        return source
    old = yaml.constructor.BaseConstructor().construct_document(node)
    value = _merged(old, value)
    if _same(old, value):
        return source
    if isinstance(value, list) and isinstance(old, list) and _is_block(node) and _same(old, value[: len(old)]):
        end = source.index("\n", _end(node, source)) + 1
        items = "".join(f"{' ' * node.start_mark.column}- {_inline(item)}\n" for item in value[len(old) :])
        return source[:end] + items + source[end:]
    return _replaced(source, name, node, value, keep_old=isinstance(value, dict) and not isinstance(old, dict))


def _replaced(source: str, name: yaml.Node, node: yaml.Node, value: Any, *, keep_old: bool = False) -> str:
    """Give an entry another value, or with None remove it. Comments inside it move to the lines above."""
    start, end = name.start_mark.index, _end(node, source)
    line, indent = source.rfind("\n", 0, start) + 1, " " * name.start_mark.column
    colon = source.index(":", name.end_mark.index) + 1
    if value is None:
        end = source.index("\n", end) + 1
    bare = source
    for scalar in (name, *_scalars(node)):
        first, last = scalar.start_mark.index, scalar.end_mark.index
        first = source.index("\n", first) if getattr(scalar, "style", "") in ("|", ">") else first
        bare = bare[:first] + " " * (last - first) + bare[last:]
    comments = [comment.rstrip() for comment in _COMMENT.findall(bare[start:end])]
    if keep_old and source[colon:end].strip():
        comments = [f"# {part}" for part in source[start:end].split("\n")]
    gap = re.match(r"[ \t]*", source[colon:end])
    entry = "" if value is None else f"{source[line:colon]}{(gap and gap[0]) or ' '}{_inline(value)}"
    return source[:line] + "".join(f"{indent}{comment}\n" for comment in comments) + entry + source[end:]


def _entries(node: yaml.Node | None, key: str) -> list[tuple[yaml.Node, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    named = [pair for pair in pairs if str(pair[0].value).lower() == key.lower()]
    # Only the page's own keys are read without regard to case, and those stand at the margin.
    return [pair for pair in named if pair[0].value == key or not pair[0].start_mark.column]


def _is_block(node: yaml.Node | None) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _scalars(node: yaml.Node) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.ScalarNode):
        yield node
        return
    for item in node.value:
        for child in item if isinstance(item, tuple) else (item,):
            yield from _scalars(child)


def _end(node: yaml.Node, source: str) -> int:
    """Where a value's own text ends. The parser's mark for a block lies past the comments that follow it."""
    if _is_block(node):
        last = node.value[-1]
        return _end(last[1] if isinstance(last, tuple) else last, source)
    return len(source[: node.end_mark.index].rstrip())


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    merged = old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return {key: value for key, value in merged.items() if value is not None}


def _same(written: Any, value: Any) -> bool:
    """Whether what is written, in any spelling, means this value."""
    if isinstance(value, dict):
        written = written or {}
        alike = isinstance(written, dict) and written.keys() == value.keys()
        return alike and all(_same(written[key], value[key]) for key in value)
    with suppress(msgspec.ValidationError):
        return msgspec.convert(written, type(value), strict=False) == value
    return False


def _lines(fields: dict[str, Any]) -> str:
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10_000) if fields else ""


def _inline(value: Any) -> str:
    line = yaml.safe_dump([value], allow_unicode=True, sort_keys=False, default_flow_style=True, width=10_000)[1:-2]
    return json.dumps(value, ensure_ascii=False) if "\n" in line else line


def _broken(path: Path, line: int, problem: str) -> Damaged:
    return Damaged(f"{path}, line {line}: the front matter is broken ({problem}). Mend it; the file is untouched.")

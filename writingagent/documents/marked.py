"""Markdown files, which are kept as they were typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import yaml

from ..text.decoding import MOST_BYTES
from .document import Block, Document, Gallery

_FRONT = re.compile(r"\A---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*")
_ATTRIBUTES = re.compile(r"\{((?:[#.][\w:-]+ ?|- ?)+)\}$")
_PICTURE = re.compile(r"(`[^`\n]*`)|(!\[[^\[\]\n]*\]\()(<[^<>\n]+>|[^\s()]+)|!\[\[([^\[\]|\n]+)(?:\|[^\[\]\n]*)?\]\]")
_KNOWN = ("title", "author", "lang", "language")


def read_markdown(text: str, folder: Path, root: Path, gallery: Gallery) -> Document:
    """Pictures are looked for from `folder`, and are never taken from outside `root`."""
    front, body = _front_matter(text)

    def copied(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        path = local_picture(unquote((found[3] or found[4]).strip("<>")), folder, root, gallery)
        return found[0] if not path else f"![]({path})" if found[4] else found[2] + path

    blocks = [
        Block(_PICTURE.sub(copied, b.text), b.level, b.gap, role=b.role)
        if "![" in b.text and not _FENCE.match(b.text)
        else b
        for b in _blocks(body)
    ]
    title, author, *languages = (_text(front.get(key)) for key in _KNOWN)
    others = text[: len(text) - len(body)] if front.keys() - set(_KNOWN) else ""
    return Document(tuple(blocks), title, author, languages[0] or languages[1], wrapper=others and f"```\n{others}```")


def local_picture(source: str, folder: Path, root: Path, gallery: Gallery) -> str:
    """Copy a picture that lies beside the manuscript, and return its new path, or nothing."""
    with suppress(OSError, ValueError):
        path = (folder / source).resolve()
        picture = re.fullmatch(r"\.(png|jpe?g|gif|svg|webp|bmp|tiff?)", path.suffix.lower())
        if picture and path.is_relative_to(root.resolve()) and path.is_file() and path.stat().st_size <= MOST_BYTES:
            return gallery.add(path.name, path.read_bytes())
    gallery.miss(source)
    return ""


def _text(value: object) -> str:
    return ", ".join(map(_text, value)) if isinstance(value, list) else value.strip() if isinstance(value, str) else ""


def _front_matter(text: str) -> tuple[dict[str, object], str]:
    """What is not a YAML mapping is text: a manuscript may open with a rule."""
    if (found := _FRONT.match(text)) and len(found[1]) < 20_000 and re.match(r"[\w-]+:", found[1]):
        with suppress(yaml.YAMLError, RecursionError):
            if isinstance(front := yaml.load(found[1], yaml.BaseLoader), dict):
                return {str(key).lower(): value for key, value in front.items()}, text[found.end() :]
    return {}, text


def _blocks(text: str) -> Iterator[Block]:
    lines: list[str] = []
    gap, fence = 1, ""
    for line in [*text.split("\n"), None]:
        if line is not None and fence:
            lines.append(line)
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
            continue
        line = line or ""
        heading, opened = _HEADING.fullmatch(line), _FENCE.match(line)
        underline = _UNDERLINE.fullmatch(line) if len(lines) == 1 and len(lines[0]) < 120 else None
        if underline and not re.match(r"\s*(?:[-*+>|]|\d+\.)\s", lines[0]):
            yield _heading(lines[0], 1 if "=" in line else 2, gap)
            lines, gap = [], 0
            continue
        if lines and (heading or not line.strip()):
            yield Block("\n".join(lines).rstrip("\n"), gap=gap)
            lines, gap = [], 0
        if heading:
            yield _heading(heading[2], len(heading[1]), gap)
            gap = 0
        elif line.strip():
            lines.append(line)
            fence = opened[1] if opened else ""
        else:
            gap += 1


def _heading(text: str, level: int, gap: int) -> Block:
    text = text.strip()
    if (trimmed := text.rstrip("#")).endswith(" "):
        text = trimmed.rstrip()
    attributes = _ATTRIBUTES.search(text[-200:])
    unnumbered = attributes and {"-", ".unnumbered"} & set(attributes[1].split())
    return Block(text.removesuffix(attributes[0]).rstrip() if attributes else text, level, gap, bool(unnumbered))

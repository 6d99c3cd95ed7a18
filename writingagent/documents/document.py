"""A document of any format, as blocks of markdown."""

import re
from pathlib import PurePosixPath

from msgspec import Struct

from ..text.names import slug

SCENE_BREAK = "* * *"
LINE_BREAK = "  \n"
# The gap that a page break or a new file counts as.
NEW_PAGE = 4
_RULE = re.compile(r"(?:[*#~=_•·⁂❦§◆◇＊—–-]\s*){3,}|[*#⁂❦§]|\* ?\*")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


class Block(Struct, frozen=True):
    """A paragraph or the like, with what its layout says about it.

    `level` is a heading's, `gap` counts the blank lines above, and `set_off` means centred or underlined. `role` is
    what the file itself declares: chapter, unnumbered, part, or a kind of matter.
    """

    text: str
    level: int = 0
    gap: int = 1
    set_off: bool = False
    role: str = ""

    @property
    def markdown(self) -> str:
        return f"{'#' * self.level} {' '.join(self.text.split())}" if self.level else self.text


class Document(Struct, frozen=True):
    """`images` maps the paths used in the text to their bytes. `wrapper` is a distributor's header and licence."""

    blocks: tuple[Block, ...]
    title: str = ""
    author: str = ""
    language: str = ""
    images: dict[str, bytes] = {}
    notices: tuple[str, ...] = ()
    wrapper: str = ""

    @property
    def markdown(self) -> str:
        return "\n\n".join(block.markdown for block in self.blocks)


def is_scene_break(line: str) -> bool:
    return len(line) < 200 and bool(_RULE.fullmatch(line.strip()))


class Gallery:
    """The pictures met while reading, each under a safe name of its own, and what the author should be told."""

    def __init__(self) -> None:
        self.images: dict[str, bytes] = {}
        self.notices: list[str] = []
        self._paths: dict[bytes, str] = {}

    def add(self, name: str, content: bytes) -> str:
        """Keep a picture, and return the path by which the text refers to it."""
        if content not in self._paths:
            given = PurePosixPath(name)
            suffix = "." + slug(given.suffix, 8)
            path = f"images/{slug(given.stem)}{suffix}"
            if path in self.images:
                path = f"images/{slug(given.stem)}-{len(self.images) + 1}{suffix}"
            if suffix not in _PICTURES:
                self.notices.append(f"{path} is kept, but exports cannot show its format. Convert it to PNG.")
            self.images[path], self._paths[content] = content, path
        return self._paths[content]

    def miss(self, source: str) -> None:
        self.notices.append(
            f"The picture {source[:120]} is not in the manuscript's file or folder, and was not copied."
        )

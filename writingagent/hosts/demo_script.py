"""The demo's story and what is said about it, as shipped in `assets/demo`."""

import tomllib
from functools import cache
from typing import Any

import msgspec

from ..domain.assets import asset
from ..text.counting import count_words

LABEL = "Scripted demo"


class ScriptedChapter(msgspec.Struct, frozen=True):
    """`flaw` is a planted contradiction with its cure. `revision` is the one edit made for any instruction."""

    text: str
    summary: str
    other_opening: str
    facts: list[dict[str, str]]
    blueprint: dict[str, Any]
    revision: dict[str, str]
    flaw: dict[str, str] = {}
    threads: list[dict[str, str]] = []
    timeline: list[dict[str, str]] = []
    aliases: list[dict[str, str]] = []

    @property
    def words(self) -> int:
        return count_words(self.text)

    @property
    def opening(self) -> str:
        return self.text.partition("\n\n")[0]


class Script(msgspec.Struct, frozen=True):
    """`answers` are by step, for steps that do not depend on the text."""

    topic: str
    answers: dict[str, Any]
    chapters: list[ScriptedChapter]

    @property
    def title(self) -> str:
        return self.answers["directions"]["directions"][0]["title"]


@cache
def script() -> Script:
    found = tomllib.loads(asset("demo", "script.toml").read_text(encoding="utf-8"))
    for number, chapter in enumerate(found["chapters"], 1):
        chapter["text"] = asset("demo", f"{number}.md").read_text(encoding="utf-8").strip()
    return msgspec.convert(found, Script)

"""A host that reads its answers from a script, so that the real engine can be tried with no key or network."""

import asyncio
import json
import re
from collections.abc import Callable
from typing import Any

from ..brain.project import Project
from ..domain.events import Listener, Noticed
from ..text.counting import count_tokens
from .demo_script import LABEL, ScriptedChapter, script
from .protocol import ModelInfo, Reply, Request, Usage

MODEL = "scripted-demo"
UNSCRIPTED = f"{LABEL}: there is no script for this. With a model set up, its answer would be here."

_WORDS_A_PIECE, _SECONDS_A_PIECE, _SECONDS_TO_JUDGE = 4, 0.05, 0.8
_DRAFT = re.compile(r"<draft[^>\n]*>\n(.*?)\n</draft[^>\n]*>", re.S)


class DemoHost:
    """With `paced`, prose comes slowly enough to be watched."""

    name = "the scripted demo"

    def __init__(self, project: Project | None, emit: Listener, *, paced: bool = False) -> None:
        self._project, self._emit, self._paced = project, emit, paced
        self._unscripted: set[str] = set()

    async def exchange(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        if request.schema:
            text = json.dumps(fitted(self._answer(request), request.schema, request.schema), ensure_ascii=False)
            pieces, pause = [text], _SECONDS_TO_JUDGE
        else:
            text = self._prose(request)
            pieces = re.findall(rf"(?:\S+\s*){{1,{_WORDS_A_PIECE}}}", text)
            pause = _SECONDS_A_PIECE
        for piece in pieces:
            await asyncio.sleep(pause * self._paced)
            on_text(piece)
        return Reply(text, "complete", MODEL, Usage(request.tokens, 0, count_tokens(text), 0.0))

    async def describe(self, model: str) -> ModelInfo:
        return ModelInfo(128_000, (0.0, 0.0, 0.0))

    async def close(self) -> None:
        pass

    def _chapter(self, request: Request) -> ScriptedChapter | None:
        """Find a unit's script by its title, else by its place, since the author may have changed either."""
        chapters, units = script().chapters, self._project.units if self._project else ()
        for unit in (unit for unit in units if unit.id == request.unit):
            titles = {other.title for other in units}
            named = [chapter for chapter in chapters if chapter.blueprint["title"] == unit.title]
            placed = [c for c in chapters[unit.number - 1 : unit.number] if c.blueprint["title"] not in titles]
            return next(iter(named + placed), None)
        return None

    def _prose(self, request: Request) -> str:
        chapter, drafts = self._chapter(request), _drafts(request)
        if request.step == "draft" and chapter:
            return chapter.text.replace(chapter.opening, chapter.other_opening) if request.variant else chapter.text
        if request.step in ("rewrite", "expand", "extend") and drafts:
            return drafts[0]
        return self._set_answer(request) or UNSCRIPTED

    def _answer(self, request: Request) -> Any:
        chapter = self._chapter(request)
        drafts = _drafts(request)
        answers = script().answers
        match request.step:
            case "outline":
                first = len(self._project.units) if self._project else 0
                return {"units": [c.blueprint | {"target_words": c.words} for c in script().chapters[first:]]}
            case "review" if chapter and drafts:
                winner = next((n for n, draft in enumerate(drafts) if chapter.opening in draft), 0)
                flawed = chapter.flaw and chapter.flaw["quote"] in drafts[winner]
                found = {"blocking": [chapter.flaw], "verdict": "revise"} if flawed else {}
                return answers["review"] | {"winner": winner + 1} | found
            case "patch" if chapter and drafts:
                return {"edits": self._edits(chapter, drafts[0], request)}
            case "extract" if chapter:
                quoted = {"facts": chapter.facts, "threads": chapter.threads, "timeline": chapter.timeline}
                text = request.messages[1].text
                found = {name: [item for item in items if item["quote"] in text] for name, items in quoted.items()}
                return found | {"summary": chapter.summary, "aliases": chapter.aliases}
        return self._set_answer(request)

    def _set_answer(self, request: Request) -> Any:
        if request.step not in script().answers and request.step not in self._unscripted:
            self._unscripted.add(request.step)
            self._emit(Noticed(f"{LABEL}: the {request.step} step has no script, so nothing was really read.", "warn"))
        return script().answers.get(request.step)

    def _edits(self, chapter: ScriptedChapter, draft: str, request: Request) -> list[dict[str, str]]:
        if chapter.flaw and chapter.flaw["quote"] in draft:
            return [{"find": chapter.flaw["quote"], "replace": chapter.flaw["replace"]}]
        if not request.variant:
            self._emit(Noticed(f"{LABEL}: it cannot follow instructions, and has one set edit for each chapter."))
        return [chapter.revision] if chapter.revision["find"] in draft and not request.variant else []


def _drafts(request: Request) -> list[str]:
    return _DRAFT.findall(request.messages[1].text)


def fitted(value: Any, node: dict[str, Any], root: dict[str, Any]) -> Any:
    """Shape a scripted value to a schema. What the script lacks is empty where that is allowed, else labelled."""
    if reference := node.get("$ref"):
        return fitted(value, root["$defs"][reference.rpartition("/")[2]], root)
    if options := node.get("anyOf"):
        return None if value is None and {"type": "null"} in options else fitted(value, options[0], root)
    if allowed := node.get("enum") or ([node["const"]] if "const" in node else None):
        return value if value in allowed else allowed[0]
    match node.get("type"):
        case "object":
            given = value or {}
            # Beside scripted fields, a label would be taken for part of the story.
            blank = {n: "" for n, field in node.get("properties", {}).items() if given and _may_be_blank(field)}
            return {n: fitted((blank | given).get(n), field, root) for n, field in node.get("properties", {}).items()}
        case "array":
            items = list(value or ())
            return [
                fitted(i, node.get("items", {}), root) for i in items + [None] * (node.get("minItems", 0) - len(items))
            ]
        case "string":
            return UNSCRIPTED if value is None else value
        case "boolean":
            return bool(value)
        case "integer" | "number":
            low = node.get("minimum", 0)
            return (low + node.get("maximum", low)) // 2 if value is None else value
    return value


def _may_be_blank(node: dict[str, Any]) -> bool:
    return node.get("type") == "string" and not node.get("minLength")

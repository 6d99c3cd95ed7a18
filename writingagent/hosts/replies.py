"""Getting the answer out of what a model sent."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from ..text.harmless import harmless
from ..text.paragraphs import joined, paragraphs, sentence_spans

Shape = TypeVar("Shape", bound=BaseModel)

_TAG = "think|thinking|thought|reasoning"
# Code comes first so that a tag shown in it is passed over.
_REASONING = re.compile(rf"(```.*?```|`[^`\n]+`)|<({_TAG})>.*?(?:</\2>|\Z)|(</(?:{_TAG})>)", re.S | re.I)


def visible(text: str) -> str:
    """Return the text without reasoning, whether or not its opening tag came, and without control codes."""
    kept, position = [], 0
    for found in _REASONING.finditer(text) if "<" in text else ():
        if not found[1]:
            kept = [] if found[3] else [*kept, text[position : found.start()]]
            position = found.end()
    return harmless("".join([*kept, text[position:]])).strip()


def ends_unopened_reasoning(text: str) -> bool:
    """Whether the model began to reason with no opening tag, as it does when its template supplies one."""
    return "</" in text and any(found[3] for found in _REASONING.finditer(text))


def whole_part(text: str) -> tuple[str, str]:
    """Trim a cut-off text to its last whole paragraph, else sentence. Also return what joins it to the rest."""
    if len(blocks := paragraphs(text)) > 1:
        return joined(blocks[:-1]), "\n\n"
    spans = sentence_spans(text)
    return (text[: spans[-2][1]], " ") if len(spans) > 1 else ("", "")


def without_repeats(earlier: str, more: str) -> str:
    """Drop the paragraphs at the start of a continuation that say again what was already written."""
    blocks, seen = paragraphs(more), set(paragraphs(earlier))
    fresh = next((index for index, block in enumerate(blocks) if block not in seen), len(blocks))
    return joined(blocks[fresh:]).removeprefix(earlier).strip()


def upto(size: int, **field: Any) -> Any:
    """Declare a bounded string or list. Small models need the bound to stop; a longer answer is still accepted."""

    def bound(schema: dict[str, Any]) -> None:
        for option in schema.get("anyOf", [schema]):
            if key := {"string": "maxLength", "array": "maxItems"}.get(option.get("type")):
                option[key] = size
            if option.get("items", {}).get("type") == "string":
                option["items"]["maxLength"] = 300

    return Field(json_schema_extra=bound, **field)


@cache
def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    """Return the shape as a strict JSON Schema: every field required, and nothing that only costs tokens."""

    def strict(node: Any, names: bool = False) -> Any:
        if isinstance(node, list):
            return [strict(item) for item in node]
        if not isinstance(node, dict):
            return node
        dropped = () if names else ("title", "default", "description")
        node = {k: strict(v, not names and k in ("properties", "$defs")) for k, v in node.items() if k not in dropped}
        if not names and "properties" in node:
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return node

    return strict(shape.model_json_schema())


def parse(text: str, shape: type[Shape]) -> Shape:
    """Read JSON that may be fenced, chatted around or slightly broken. Raises `ValueError` saying what is wrong."""
    try:
        return _first_that_fits(_values(text), shape)
    except RecursionError as error:
        raise ValueError("its brackets are nested far too deep") from error


def _values(text: str) -> list[Any]:
    try:
        return [json.loads(text, strict=False)]
    except ValueError:
        from json_repair import repair_json

        found = repair_json(text, return_objects=True, skip_json_loads=True)
        return found[::-1] if isinstance(found, list) else [found]


def _first_that_fits(values: list[Any], shape: type[Shape]) -> Shape:
    problem = "it holds no JSON object with the fields that were asked for"
    for value in values:
        if isinstance(value, dict) and value.keys() & shape.model_fields.keys():
            try:
                return shape.model_validate(_cleaned(value))
            except ValidationError as error:
                problem = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
    raise ValueError(problem)


def finished_items(text: str, shape: type[Shape]) -> Iterator[Shape]:
    """Yield the whole items of the first list of objects in JSON that may be unfinished."""
    opening = re.search(r"\[\s*(?=\{)", text)
    position = opening.end() if opening else len(text)
    decoder = json.JSONDecoder(strict=False)
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
            yield shape.model_validate(_cleaned(value))
        except (ValueError, RecursionError):
            return
        while text[position : position + 1] in tuple(", \n\t"):
            position += 1


def _cleaned(value: Any) -> Any:
    """Drop nulls, so that defaults apply, and control codes that came as JSON escapes."""
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_cleaned(item) for item in value if item is not None]
    return harmless(value) if isinstance(value, str) else value

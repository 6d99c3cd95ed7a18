"""A request in the form that one host takes, and what to change when the host refuses it."""

import json
import re
from typing import Any

from msgspec.structs import replace

from ..domain.assets import prompt
from ..domain.fingerprints import digest
from .catalog import HostSpec
from .notebook import Learnt
from .protocol import HostFailure, Message, Reply, Request

Json = dict[str, Any]
_LIMITS = ("max_tokens", "max_completion_tokens")
_MARKS = {"cache_control": {"type": "ephemeral"}, "prompt_cache_breakpoint": {"mode": "explicit"}}
_ESSENTIAL = ("model", "messages", "stream", "response_format", "prompt_cache_options", *_LIMITS)
_EFFORTS = ("minimal", "low", "medium", "high")
_LEAST_CEILING = 256
# Hosts take four marks, and one goes on the system prompt.
_MARKS_IN_A_MESSAGE = 3


def session_of(request: Request) -> str:
    """Return an id that is the same for the requests which share a prefix, and says nothing about them."""
    return digest(request.model, request.messages[0].text)


def body_for(request: Request, spec: HostSpec, learnt: Learnt, listed: Json) -> Json:
    """`listed` is the model's entry in the host's own list."""
    rule, tuning = spec.rule_for(request.model), request.tuning
    omit = {*spec.omit, *rule.omit, *learnt.refused, *(rule.omit_while_reasoning if tuning.reasoning else ())}
    limit_field = _other(spec.limit_field) if spec.limit_field in omit else spec.limit_field
    mark = "" if spec.cache_mark in omit else spec.cache_mark
    messages = list(request.messages)
    if request.schema and (not request.enforced or "json_schema" in omit or learnt.ignores_schema):
        schema = request.schema if request.enforced else {"title": request.step, **request.schema}
        told = prompt("schema", schema=json.dumps(schema, separators=(",", ":")))
        messages[-1] = replace(messages[-1], parts=(*messages[-1].parts, told))
    optional = {
        "stream_options": {"include_usage": True},
        "temperature": request.temperature if tuning.temperature is None else tuning.temperature,
        "frequency_penalty": tuning.frequency_penalty,
        "presence_penalty": tuning.presence_penalty,
        "response_format": _form(request, spec, omit),
        # Without this, the changing end of each prompt would be written to the cache too, at a premium.
        "prompt_cache_options": {"mode": "explicit"} if mark == "prompt_cache_breakpoint" else None,
        spec.session_field: session_of(request),
        **({} if tuning.reasoning else _quiet(rule.quiet, listed)),
        **spec.send,
    }
    return {
        "model": request.model,
        "messages": [{"role": m.role, "content": _content(m, mark if n < 2 else "")} for n, m in enumerate(messages)],
        "stream": True,
        limit_field: min(request.limit, learnt.ceiling or request.limit),
        **{field: value for field, value in optional.items() if field and value is not None and field not in omit},
    }


def after_refusal(failure: HostFailure, body: Json, spec: HostSpec, learnt: Learnt) -> Learnt:
    """Return what is known once the refusal is taken into account. It is unchanged if the refusal names nothing."""
    said = failure.body.replace("_", "")
    names = {field: field.replace("_", "") for field in body if field not in _ESSENTIAL}
    names |= {field: "penalty" for field in names if field.endswith("penalty")}
    names |= {field: "reasoning|thinking" for field in names if re.search("reasoning|thinking|template", field)}
    names |= {spec.cache_mark: "cachecontrol|promptcache(breakpoint|options)"} if spec.cache_mark else {}
    exact = [field for field in names if field.replace("_", "") in said]
    limit_field = next(field for field in _LIMITS if field in body)
    blamed = exact[:1]
    if not blamed and re.search("max(completion|output|new)?tokens", said):
        numbers = [int(n) for n in re.findall(r"\b\d{3,7}\b", re.sub(r"^HTTP \d+|(?<=\d),(?=\d{3})", "", str(failure)))]
        if lower := [number for number in numbers if _LEAST_CEILING <= number < body[limit_field]]:
            return replace(learnt, ceiling=max(lower))
        # One of the two is always sent, since a cap on spending rests on it.
        blamed = [spec.limit_field]
    if not blamed and "response_format" in body and re.search("response.?format|json|schema|grammar", said):
        blamed = [body["response_format"]["type"]]
    blamed = blamed or [field for field, name in names.items() if re.search(name, said)][:1]
    return replace(learnt, refused=learnt.refused | set(blamed))


def ignores_schema(request: Request, reply: Reply) -> bool:
    """Whether a finished answer has none of the fields that its schema asks for."""
    fields = request.schema["properties"] if request.schema and reply.finish == "complete" and reply.text else ()
    return request.enforced and bool(fields) and not any(f'"{field}"' in reply.text for field in fields)


def _other(limit_field: str) -> str:
    return _LIMITS[limit_field == _LIMITS[0]]


def _quiet(fields: Json, listed: Json) -> Json:
    reasoning = listed.get("reasoning")
    if "reasoning" in fields and isinstance(reasoning, dict) and reasoning.get("mandatory"):
        offered = reasoning.get("supported_efforts") or ()
        return {"reasoning": {"effort": next((effort for effort in _EFFORTS if effort in offered), "low")}}
    return fields


def _form(request: Request, spec: HostSpec, omit: set[str]) -> Json | None:
    if not request.enforced:
        return None
    if request.schema and "json_schema" not in omit:
        named = {"name": request.step, "strict": True, "schema": _without(request.schema, spec.schema_omit)}
        return {"type": "json_schema", "json_schema": named}
    return {"type": "json_object"} if request.schema and "json_object" not in omit else None


def _without(node: Any, keywords: tuple[str, ...]) -> Any:
    if isinstance(node, list):
        return [_without(item, keywords) for item in node]
    if isinstance(node, dict):
        return {k: _without(v, keywords) for k, v in node.items() if k not in keywords or isinstance(v, dict)}
    return node


def _content(message: Message, mark: str) -> str | list[Json]:
    """Where a host must be told what to cache, mark the system prompt and the last shared parts of the user's.

    Each shared part is a block of its own, since such a host looks for an earlier prefix only where a block ends.
    """
    shared = [part for part in message.parts[: message.shared] if part]
    rest = "".join(f"\n\n{part}" for part in message.parts[message.shared :] if part)
    if not mark or not shared or not (rest or message.role == "system"):
        return message.text
    blocks: list[Json] = [{"type": "text", "text": f"\n\n{part}" if n else part} for n, part in enumerate(shared)]
    for block in blocks[-_MARKS_IN_A_MESSAGE:]:
        block[mark] = _MARKS[mark]
    return [*blocks, {"type": "text", "text": rest}] if rest else blocks

"""Each host's documented rules, enforced by a mock. They are written out here, apart from the product's own table."""

import json
from dataclasses import dataclass, field

import pytest

from bench.standin import Raw
from tests.hosts.mocks import ASK, Verdict, calling, header, refusal, unpriced
from tests.support import Writer
from writingagent.hosts.catalog import amend, catalog

PENALTIES = ("frequency_penalty", "presence_penalty")
SAMPLING = ("temperature", *PENALTIES)
MCT = "max_completion_tokens"
LOW, NONE, NO_THINKING = {"reasoning_effort": "low"}, {"reasoning_effort": "none"}, {"thinking": {"type": "disabled"}}
NO_TEMPLATE_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass
class Rules:
    key: str = ""
    refuses: tuple = ()
    quiet: dict = field(default_factory=dict)
    limit: str = "max_tokens"
    forms: tuple = ("json_schema", "json_object")
    model: str = ""


CONTRACTS = {
    "openrouter": Rules("OPENROUTER_API_KEY", quiet={"reasoning": {"effort": "none"}}),
    "openai": Rules("OPENAI_API_KEY", ("max_tokens", *SAMPLING), LOW, MCT),
    "anthropic": Rules("ANTHROPIC_API_KEY", ("temperature", "thinking"), forms=("json_schema",)),
    "deepseek": Rules("DEEPSEEK_API_KEY", quiet=NO_THINKING, forms=("json_object",)),
    "gemini": Rules("GEMINI_API_KEY", PENALTIES, LOW),
    "xai": Rules("XAI_API_KEY", (*PENALTIES, "stop"), LOW),
    "groq": Rules("GROQ_API_KEY", PENALTIES, LOW),
    "cerebras": Rules("CEREBRAS_API_KEY", quiet=NONE),
    "sambanova": Rules("SAMBANOVA_API_KEY"),
    "mistral": Rules("MISTRAL_API_KEY", (MCT, "stream_options", "seed"), NONE),
    "moonshot": Rules("MOONSHOT_API_KEY", ("temperature", "top_p"), LOW),
    "qwen": Rules("DASHSCOPE_API_KEY", quiet={"enable_thinking": False}),
    "zhipu": Rules("ZAI_API_KEY", quiet=LOW, forms=("json_object",)),
    "nvidia": Rules("NVIDIA_API_KEY"),
    "together": Rules("TOGETHER_API_KEY"),
    "fireworks": Rules("FIREWORKS_API_KEY"),
    "deepinfra": Rules("DEEPINFRA_API_KEY"),
    "bedrock": Rules("AWS_BEARER_TOKEN_BEDROCK", ("max_tokens", *SAMPLING), LOW, MCT),
    "azure": Rules("AZURE_OPENAI_API_KEY", ("max_tokens", *SAMPLING), LOW, MCT, model="gpt-6.2-sol"),
    "ollama": Rules(quiet=NONE, model="qwen3"),
    "lmstudio": Rules(forms=("json_schema",), model="qwen3"),
    "llamacpp": Rules(quiet=NO_TEMPLATE_THINKING, model="qwen3"),
    "vllm": Rules(quiet=NO_TEMPLATE_THINKING, model="qwen3"),
    "custom": Rules("WRITINGAGENT_API_KEY", model="anything"),
}


def broken_rule(name, rules, asked):
    body, form = asked.body, asked.body.get("response_format", {})
    schema = json.dumps(asked.schema)
    broken = {
        "key": rules.key and header(asked, "authorization") != f"Bearer key-for-{rules.key}",
        "refused field": body.keys() & set(rules.refuses),
        "no limit that is obeyed": rules.limit not in body,
        "response_format": form and form["type"] not in rules.forms,
        "json_object needs the word JSON": form.get("type") == "json_object" and "JSON" not in asked.text,
        "reasoning left on": not rules.quiet.items() <= body.items(),
        "not strict": asked.schema
        and not (form["json_schema"]["strict"] and '"additionalProperties": false' in schema),
        "bounds": name == "anthropic" and any(word in schema for word in ("minimum", "maximum", "maxItems")),
    }
    return next((rule for rule, is_broken in broken.items() if is_broken), None)


def writer_on(name, host, tmp_path):
    """Every host's key is in the environment, and only the right one may be sent."""
    keys = {r.key: f"key-for-{r.key}" for n, r in CONTRACTS.items() if r.key and (n != "custom" or name == n)}
    writer = Writer({"WRITINGAGENT_HOME": str(tmp_path), **keys})
    writer.set(provider=name, model=CONTRACTS[name].model or None)
    amend(writer.home, "hosts", name, {"url": host.url})
    host.pages = unpriced()
    return writer


def test_every_host_has_a_contract(writer):
    assert catalog(writer.home).hosts.keys() == CONTRACTS.keys() | {"local"}


@pytest.mark.parametrize("name", CONTRACTS)
async def test_a_host_accepts_the_first_request(name, host, tmp_path):
    rules, writer, broken = CONTRACTS[name], writer_on(name, host, tmp_path), []
    amend(writer.home, "roles", "writer", {"frequency_penalty": 0.3, "presence_penalty": 0.1})

    def enforce(asked):
        if rule := broken_rule(name, rules, asked):
            broken.append(rule)
            return refusal(400, rule)
        return '{"score": 4, "notes": []}'

    host.always("*", enforce)
    async with calling(writer) as models:
        await models.prose(ASK)
    async with calling(writer, "another") as models:
        assert (await models.structured(ASK, Verdict)).score == 4
    assert (broken, len(host.asked)) == ([], 2)
    seen = {value for _, headers in host.visits for value in headers.values() if "key-for-" in value}
    assert {value.rpartition("key-for-")[2] for value in seen} == {rules.key} - {""}


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("openrouter", {"cache_control": {"type": "ephemeral"}}),
        ("openai", {"prompt_cache_breakpoint": {"mode": "explicit"}}),
    ],
)
async def test_the_stable_prefix_is_marked_where_a_host_needs_that(name, mark, host, tmp_path):
    async with calling(writer_on(name, host, tmp_path)) as models:
        await models.prose(ASK)
    system, user = (message["content"] for message in host.asked[0].body["messages"])
    assert system == [{"type": "text", "text": ASK.system} | mark]
    assert user == [{"type": "text", "text": "The stable part."} | mark, {"type": "text", "text": "\n\nWrite a note."}]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("openrouter", "session_id"),
        ("mistral", "prompt_cache_key"),
        ("together", "prompt_cache_key"),
        ("xai", "x-grok-conv-id"),
    ],
)
async def test_related_requests_carry_one_id(name, place, host, tmp_path):
    async with calling(writer_on(name, host, tmp_path)) as models:
        await models.prose(ASK)
    async with calling(writer_on(name, host, tmp_path), "another") as models:
        await models.structured(ASK, Verdict)
    first, second = (asked.body.get(place) or header(asked, place) for asked in host.asked)
    assert first and first == second


async def test_reasoning_is_left_to_the_host_when_asked_for(host, tmp_path):
    writer = writer_on("deepseek", host, tmp_path)
    writer.set(reasoning=True)
    async with calling(writer) as models:
        await models.prose(ASK)
    assert "thinking" not in host.asked[0].body


async def test_mandatory_reasoning_is_turned_down_not_off(host, tmp_path):
    writer = writer_on("openrouter", host, tmp_path)
    writer.set(model="always/thinks")
    host.pages = {"/v1/models": {"data": [{"id": "always/thinks", "reasoning": {"mandatory": True}}]}}
    async with calling(writer) as models:
        await models.prose(ASK)
    assert host.asked[0].body["reasoning"] == {"effort": "low"}


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("together", [{"id": "m"}]),
        ("gemini", {"data": [{"id": "models/m"}]}),
        (
            "anthropic",
            lambda h: (
                {"data": [{"id": "m"}]} if h["x-api-key"] and h["anthropic-version"] else Raw(status=401, body={})
            ),
        ),
    ],
)
async def test_each_shape_of_model_list_is_read(name, page, host, tmp_path):
    writer = writer_on(name, host, tmp_path)
    host.pages = {"/v1/models": page}
    assert [model["id"] for model in (await writer.do("models list")).data()] == ["m"]


async def test_a_host_that_reports_no_cost_is_priced_from_the_table(host, tmp_path):
    from genai_prices import Usage, calc_price

    details = {"cached_tokens": 4000, "cache_write_tokens": 3000}
    usage = {"prompt_tokens": 9000, "completion_tokens": 700, "prompt_tokens_details": details}
    host.once("*", Raw(body={"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}], "usage": usage}))
    async with calling(writer_on("openai", host, tmp_path)) as models:
        written = await models.prose(ASK)
    counts = Usage(input_tokens=9000, output_tokens=700, cache_read_tokens=4000, cache_write_tokens=3000)
    assert written.usd == pytest.approx(float(calc_price(counts, written.model, provider_id="openai").total_price))

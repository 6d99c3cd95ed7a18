import asyncio
import json
import time
from email.utils import formatdate

import pytest
from msgspec.structs import replace

from bench.standin import Raw
from tests.hosts.mocks import ASK, Verdict, calling, chunk, header, refusal, said, sent, stream
from writingagent.domain.errors import Overflow, Paused, Unreadable
from writingagent.hosts.failures import classify

GOOD = '{"score": 4, "notes": []}'
UPSTREAM = {"code": 502, "message": "upstream failed"}


@pytest.mark.parametrize(
    "fault",
    [
        Raw(body={"error": UPSTREAM}),
        Raw(body="<html><body>Gateway</body></html>"),
        Raw(body="\n\n\n"),
        Raw(body={"choices": None}),
        Raw(body=[]),
        stream("{not json"),
        stream("[1, 2]"),
        stream({"error": UPSTREAM}),
        stream(),
        Raw(""),
        Raw("", "length"),
        Raw("Half a sent", "error"),
        Raw("Half a sent", "insufficient_system_resource"),
        Raw("<think>Never done", "length"),
        stream({"choices": [{"delta": {"content": "Half"}, "error": UPSTREAM, "finish_reason": "stop"}]}),
        refusal(500, "Oops"),
        refusal(529, "Overloaded"),
        refusal(408, "Timeout"),
        Raw(status=502, body="<h1>Bad gateway</h1>"),
    ],
)
async def test_a_failed_reply_is_asked_for_again(host, models, fault):
    host.once("*", fault, "All of it.")
    written = await models.prose(ASK)
    assert (written.text, written.complete, written.fallback) == ("All of it.", True, "")


@pytest.mark.parametrize("finish", ["length", "max_tokens", "model_length", "network_error", "aborted", None])
async def test_a_cut_reply_is_continued_from_its_last_whole_paragraph(host, models, finish):
    host.once("*", Raw("One.\n\nTwo.\n\nThr", finish), "Two.\n\nThree.")
    assert (await models.prose(ASK)).text == "One.\n\nTwo.\n\nThree."
    assert host.asked[1].body["messages"][2] == {"role": "assistant", "content": "One.\n\nTwo."}


async def test_a_model_that_never_stops_is_not_passed_off_as_done(host, models):
    host.always("*", lambda _: Raw(f"Paragraph number {len(host.asked)} goes on.\n\nAnd", "length"))
    assert not (await models.prose(ASK, most_words=12)).complete


@pytest.mark.parametrize(
    "reply",
    [
        stream(chunk("<thi"), chunk("nk>secret</th"), chunk("ink>\n\nThe note."), chunk(finish="stop")),
        Raw("secret</think>The note."),
        stream(chunk(None, reasoning_content="secret"), chunk("The note.", "eos", reasoning="secret")),
        stream(chunk([{"type": "thinking", "thinking": "secret"}, {"type": "text", "text": "The note."}], "end_turn")),
        stream({"choices": []}, chunk("The note.\x1b[2J", "STOP")),
        Raw(body={"choices": [{"message": {"content": "The note."}, "finish_reason": "stop"}]}),
    ],
)
async def test_only_the_answer_is_kept(host, models, reply):
    host.once("*", reply)
    assert (await models.prose(ASK)).text == "The note."


async def test_cut_off_reasoning_with_no_opening_tag_is_not_kept(host, models):
    host.once("*", Raw("I should plan.\n\nFirst I", "length"), "So.</think>The end only.", "Hm.</think>The note.")
    assert (await models.prose(ASK)).text == "The note."
    assert host.asked[2].body["max_tokens"] == 2 * ASK.limit


async def test_a_stall_behind_keep_alives_is_given_up(host, writer, models):
    def stall(_):
        writer.set(stall_seconds=60)
        return Raw("Late.", wait=5)

    writer.set(stall_seconds=0.2)
    host.once("*", stall, "In time.")
    assert (await models.prose(ASK)).text == "In time."
    assert "nothing came" in models.meter.ledger.charges()[0].error


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "7.5"}, "Slow down", 7.5),
        ({"retry-after-ms": "2500", "Retry-After": "3"}, "Slow down", 2.5),
        ({}, {"error": {"message": "Please try again in 1m23.45s."}}, 83.45),
        ({}, [{"error": {"message": "Quota", "details": [{"retryDelay": "14s"}]}}], 14),
        ({"Retry-After": "-4"}, "Slow down", 0),
    ],
)
async def test_a_wait_that_the_host_asks_for_is_kept(host, models, headers, body, seconds):
    host.once("*", Raw(status=429, body=body, headers=headers), "Done.")
    await models.prose(ASK)
    assert models.waits == [pytest.approx(seconds)]


def test_a_wait_may_be_a_date():
    assert 500 < classify(429, "", {"retry-after": formatdate(time.time() + 1000, usegmt=True)}).wait <= 1000


@pytest.mark.parametrize(
    "reply",
    [
        refusal(402, "You can only afford 12 tokens"),
        refusal(429, "Quota", code="insufficient_quota"),
        refusal(429, "Limit", code="project_spend_limit_exceeded"),
        refusal(400, "Your credit balance is too low"),
        Raw(status=403, body={"error": "Your team has used all available credits"}),
        refusal(429, "Suspended", type="exceeded_current_quota_error"),
        refusal(429, "余额不足", code="1113"),
        Raw(status=429, body=[{"error": {"details": [{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]}}]),
        stream({"error": {"code": 402, "message": "No funds"}}),
    ],
)
async def test_no_credit_pauses_at_once(host, models, reply):
    host.always("*", reply)
    with pytest.raises(Paused, match="out of credit"):
        await models.prose(ASK)
    assert len(host.asked) == 1


@pytest.mark.parametrize("code", ["1302", "1305"])
def test_throttling_codes_are_not_taken_for_lack_of_credit(code):
    assert classify(429, {"error": {"code": code, "message": "Busy"}}).kind == "passing"


@pytest.mark.parametrize(
    "words",
    [
        "Your input exceeds the context window",
        "This model's Maximum Context Length is 8192",
        "prompt is too long",
        "Prompt exceeds max length",
        "The input token count exceeds the maximum number of tokens",
        "maximum prompt length is 131072",
        "Please reduce the length of the messages",
        "Current length is 9000 while limit is 8192",
        "Your request exceeded model token limit",
        "Range of input length should be [1, 30720]",
        "longer than the model's context length",
        "Input is too long for requested model",
        "the request exceeds the available context size",
        "is greater than the context length",
    ],
)
def test_overflow_is_known_in_each_hosts_words(words):
    assert classify(400, {"error": {"message": words}}).kind == "overflow"
    assert classify(429, {"error": {"message": f"Rate limit: {words}"}}).kind == "passing"


@pytest.mark.parametrize("reply", [Raw(status=400, body=""), refusal(413, "Request too large")])
async def test_overflow_is_raised_for_the_engine_to_shrink_the_prompt(host, models, reply):
    host.once("*", reply)
    with pytest.raises(Overflow):
        await models.prose(ASK)


async def test_retries_are_bounded_then_one_fallback_is_announced_then_the_run_pauses(host, writer, models):
    host.always("*", refusal(500, "Down"))
    with pytest.raises(Paused, match=r"Down.*saved"):
        await models.prose(ASK)
    assert [asked.body["model"] for asked in host.asked] == ["strong"] * 5 + ["fast"] * 5
    assert "Falling back to fast" in said(writer)


@pytest.mark.parametrize(
    "reply", [Raw("Some.\n\nMore", "content_filter"), stream(chunk(refusal="No."), chunk(finish="stop"))]
)
async def test_a_blocked_reply_goes_to_the_fallback_and_says_so(host, models, reply):
    host.once("*", reply, "By the other.")
    written = await models.prose(ASK)
    assert (written.text, written.fallback) == ("By the other.", "fast")


async def test_the_fallback_can_be_named_or_off(host, writer, models):
    host.always("*", refusal(404, "No such model"))
    for fallback, tried in (("spare", ["strong", "spare"]), ("off", ["strong"])):
        writer.set(fallback_model=fallback)
        host.asked.clear()
        with pytest.raises(Paused):
            await models.prose(ASK)
        assert [asked.body["model"] for asked in host.asked] == tried


@pytest.mark.parametrize(
    "reply", [refusal(401, "Bad key stand-in-key"), refusal(400, "API key not valid: stand-in-key")]
)
async def test_a_refused_key_pauses_and_is_never_repeated(host, models, reply):
    host.once("*", reply)
    with pytest.raises(Paused, match="did not accept your key") as pause:
        await models.prose(ASK)
    assert "stand-in-key" not in str(pause.value) + models.meter.ledger.path.read_text()


@pytest.mark.parametrize(
    "replies",
    [
        [f"Here it is:\n```json\n{GOOD[:-1]},}}\n```"],
        [f"<think>{{maybe}}</think>{GOOD}"],
        [Raw('{"score": 1, "notes": ["cu', "length"), GOOD],
        [Raw('{"score": 1, "notes": [', None), GOOD],
        ['{"score": 9, "notes": []}', GOOD],
        ["I would rather explain in prose.", GOOD],
    ],
)
async def test_a_structured_reply_is_repaired_or_asked_for_again(host, models, replies):
    host.once("*", *replies)
    assert (await models.structured(ASK, Verdict)).score == 4
    assert len(host.asked) == len(replies)


async def test_a_model_that_only_talks_is_not_retried_for_ever(host, models):
    host.always("*", "Let me plan this in prose.")
    with pytest.raises(Unreadable):
        await models.structured(ASK, Verdict)


async def test_json_modes_step_down_and_are_remembered(host, writer):
    host.always("*", lambda a: refusal(400, "response_format is unavailable") if "response_format" in a.body else GOOD)
    for journal in ("first", "second"):
        async with calling(writer, journal) as models:
            assert (await models.structured(ASK, Verdict)).score == 4
    forms = [asked.body.get("response_format", {}).get("type") for asked in host.asked]
    assert forms == ["json_schema", "json_object", None, None]
    assert '"score"' in host.asked[-1].text


@pytest.mark.parametrize(
    ("field", "reply"),
    [
        ("temperature", refusal(400, "Unsupported value", param="temperature")),
        ("stream_options", Raw(status=422, body={"message": {"detail": [{"loc": ["body", "stream_options"]}]}})),
        ("max_tokens", refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")),
    ],
)
async def test_a_refused_parameter_is_dropped_and_remembered(host, writer, field, reply):
    host.always("*", lambda asked: reply if field in asked.body else "Done.")
    for journal in ("first", "second"):
        async with calling(writer, journal) as models:
            await models.prose(ASK)
    assert [field in asked.body for asked in host.asked] == [True, False, False]
    assert host.asked[-1].body.keys() & {"max_tokens", "max_completion_tokens"}


async def test_a_limit_that_is_too_high_is_lowered_and_never_dropped(host, models):
    host.once("*", refusal(400, "max_tokens is too large: 3000. This model supports at most 2,048."), "Done.")
    await models.prose(ASK)
    assert host.asked[1].body["max_tokens"] == 2048


async def test_a_wrong_guess_at_a_refusal_is_not_remembered(host, writer, models):
    writer.set(fallback_model="off")
    host.once("*", *[refusal(400, "temperature, or something else")] * 2)
    with pytest.raises(Paused):
        await models.prose(ASK)
    await models.prose(ASK)
    assert host.asked[-1].body["temperature"] == 0.8


async def test_nothing_of_an_openai_account_or_null_is_sent(host, writer, monkeypatch):
    for name in ("ORG_ID", "PROJECT_ID", "API_KEY", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    async with calling(writer) as models:
        await models.prose(replace(ASK, temperature=None))
    assert "private" not in sent(host.asked[0]) and "null" not in sent(host.asked[0])
    assert header(host.asked[0], "authorization") == "Bearer stand-in-key"


@pytest.mark.parametrize(
    ("last", "usd"),
    [
        ({"usage": {"prompt_tokens": 100, "completion_tokens": 20, "prompt_cache_hit_tokens": 40}}, 124e-6),
        ({"x_groq": {"usage": {"prompt_tokens": 100, "completion_tokens": 20, "cached_tokens": 40}}}, 124e-6),
        (
            {
                "usage": {
                    "prompt_tokens": 100,
                    "completion_tokens": 5,
                    "total_tokens": 120,
                    "cached_tokens": 40,
                    "cost_in_usd_ticks": 5e9,
                }
            },
            0.5,
        ),
    ],
)
async def test_usage_is_found_wherever_a_host_puts_it(host, models, last, usd):
    host.once("*", stream(chunk("Done.", "stop") | last, {"choices": [], "usage": None}))
    await models.prose(ASK)
    (charge,) = models.meter.ledger.charges()
    assert (charge.prompt_tokens, charge.cached_tokens, charge.completion_tokens) == (100, 40, 20)
    assert charge.usd == pytest.approx(usd)


async def test_a_list_that_breaks_off_keeps_its_whole_items(host, models):
    from pydantic import BaseModel

    class Verdicts(BaseModel):
        items: list[Verdict]

    found = []
    host.once("*", Raw(json.dumps({"items": [json.loads(GOOD)] * 3})[:-12], None))
    await models.listed(ASK, Verdicts, Verdict, found.append)
    assert len(found) == 2


async def test_an_answered_call_is_never_paid_for_again(host, writer):
    host.once("*", Raw("One.\n\nTw", None), "Two.")
    for _ in range(2):
        async with calling(writer) as models:
            assert (await models.prose(ASK)).text == "One.\n\nTwo."
    assert len(host.asked) == 2


async def test_a_schema_that_the_host_ignores_goes_into_the_prompt(host, models):
    host.always("*", lambda asked: GOOD if '"score"' in asked.text else "What a fine note.")
    for variant in range(2):
        assert (await models.structured(replace(ASK, variant=variant), Verdict)).score == 4
    assert len(host.asked) == 3


async def test_a_continuation_that_only_repeats_keeps_the_text_as_unfinished(host, models):
    host.always("*", Raw("One.\n\nTwo.\n\nThr", "length"))
    written = await models.prose(ASK)
    assert (written.text, written.complete, len(host.asked)) == ("One.\n\nTwo.", False, 4)


async def stopped_after(host, writer, text, ask):
    """Cancel a call once all of `text` has arrived, while its stream is still open."""
    host.once("*", stream(chunk(text), chunk(), chunk(finish="stop")))
    async with calling(writer) as models:
        route = models.router.routes("writer")[0]
        exchange = route.host.exchange

        async def interrupted(request, on_text):
            def hear_then_stop(piece):
                on_text(piece)
                raise asyncio.CancelledError

            return await exchange(request, hear_then_stop)

        route.host.exchange = interrupted
        with pytest.raises(asyncio.CancelledError):
            await ask(models)


async def test_a_draft_that_was_stopped_on_its_way_is_continued_not_begun_again(host, writer):
    await stopped_after(host, writer, "Один.\n\nTwo.\n\nThr", lambda models: models.prose(ASK))
    host.once("*", "Three.")
    async with calling(writer) as models:
        assert (await models.prose(ASK)).text == "Один.\n\nTwo.\n\nThree."
    assert not list(writer.home.cache.rglob("*.part"))


@pytest.mark.parametrize(("arrived", "requests"), [(GOOD, 1), ('{"score": 1, "notes": [', 2)])
async def test_a_stopped_structured_reply_is_used_only_if_it_is_whole(host, writer, arrived, requests):
    await stopped_after(host, writer, arrived, lambda models: models.structured(ASK, Verdict))
    host.once("*", GOOD)
    async with calling(writer) as models:
        assert (await models.structured(ASK, Verdict)).score == 4
    assert len(host.asked) == requests

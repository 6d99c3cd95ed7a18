import asyncio
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from bench.standin import Raw
from tests.hosts.mocks import ASK, calling, chunk, refusal, said, stream, unpriced
from writingagent.brain import files
from writingagent.brain.journal import Charge, Ledger
from writingagent.commands.read.money import estimate_of
from writingagent.commands.write.run import pause
from writingagent.domain.errors import BadInput, Paused
from writingagent.domain.views import Bars
from writingagent.engine.estimate import Estimated


def bill(host):
    return sum(asked.usd for asked in host.asked)


def uncounted(text="Done."):
    return stream(chunk(text, "stop"))


async def test_the_ledger_matches_the_bill_and_the_dashboard_adds_up(host, writer):
    host.once("review", refusal(429, "Busy"))
    await writer.write(command="new")
    await writer.do("run", autonomous=True)
    spending = await writer.do("spend", calls=True)
    assert spending.usd == pytest.approx(bill(host)) == (await writer.do("status")).usd
    assert (spending.requests, spending.failed) == (len(host.asked), 1)
    assert spending.by.keys() == {"time", "role", "unit", "model", "run"}
    for shares in spending.by.values():
        assert sum(share.usd for share in shares) == pytest.approx(spending.usd)
    assert len(spending.by["run"]) == 2
    assert {share.label for share in spending.by["unit"]} == {"whole piece", "chapter 1", "chapter 2", "chapter 3"}
    assert sum(isinstance(block, Bars) for block in spending.view().blocks) == 5
    assert [call.attempt for call in spending.calls if call.step == "review"][:2] == [1, 2]
    assert (await writer.do("spend", all=True)).by["project"][0].usd == spending.usd


async def test_the_estimate_is_near_the_bill_and_is_shown_and_refined(host, writer):
    host.answers.flawed = (2, 4)
    await writer.write(4, 1000, command="new")
    planned, ahead = bill(host), await writer.do("estimate")
    await writer.do("run", autonomous=True)
    assert ahead.usd == pytest.approx(bill(host) - planned, rel=0.3)
    assert "The work ahead should take about $" in said(writer)
    left = [event.estimate for event in writer.events if isinstance(event, Estimated)]
    assert len(left) > 1 and left[-1].usd < left[0].usd
    assert (await writer.do("estimate")).usd == 0


async def test_the_estimate_learns_from_what_chapters_really_cost(host, writer):
    await writer.write(4, command="new")
    host.once("extract", lambda _: pause(writer.session) and None)
    await writer.do("run", autonomous=True)
    before = estimate_of(writer.session).usd
    for charge in writer.project.ledger.charges():
        writer.project.ledger.add(replace(charge, usd=5 * charge.usd))
    assert estimate_of(writer.session).usd > 1.5 * before > 0


async def test_reading_an_imported_book_is_estimated_without_spending(host, writer):
    writer.book(*["She mended the net by the harbour wall. " * 200] * 3, by="imported")
    assert estimate_of(writer.session).usd is None
    ahead = await writer.do("estimate")
    assert (ahead.unread, ahead.units, host.asked) == (3, 0, [])
    assert ahead.usd == ahead.sync_usd > 0


@pytest.mark.parametrize("cap", [0.001, 0.025, 0.04])
async def test_a_dollar_cap_holds_and_the_run_resumes(host, writer, cap):
    writer.set(max_usd=cap)
    status = await writer.write(6, 600)
    assert "max_usd" in status.paused and bill(host) <= cap
    writer.set(max_usd=5)
    assert (await writer.do("run")).phase == "done"
    assert len(host.calls("plan")) == 1


async def test_calls_in_flight_count_against_the_cap(host, writer, models):
    writer.set(max_usd=0.02)
    host.always("*", "word " * 2300)
    results = await asyncio.gather(*(models.prose(replace(ASK, variant=n)) for n in range(8)), return_exceptions=True)
    assert sum(isinstance(result, Paused) for result in results) == 6
    assert bill(host) <= 0.02


async def test_a_call_waits_for_those_in_flight_when_they_may_leave_room(host, writer, models):
    writer.set(max_usd=0.015)
    host.always("*", "Short.")
    await asyncio.gather(*(models.prose(replace(ASK, variant=n)) for n in range(5)))
    assert len(host.asked) == 5


async def test_a_token_cap_holds_for_one_run(host, writer):
    writer.set(max_run_tokens=16_000)
    assert "max_run_tokens" in (await writer.write(4)).paused
    assert 0 < sum(asked.tokens for asked in host.asked) <= 16_000
    before = len(host.asked)
    await writer.do("run")
    assert len(host.asked) > before


async def test_a_cancelled_call_is_billed_for_what_it_used(host, models):
    heard = asyncio.Event()
    host.speed = 5
    host.once("*", "word " * 2000)
    task = asyncio.create_task(models.prose(ASK, lambda _: heard.set()))
    await heard.wait()
    task.cancel()
    await asyncio.wait([task])
    (charge,) = models.meter.ledger.charges()
    assert (charge.error, charge.estimated) == ("cancelled", True)
    assert charge.usd > 0 and charge.completion_tokens > 0
    assert charge.usd + charge.doubt > ASK.limit * 3e-6


def test_a_killed_call_still_counts_against_the_cap(host, writer):
    asked, killed = threading.Event(), threading.Event()
    host.once("directions", lambda _: (asked.set(), killed.wait(60), None)[-1])
    with writer.spawn(
        "write", "A town", "--chapters", "2", "--words", "600", "--yes", "--set", "max_usd=0.02"
    ) as process:
        assert asked.wait(60)
        process.kill()
    killed.set()
    (charge,) = writer.project.ledger.charges()
    assert charge.error == "unfinished" and charge.usd > 0
    status = asyncio.run(writer.do("run"))
    assert "calls that were cut short" in status.paused and len(host.asked) == 1


async def test_an_unknown_price_is_never_zero_and_cannot_be_capped_until_it_is_given(host, writer, models):
    host.pages = unpriced("strong", "fast")
    host.always("*", uncounted())
    assert (await models.prose(ASK)).usd is None
    assert (await writer.do("spend", all=True)).facts[0] == ("Spent", "unknown")
    writer.set(max_usd=1)
    with pytest.raises(BadInput, match="cannot be enforced"):
        await models.prose(replace(ASK, variant=1))
    assert len(host.asked) == 1
    await writer.do("models price", model="strong", input=2, output=8)
    assert (await models.prose(replace(ASK, variant=1))).usd > 0
    assert models.meter.ledger.total() > 0


async def test_a_host_that_is_down_pauses_a_capped_run(host, writer):
    writer.set(max_usd=1)
    host.pages = {"/v1/models": Raw(status=503, body="Down")}
    async with calling(writer) as models:
        with pytest.raises(Paused, match="503"):
            await models.prose(ASK)
    assert not host.asked


async def test_budget_mode_is_leaner_and_keeps_the_writer(host, writer):
    host.answers.flawed = (2,)
    await writer.write()
    standard = bill(host)
    host.asked.clear()
    writer.set(cost_mode="budget")
    await writer.write()
    assert [asked.body["model"] for asked in host.calls("draft")] == ["strong"] * 3
    assert {asked.body["model"] for asked in host.asked if asked.step != "draft"} == {"fast"}
    assert bill(host) < 0.7 * standard
    assert (writer.session.settings.max_revisions, writer.session.settings.context_tokens) == (1, 800)
    writer.set(max_revisions=4)
    assert writer.session.settings.max_revisions == 4


async def test_prompts_are_kept_only_on_request(host, writer, models):
    log = models.meter.ledger.path.with_name("prompts.jsonl")
    host.always("*", "The reply.")
    await models.prose(ASK)
    assert not log.exists()
    writer.set(log_prompts=True)
    await models.prose(replace(ASK, variant=1))
    (record,) = files.records(log, dict)
    assert (record["messages"], record["reply"]) == (host.asked[1].body["messages"], "The reply.")


async def test_a_trial_reports_gates_cost_and_cache(host, writer):
    host.answers.flawed = (2,)
    report = await writer.do("trial", words=900)
    assert [unit.first["continuity"] for unit in report.units] == [True, False, True]
    assert all(unit.last["continuity"] for unit in report.units)
    assert report.spending.usd == pytest.approx(bill(host)) and 0 < report.cached_share < 1
    assert ("continuity", "2 of 3 passed", "3 of 3 passed") in report.view().blocks[1].rows
    assert (writer.project.folder / "reports" / "trial.json").exists()


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "", "torn", "removed"]), st.integers(0, 9)), max_size=12))
def test_a_ledger_read_bit_by_bit_agrees_with_one_read_whole(tmp_path_factory, entries):
    ledger, expected = Ledger(tmp_path_factory.mktemp("ledger") / "spend.jsonl"), {}
    for number, (name, usd) in enumerate(entries):
        if name == "torn":
            with ledger.path.open("ab") as file:
                file.write(b'\n{"at": "20')
        elif name == "removed":
            ledger.path.unlink(missing_ok=True)
            expected = {}
        else:
            ledger.add(Charge(str(number), "run", "writer", "draft", "", "m", 0, 1, usd=usd, id=name))
            expected[name or number] = usd
        assert ledger.total() == Ledger(ledger.path).total() == sum(expected.values())


async def test_the_estimate_allows_for_research(writer):
    await writer.write(command="new", mode="article")
    costs = []
    for depth in ("off", "shallow", "deep"):
        writer.set(research=depth)
        costs.append(estimate_of(writer.session).usd)
    assert costs[0] < costs[1] < costs[2]

import asyncio
import random
import re

import pytest

from bench.standin import StandIn
from bench.standin.answers import filler
from tests.support import Writer, typed
from writingagent.engine.draft.cards.tree import Tree, cards_of


def child(kind, goal, words=0, needs=(), **more):
    return {"kind": kind, "goal": goal, "words": words, "needs": list(needs)} | more


def goal_of(asked):
    return re.findall(r"## This card: \w+\n(.*)", asked.text)[-1]


def passage(asked):
    return "\n\n".join([f"Passage of {goal_of(asked)}.", *filler(asked.words - 3, goal_of(asked))])


def script(host, splits, updates=lambda asked: ""):
    def tick(asked):
        goal = goal_of(asked)
        children = splits.get("root" if "part of" not in asked.text.rpartition("Blueprint of")[2] else goal, [])
        return {"goal": updates(asked), "atomic": not children, "children": children}

    host.always("card", tick)
    host.always("passage", passage)
    host.always("think", lambda asked: f"Memo on {goal_of(asked)}.")


def cards(writer):
    return {card.id: card for card in cards_of(writer.project, writer.project.unit(1))}


def order_in_text(writer):
    return re.findall(r"Passage of (.*?)\.", writer.text(1))


@pytest.fixture(autouse=True)
def recursive(writer):
    writer.set(planning="recursive", atomic_words=100)


async def test_a_tree_three_levels_deep_with_every_kind_of_card(writer, host):
    script(
        host,
        {
            "root": [
                child("think", "motive"),
                child("task", "tides"),
                child("write", "A", 3, [1, 2]),
                child("write", "B", 1),
            ],
            "A": [child("write", "A1", 500), child("write", "A2", 100)],
            "A1": [child("write", "A1a"), child("write", "A1b")],
            "A1a": [child("write", "too deep"), child("write", "deeper")],
        },
    )
    assert (await writer.write(chapters=1, words=800)).phase == "done"
    tree = cards(writer)
    assert order_in_text(writer) == ["A1a", "A1b", "A2", "B"]
    assert {card.kind for card in tree.values()} == {"write", "think", "task"}
    assert {card.state for card in tree.values()} == {"done"}
    assert "Memo" not in writer.text(1) and "Memo on motive" in host.calls("passage")[0].text
    for parent in ("1", "1.3", "1.3.1"):
        assert sum(card.words for card in tree.values() if card.parent == parent) == tree[parent].words
    planned = [goal_of(call) for call in host.calls("card")]
    assert len(planned) == len(set(planned)) and "A1a" not in planned
    assert host.calls("review")[0].drafts == [writer.text(1)]


async def test_a_memo_changes_a_later_goal_and_so_does_the_authors_edit_of_it(writer, host):
    splits = {"root": [child("write", "opening", 1), child("think", "culprit"), child("write", "reveal", 1, [2])]}
    script(
        host,
        splits,
        lambda asked: next((f"unmask {who}" for who in ("the cook", "Memo") if f":\n{who}" in asked.text), ""),
    )
    await writer.write(chapters=1, words=200)
    assert order_in_text(writer) == ["opening", "unmask Memo"]
    await writer.do("card edit", chapter=1, card="1.2", memo="the cook")
    assert cards(writer)["1.3"].state == "needs update"
    await writer.do("run")
    assert order_in_text(writer) == ["opening", "unmask the cook"]


async def test_a_follow_up_grows_the_tree_and_keeps_the_authors_edit(writer, host):
    script(host, {})
    await writer.write(chapters=1)
    await writer.do("card add", chapter=1, goal="coda", words=60)
    unit = writer.project.unit(1)
    typed(writer.project, unit, "My own opening.\n\n" + writer.text(1))
    await writer.do("run")
    assert writer.text(1).startswith("My own opening.") and order_in_text(writer) == ["coda"]
    await writer.do("card drop", chapter=1, card="1.2")
    await writer.do("run")
    assert order_in_text(writer) == []


async def test_the_author_shapes_cards_before_they_are_written(writer, host):
    script(host, {})
    await writer.write(command="new", chapters=1, words=200)
    await writer.do("card split", chapter=1, card="1", goals=["first", "second"])
    await writer.do("card add", chapter=1, kind="think", goal="weather")
    await writer.do("run")
    assert order_in_text(writer) == ["first", "second"]
    assert all("Memo on weather" in call.text for call in host.calls("passage"))


async def test_joins_are_smoothed_only_at_the_joins(writer, host):
    script(host, {"root": [child("write", "A"), child("write", "B")]})
    edits = [
        {"find": "Passage of B.", "replace": "Later, passage B."},
        {"find": "Passage of A.", "replace": "Changed."},
    ]
    host.always("joins", {"edits": edits})
    await writer.write(chapters=1, words=200)
    assert "Later, passage B." in writer.text(1) and "Changed." not in writer.text(1)


async def test_a_unit_too_long_for_one_reply_is_written_scene_by_scene(writer, host):
    script(host, {})
    writer.set(planning="outline", longest_reply=200)
    await writer.write(chapters=1, words=600)
    assert ([call.words for call in host.calls("passage")], host.calls("card")) == ([200, 200, 200], [])


async def test_short_scenes_are_made_up_for_and_the_unit_is_never_asked_for_in_one_reply(writer, host):
    writer.set(planning="outline", longest_reply=200, max_revisions=0)
    host.always("passage", lambda asked: "\n\n".join(filler(100, goal_of(asked))))
    host.always("review", {"tension": 1})
    status = await writer.write(chapters=1, words=600)
    assert [call.words > 250 for call in host.calls("passage")] == [False, True, True]
    assert status.words >= 480 and max(call.words for call in host.asked) <= 300


async def test_house_style_reaches_planning_ticks(writer, host):
    page = writer.home.user_folder / "skills" / "house" / "SKILL.md"
    page.parent.mkdir(parents=True)
    page.write_text("---\nname: house\ndescription: Ours.\n---\nOpen on a question.\n")
    await writer.write(chapters=1)
    assert (
        "Open on a question." in host.calls("card")[0].text and "Open on a question." in host.calls("outline")[0].text
    )


def random_tick(seed):
    def tick(asked):
        goal = goal_of(asked)
        dice = random.Random(f"{seed}{goal}")
        children = [
            child(
                dice.choice(["write", "write", "think", "task"]),
                f"{goal[-12:-1]}{n}x",
                dice.randint(-5, 900),
                dice.sample(range(-1, 7), 2),
                may_split=dice.random() < 0.3,
            )
            for n in range(dice.randint(1 if "part of" in asked.text.rpartition("Blueprint of")[2] else 3, 4))
        ]
        return {"goal": "", "atomic": False, "children": children}

    return tick


@pytest.mark.parametrize("seed", range(4))
async def test_random_trees_end_in_order_and_resume_to_the_same_text(tmp_path, seed):
    texts = []
    for interrupted in (False, True):
        with StandIn() as host:
            writer = Writer(host.environment(tmp_path / str(interrupted)))
            writer.set(planning="recursive", atomic_words=60, max_cards=30)
            script(host, {})
            host.always("card", random_tick(seed))
            await writer.write(command="new", chapters=1, words=600)
            for calls in random.Random(seed).sample(range(1, 6), 3) if interrupted else ():
                run, until = asyncio.create_task(writer.do("run", autonomous=True)), len(host.asked) + calls
                while len(host.asked) < until and not run.done():
                    await asyncio.sleep(0.002)
                run.cancel()
                await asyncio.wait([run])
            assert (await writer.do("run", autonomous=True)).phase == "done"
            tree = Tree(writer.project, writer.project.unit(1))
            assert 1 < len(tree.cards) <= 30
            for call in host.calls("passage"):
                card = max((c for c in tree.cards.values() if c.goal == goal_of(call)), key=lambda c: c.depth)
                assert all(other.result in call.text for other in tree.needed(card) if other.kind == "think")
            texts.append(writer.text(1))
    assert texts[0] == texts[1]

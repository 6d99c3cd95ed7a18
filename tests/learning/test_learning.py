import pytest

from bench.learning import shares
from bench.standin.answers import FLAW, MENDED, filler
from tests.support import Writer, typed
from writingagent.domain.questions import Answer
from writingagent.domain.settings import Settings
from writingagent.learning.rules import enforced, rules_in
from writingagent.learning.skills import About, Library, Skill
from writingagent.learning.trust import Tally, read_record, verdict

TECHNIQUE = "Cut apologies from confrontations."


def lesson(technique=TECHNIQUE, name="cold confrontations"):
    return {
        "lessons": [
            {
                "name": name,
                "when": "In a quarrel.",
                "technique": technique,
                "watch_for": "An apology mid-quarrel.",
                "drawn_from": [1],
            }
        ]
    }


async def book(writer, host, genre, **arguments):
    host.once("plan", {"genre": genre})
    start = len(host.asked)
    await writer.write(chapters=1, words=100, **arguments)
    return "\n".join(asked.text for asked in host.asked[start:] if asked.step in ("draft", "review"))


@pytest.fixture(autouse=True)
def one_draft(writer):
    writer.set(drafts=1)


async def test_a_correction_reaches_a_similar_book_and_nothing_else_does(writer, host):
    told = "Mara Quill should not apologise on the Skerry ferry. No em-dashes."
    host.answers.flawed = {1}
    host.once("learn", lesson("Mara should never apologise."), lesson(name="Mara's quarrels"))
    await book(writer, host, "thriller", command="new")
    writer.answers(escalation=[Answer("instruct", told)])
    await writer.do("run")
    assert [c.words for c in (await writer.do("skill", name="s-quarrels")).evidence] == [told]
    host.answers.flawed = ()
    host.always("outline", {"units": [{"title": "One", "purpose": "It starts."}]})
    host.always("draft", "\n\n".join(["She stopped — and ran.", *filler(100, 1)]))
    similar = await book(writer, host, "psychological suspense")
    assert TECHNIQUE in similar and "An apology mid-quarrel." in similar
    assert not any(name in similar for name in ("Mara", "mara", "Skerry", "k1x"))
    assert writer.text(1).startswith("She stopped, and ran.")
    assert TECHNIQUE not in await book(writer, host, "regency romance") and "—" in writer.text(1)
    other = Writer(writer.environment | {"WRITINGAGENT_USER": "other"})
    assert TECHNIQUE not in await book(other, host, "thriller")


async def test_a_critics_lesson_is_promoted_only_when_a_similar_book_repeats_it(writer, host):
    host.answers.flawed = {1}
    host.always("learn", lesson())
    for genre in ("thriller", "regency romance"):
        await book(writer, host, genre)
    assert host.calls("learn") == []
    await book(writer, host, "crime")
    assert Library(writer.home)["cold-confrontations"].about.origin == "recurrence"


async def test_edits_and_refusals_are_logged_once_and_stay_forgotten(writer, host):
    project = writer.book(f"It was very cold.\n\n{FLAW}", by="engine")
    typed(project, project.unit(1), f"It froze.\n\n{FLAW}")
    writer.answers(diff=["reject"])
    await writer.do("revise", chapter=1, instruction="Mend the tide.")
    await writer.do("corrections")
    found = {c.kind: c for c in (await writer.do("corrections")).corrections}
    assert "It froze." in found["edit"].words and MENDED in found["rejection"].words
    await writer.do("corrections forget", id=found["edit"].id)
    assert sorted(c.kind for c in (await writer.do("corrections")).corrections) == ["rejection"]
    assert (await writer.do("lessons")).per_10000_words == {project.id: round(10_000 / 9, 2)}


async def test_learning_can_be_turned_off(writer, host):
    writer.set(learn=False, max_skills=0)
    assert "A technique" not in await book(writer, host, "thriller", command="new")
    await writer.do("steer", note="Be cold.")
    await writer.do("run")
    assert host.calls("learn") == [] and "A technique" not in host.calls("draft")[0].text


async def test_a_duel_leaves_out_one_skill_and_a_unit_counts_once(writer, host):
    writer.set(skill_duels=True)
    await book(writer, host, "thriller")
    await writer.do("revise", chapter=1, instruction="Again.")
    await writer.do("run")
    assert sorted("A technique" in call.text for call in host.calls("draft")) == [False, True]
    record = read_record(writer.home)
    assert (len(record.uses), [duel.skill for duel in record.duels]) == (1, list(record.uses[0].skills))


async def test_a_near_duplicate_is_retired_not_deleted(writer, host):
    host.always("learn", lesson())
    writer.book("Text.")
    for note in ("Colder.", "Much colder."):
        await writer.do("steer", note=note)
        await writer.do("learn")
    own = {s.name: s.status for s in (await writer.do("skills")).skills if s.origin == "author"}
    assert own == {"cold-confrontations": "candidate", "cold-confrontations-2": "retired"}


async def test_the_author_pins_retires_and_prefers(writer, host):
    library = Library(writer.home)
    assert len(library.skills()) == 13
    for n in range(5):
        library.save(Skill(f"own-{n}", "Always.", f"Do thing {n}.", About("thriller", "author")))
    await writer.do("skill pin", name="clear-ground")
    await writer.do("skill retire", name="own-0")
    await writer.do("prefer", text='Never use the word "rope".')
    await writer.do("watch", text="Weather as an opening.")
    writer.set(watch_blocking=False, max_revisions=0)
    host.always("draft", "\n\n".join(["A rope hung there.", *filler(100, 1)]))
    await book(writer, host, "thriller")
    draft, review = host.calls("draft")[0].text, host.calls("review")[0].text
    assert draft.count("A technique") == 3 and "clear-ground" in draft and "own-0" not in draft
    assert "Weather as an opening." in review and "never blocks" in review and "Weather as" not in draft
    assert "A rope hung there." in [f.quote for f in (await writer.do("status")).units[0].unresolved]


@pytest.mark.parametrize(
    ("told", "before", "after"),
    [
        ("no em-dashes", 'He left—fast. "But I—" `a—b`', 'He left, fast. "But I." `a—b`'),
        ("Avoid semicolons and exclamation marks.", "Go; now! ![a](b.png) [@a; @b]", "Go. Now. ![a](b.png) [@a; @b]"),
        ("No em dashes, except in dialogue.", "a—b", "a—b"),
        ("Don't remove all the em-dashes.", "a—b", "a—b"),
        ("She gives no exclamation. Add one!", "Oh!", "Oh!"),
        ("No semicolons here.", "a; b", "a; b"),
        ("- Requirements: keep it cold, and please use no semicolons", "a; b", "a. B"),
        ("I love em dashes. No prologue.", "a—b", "a—b"),
    ],
)
def test_mechanical_rules(told, before, after):
    assert enforced(before, rules_in([told])) == after


@pytest.mark.parametrize(
    ("tally", "stricter", "usual"),
    [
        (Tally(5, 4, 0, 0.6, 0, 0), {"skill_min_uses": 6}, "trusted"),
        (Tally(5, 4, 0, 0.6, 0, 0), {"skill_trust_lift": 0.3}, "trusted"),
        (Tally(5, 1, 0, 0.6, 0, 0), {"skill_retire_drop": 0.5}, "retired"),
        (Tally(5, 3, 2, 0.6, 0, 0), {"skill_retire_failures": 3}, "retired"),
        (Tally(0, 0, 0, 0.6, 10, 9), {"duel_min": 11}, "trusted"),
        (Tally(0, 0, 0, 0.6, 10, 9), {"duel_trust_rate": 0.9}, "trusted"),
        (Tally(0, 0, 0, 0.6, 10, 1), {"duel_retire_rate": 0.1}, "retired"),
        (Tally(0, 0, 0, 0.6, 30, 15), {"duel_max": 31}, "retired"),
    ],
)
def test_each_threshold_decides(tally, stricter, usual):
    assert [verdict(tally, "candidate", s)[0] for s in (Settings(), Settings(**stricter))] == [usual, "candidate"]


def test_duels_retire_harmful_skills():
    harmful = shares(Settings(skill_duels=True), 40)["harmful"]
    assert harmful["retired"] >= 0.9 and harmful["trusted"] < 0.05

import json
import textwrap
from math import exp

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.craft.samples import CASES, PLAIN, SLOP, saved, stately
from writingagent.craft.lint import marks, survey
from writingagent.craft.tells import shipped_scale
from writingagent.domain.errors import BadInput, Damaged

THIRD = "She went to the door and he took her coat. " * 8


def found(text, rule, register="literary-fiction", **options):
    return [text[m.start : m.end] for m in marks(text, register, **options) if m.rule == rule]


async def linted(writer, tmp_path, text, **options):
    return (await writer.do("lint", files=[saved(tmp_path / "text.md", text)], **options)).files[0]


def test_the_command_needs_no_model_and_prints_the_contract(writer, tmp_path):
    writer.environment = {"WRITINGAGENT_HOME": str(tmp_path / "bare")}
    files = saved(tmp_path / "slop.md", SLOP), saved(tmp_path / "plain.txt", PLAIN)
    done = writer.cli("lint", *files, "--json")
    slop, plain = json.loads(done.stdout)
    assert (done.returncode, slop["path"], slop["voice_score"]) == (0, str(files[0]), None)
    assert slop["tell_score"] > slop["tell_limit"] > plain["tell_score"]
    assert all(SLOP[f["start"] : f["end"]] == f["quote"] for f in slop["findings"])
    assert {"rule": "one-liner", "line": 3}.items() <= next(f for f in slop["findings"] if "lay" in f["quote"]).items()


async def test_the_score_is_the_sum_of_its_named_parts(writer, tmp_path):
    file = await linted(writer, tmp_path, SLOP)
    odds = shipped_scale().bias + sum(part.points for part in file.tell_parts)
    assert 100 / (1 + exp(-odds / 3)) == pytest.approx(file.tell_score, abs=0.5)
    assert all(part.count == sum(f.rule == part.name for f in file.findings) for part in file.tell_parts)


@pytest.mark.parametrize(
    ("rule", "text", "quote"),
    [
        ("contrast", "It wasn’t a house. It was a promise.", "wasn’t a house. It was"),
        ("contrast", "She came not for money, but for spite.", "not for money, but"),
        ("triplet", "He was cold, tired, and alone.", "cold, tired, and alone"),
        ("wrap-up", "He shut the gate. And that was enough.", "that was enough."),
        ("tail", "She agreed, her voice like gravel.", "her voice like gravel"),
        ("stock-name", "They asked Elara about the aria.", "Elara"),
        ("told-emotion", "A wave of relief came.", "A wave of relief"),
        ("emotion-cliche", "A shiver ran down his spine.", "shiver ran down his spine"),
        ("cliche", "That is the *tip* of the iceberg.", "tip* of the iceberg"),
        ("fragments", "He waited there for an hour. Cold. Dark. No moon.", "Cold. Dark. No moon."),
        ("filter", 'She noticed the door. "I noticed it too," he said.', "noticed"),
        ("bookism", '"Go," he hissed. "Why?" She smiled.', "hissed"),
        ("adverb", "Then Sally left the family quickly.", "quickly"),
        ("opening", "He sat down. He ate a bun. He left.", "He"),
        ("viewpoint", THIRD + "I walked home. *I missed him,* she thought.", "I walked"),
        ("tense", THIRD + 'She opens it. "He looks ill," he said.', "She opens"),
        ("weak-opening", "It was a cold night. She left.", "It was a cold night."),
        ("weak-ending", "She left. Then she fell asleep.", "Then she fell asleep."),
    ],
)
def test_each_rule_marks_its_span_and_no_other(rule, text, quote):
    assert found(text, rule) == [quote]


def test_the_register_decides_what_is_a_fault():
    text = "Moreover, the valve was replaced by someone or other. He was tired."
    assert (found(text, "passive", "business"), found(text, "connective", "business")) == (
        ["was replaced"],
        ["Moreover,"],
    )
    assert marks(text, "academic") == []


def test_the_editors_line_gives_the_score_and_then_what_is_at_fault():
    assert survey(SLOP).summary.split(" · ")[:2] == [f"tells {survey(SLOP).tells.score:.0f}", "weak ending (stock)"]


def test_code_headings_and_links_are_not_prose():
    text = (
        "---\ntitle: A tapestry\n---\n# A tapestry\n\n```\ndelve\n\ndelve\n```\n\nSee `delve`, [it](a/delve) and delve."
    )
    assert [m.start for m in marks(text, "nonfiction") if m.rule == "stock-word"] == [text.rindex("delve")]


async def test_a_file_scores_the_same_however_it_was_saved(writer, tmp_path):
    text = "\n\n".join([SLOP, CASES["sound-ferry"]])
    wrapped = "\n\n".join(textwrap.fill(p, 50, break_on_hyphens=False) for p in text.split("\n\n"))
    files = [
        saved(tmp_path / "a.md", text),
        saved(tmp_path / "b.TXT", wrapped, encoding="utf-16", newline="\r\n"),
        saved(tmp_path / "c.txt", text.replace("\n\n", "\n").replace("'", "’"), encoding="utf-8-sig"),
        saved(tmp_path / "d.html", "".join(f"<p>{p}</p>" for p in text.split("\n\n"))),
    ]
    saved(tmp_path / "voice" / "one.txt", stately(2100), encoding="utf-16")
    results = (await writer.do("lint", files=files, voice=tmp_path / "voice")).files
    assert len({(f.tell_score, f.voice_score, tuple(s.rule for s in f.findings)) for f in results}) == 1
    assert results[0].voice_score is not None


@pytest.mark.parametrize(
    "text",
    [
        CASES["mechanics-language"],
        "Она шла домой, и никто её не ждал. " * 9,
        "Hon gick hem över ån när det mörknade. " * 9,
    ],
)
async def test_english_checks_are_off_in_other_languages(writer, tmp_path, text):
    file = await linted(writer, tmp_path, text + " Elara.")
    assert (file.tell_score, [m.name for m in file.metrics]) == (None, ["rhythm", "openings"])
    assert {finding.rule for finding in file.findings} <= {"opening"}


async def test_a_metric_outside_its_range_says_so(writer, tmp_path):
    dull = " ".join(f"The {n}th institutional recommendation was subsequently implemented." for n in range(30))
    file = await linted(writer, tmp_path, dull, register="nonfiction")
    assert {m.name for m in file.metrics if m.fault} == {"rhythm", "openings", "passives", "adverbs", "grade"}
    assert not any(
        m.fault for m in (await linted(writer, tmp_path, CASES["sound-queue"], register="short-post")).metrics
    )


async def test_the_authors_phrases_join_the_detector_and_the_writers_rules(writer, host):
    path = saved(
        writer.home.user_folder / "craft" / "tells.toml", '[mine]\navoid = "shrugs"\nphrases = ["PRON shrug|shrugged"]'
    )
    assert found("Then he shrugged.", "mine", home=writer.home) == ["he shrugged"]
    await writer.write(chapters=1)
    assert "; shrugs." in host.calls("draft")[0].text
    saved(path, "[mine]\nphrase = 3")
    with pytest.raises(Damaged, match="the rule mine"):
        marks("Hello.", home=writer.home)


async def test_chapters_are_linted_with_links_and_the_plans_names_are_no_fault(writer):
    writer.book("She waited.", SLOP, body="## Premise\n\nElara keeps a light.")
    [file] = (await writer.do("lint", chapter=2)).files
    assert file.unit == 2 and "stock-name" not in {f.rule for f in file.findings} and file.tell_passed is False


async def test_bad_input_names_its_cause(writer, tmp_path):
    empty = saved(tmp_path / "empty.md", "")
    assert (await writer.do("lint", files=[empty], voice=tmp_path)).files[0].words == 0
    for arguments, cause in (
        ({"files": [tmp_path / "no.md"]}, "no file"), ({"files": [empty], "voice": tmp_path / "no"}, "no folder"),
        ({"files": [empty], "register": "academik"}, "Did you mean academic"), ({}, "Give the files"),
    ):  # fmt: skip
        with pytest.raises(BadInput, match=cause):
            await writer.do("lint", **arguments)


@given(
    st.lists(st.sampled_from([*SLOP.split()[:40], *"\n\"'`*—#İ[]。", "\n\n", "```", "\r\n", "- ", "not", "..."])),
    st.booleans(),
)
def test_any_text_gives_marks_inside_it(pieces, spaced):
    text = (" " * spaced).join(pieces)
    assert all(0 <= m.start < m.end <= len(text) for kind in ("nonfiction", "genre-fiction") for m in marks(text, kind))

"""What an author types in a page outlasts the next rewrite of that page, in place, and is used."""

import random
import tomllib
from pathlib import Path

import pytest
from keyring.backends import fail
from msgspec.structs import replace

from writingagent.brain.outline import parse_outline, rewrite_outline, rewrite_preamble
from writingagent.brain.pages import amend_page
from writingagent.brain.profile import profile_path, update_profile
from writingagent.brain.toml import amend_toml
from writingagent.canon.merging import merge_pages
from writingagent.canon.recording import forget
from writingagent.canon.store import Canon
from writingagent.canon.summaries import read_summary, write_summary
from writingagent.domain.book import Unit
from writingagent.domain.canon import Summary
from writingagent.domain.questions import Answer
from writingagent.engine.draft.cards import edits
from writingagent.engine.draft.cards.tree import Tree
from writingagent.engine.plan.arcs import without_arcs
from writingagent.hosts.keys import Keys
from writingagent.learning.corrections import Log
from writingagent.learning.skills import Library
from writingagent.publish.reports import Report, saved
from writingagent.research.briefs import Brief, brief_path, save_brief
from writingagent.research.figures import Figure, Figures
from writingagent.research.sources import Library as Sources
from writingagent.research.sources import Source

PAGE = Path("page.md")
TYPED = """\
# Outline

Nobody says the word drowned.

## 1. The Quay

- id: u001
* Setup: the letter in the drawer
- setup: the brother's limp,
  which he hides
  - ask a doctor about this
- Locked: the cellar door, from the inside
- words: 2,000
- cast:
  - Ilse Varga
  - the tollman
- depends on: the tide being out
<!-- cut the gulls? -->
- beats:
  1. The queue in the rain,
     and the wrong coin.

  2. She is recognised.

```
## Notice to mariners
- setup: not a field
```

# Part Two

## The Weir
- id: u002
- purpose: She crosses.

A thought for the sequel.
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def kept(root, words):
    """Return the copies under `versions/` that hold these words."""
    return [path for path in (root / "versions").rglob("*.md") if words in path.read_text()]


def changing(name, **fields):
    return lambda units: [replace(unit, **fields) if unit.id == name else unit for unit in units]


def test_an_outline_is_read_as_it_was_meant():
    quay, weir = parse_outline(TYPED).units
    assert quay.setup == "the letter in the drawer; the brother's limp, which he hides"
    assert quay.cast == ("Ilse Varga", "the tollman")
    assert quay.beats == ("The queue in the rain, and the wrong coin.", "She is recognised.")
    assert (quay.words, quay.locked, weir.title) == (2000, False, "The Weir")
    assert all(words in quay.notes for words in ("a doctor", "the cellar door", "the gulls", "- setup: not a field"))


@pytest.mark.parametrize(
    ("fields", "old", "new"),
    [
        ({}, "", ""),
        ({"words": 900}, "- words: 2,000", "- words: 900"),
        ({"words": 0}, "- words: 2,000\n", ""),
        ({"locked": True}, "<!-- cut", "- locked: yes\n<!-- cut"),
        ({"title": "The Pier"}, "The Quay", "The Pier"),
        ({"cast": ("Ilse Varga", "Tom")}, "the tollman", "Tom"),
        ({"setup": "the brother's limp, which he hides"}, "* Setup: the letter in the drawer\n", ""),
        ({"beats": ("The queue in the rain, and the wrong coin.", "She runs.")}, "2. She is recognised", "1. She runs"),
    ],
)
def test_a_change_to_a_unit_touches_only_its_own_lines(fields, old, new):
    assert rewrite_outline(TYPED, changing("u001", **fields)) == TYPED.replace(old, new)


def test_a_note_is_changed_where_it_stands():
    notes = parse_outline(TYPED).units[0].notes.replace("gulls", "terns")
    assert rewrite_outline(TYPED, changing("u001", notes=notes)) == TYPED.replace("gulls", "terns")


def test_new_units_and_arcs_leave_the_rest_as_typed():
    added = rewrite_outline(TYPED, lambda units: [*units, Unit("", "The Sea")])
    assert added == f"{TYPED}\n## 3. The Sea\n\n- id: u003\n"
    assert rewrite_preamble(TYPED, lambda text: f"{text}\n- Arc 1") == TYPED.replace("drowned.", "drowned.\n- Arc 1")


def test_a_part_heading_outlasts_the_unit_above_it_and_is_not_doubled_by_its_return():
    quay, weir = parse_outline(TYPED).units
    without = rewrite_outline(TYPED, lambda units: units[1:])
    assert "# Part Two\n\n## The Weir" in without and "Ilse" not in without
    back = rewrite_outline(without, lambda units: [quay, *units])
    assert back.count("# Part Two") == 1
    assert parse_outline(back).units == (quay, weir)


def test_a_copied_or_mistyped_id_is_replaced_and_one_with_a_remark_still_counts():
    text = "".join(f"## Day\n- id: {name}\n\n" for name in ("u001 (a copy)", "u001", "u001", "seven", "U004 (keep)"))
    after = rewrite_outline(text, list)
    assert [unit.id for unit in parse_outline(after).units] == ["u005", "u001", "u006", "u007", "u004"]
    assert all(line in after for line in ("- id: u001 (a copy)", "- id: seven", "- id: U004 (keep)"))


def test_a_year_in_a_heading_is_no_number():
    after = rewrite_outline("## 1984. The Flood\n- id: u001\n\n## 2. After\n- id: u002\n", reversed)
    assert after == "## 1. After\n- id: u002\n\n## 1984. The Flood\n- id: u001\n"


def test_stray_fences_hide_no_unit():
    text = "".join(f"## {n}. Day\n- id: u00{n}\n\n~~~\n\n" for n in (1, 2, 3))
    assert [unit.id for unit in parse_outline(text).units] == ["u001", "u002", "u003"]


def test_a_fenced_copy_does_not_come_alive_when_its_original_goes():
    text = "## A\n- id: u001\n```\n## Old B\n- id: u002\n```\n\n## B\n- id: u002\n"
    (unit,) = parse_outline(rewrite_outline(text, lambda units: units[:1])).units
    assert unit == parse_outline(text).units[0]


def test_notes_that_look_like_fields_or_headings_come_back_as_notes():
    unit = Unit("u001", "A", 1, words=5, notes="- words: 9\n## Not a unit\n- setup: nor this")
    assert parse_outline(rewrite_outline("", lambda _: [unit])).units == (unit,)


def test_only_arcs_are_taken_for_arcs():
    preamble = "# Outline\n- Arc 1: Ebb\n- Arc 2: Ebb\n- Arc of Ilse: from shame\nOn - Arc 2: Ebb, I am unsure."
    assert without_arcs(preamble, 1) == preamble.replace("\n- Arc 2: Ebb\n", "\n")


async def test_what_is_typed_in_the_outline_reaches_the_draft(writer, host):
    await writer.write(chapters=2, words=100, command="new")
    (writer.project.folder / "outline.md").write_text(TYPED)
    await writer.do("chapter insert", title="The Sea", after=2)
    await writer.do("run")
    prompt = host.calls("draft")[0].text
    typed = ("word drowned", "letter in the drawer", "which he hides", "a doctor", "cellar door", "tide being", "Ilse")
    assert [words for words in typed if words not in prompt] == []


@pytest.mark.parametrize(
    "saved", [TYPED.encode(), TYPED.replace("\n", "\r\n").encode("utf-8-sig"), TYPED.encode("utf-16")]
)
async def test_a_deleted_chapter_comes_back_as_it_was_typed(writer, saved):
    path = writer.book("", "").folder / "outline.md"
    path.write_bytes(saved)
    await writer.do("chapter delete", chapter=1)
    assert "Ilse" not in path.read_text()
    await writer.do("undo")
    assert path.read_text() == TYPED


async def test_an_edited_outline_that_cannot_be_saved_is_kept(writer):
    writer.answers(outline=[Answer("edit", "Three chapters, all at sea."), "accept"])
    await writer.write(chapters=2, words=100, command="new")
    (copy,) = kept(writer.project.folder, "all at sea")
    assert any(str(copy) in event.sentence() for event in writer.events)


async def test_planning_again_keeps_the_outline_that_it_replaces(writer):
    await writer.write(chapters=2, words=100, command="new")
    edit(writer.project.folder / "outline.md", "- id: u002\n", "- id: u002\n- setup: the brass key\n")
    await writer.do("reoutline")
    assert kept(writer.project.folder, "- setup: the brass key\n")


OUTLINE_LINES = (
    "- setup: {}", "* Payoff: {}", "- Locked: {}", "- words: about {}", "- id: {}", "- cast: {}, Tom", "- beats: {}",
    "- viewpoint: {}", "- depends on: {}", "- mood: {}", "  {}", "    - {}", "{}", "> {}", "<!-- {} -->", "# {}",
    "### {}", "```\n## {}\n```", "<!--\n## {}\n-->", "~~~\n{}",
)  # fmt: skip
FRONT_LINES = ("# {}", "{0}: 'no'  # {0}", "{0}:\n  - {0}", "{0}: |\n  {0}\n  # {0}", "{0}: [a,   b]")


def type_in(path, dice, line, above):
    """Add a line above one that starts in any of these ways."""
    lines = path.read_text().split("\n")
    lines.insert(dice.choice([place for place in range(1, len(lines)) if lines[place].startswith(above)]), line)
    path.write_text("\n".join(lines))


@pytest.mark.parametrize("seed", range(12))
def test_every_typed_line_outlasts_any_rewrites(writer, seed):
    dice, project = random.Random(seed), writer.book("One.", "Two.", "Three.")
    outline, plan = project.folder / "outline.md", project.folder / "plan.md"
    in_outline, in_plan = [], []
    for turn in range(25):
        in_outline.append(dice.choice(OUTLINE_LINES).format(f"typed{turn}x"))
        # A fence that is left open goes below the id, since two around it would rightly hide it.
        above = ("## 2", "## 3") if in_outline[-1].startswith("~~~") else ("- id: u", "- words", "## 2")
        type_in(outline, dice, in_outline[-1], above)
        in_plan.append(dice.choice(FRONT_LINES).format(f"Typed{turn}x"))
        type_in(plan, dice, in_plan[-1], ("units:", "words:", "genre:", "## "))
        units = list(project.units)
        place = dice.randrange(len(units))
        wanted = dice.choice(
            [
                dice.sample(units, len(units)),
                [*units[:place], Unit(f"u{100 + turn}", "New"), *units[place:]],
                changing(units[place].id, words=turn + 1, locked=dice.random() < 0.5, title=f"Day {turn}")(units),
                changing(units[place].id, purpose=f"Turn {turn}.", beats=(*units[place].beats, "More."))(units),
            ]
        )
        project.change_outline(lambda _, wanted=wanted: wanted)
        project.change_preamble(lambda text, turn=turn: f"{text}\n- Arc {turn}")
        project.save_plan(replace(project.plan, units=turn, genre=f"No: {turn}", body=f"{project.plan.body}\nMore."))
        assert [replace(unit, number=0) for unit in project.units] == [replace(unit, number=0) for unit in wanted]
        assert (project.plan.units, project.plan.genre) == (turn, f"No: {turn}")
        assert [line for line in in_outline if f"\n{line}\n" not in outline.read_text()] == []
        assert [line for line in in_plan if f"\n{line}\n" not in plan.read_text()] == []
    records = project.units
    project.change_outline(lambda _: [])
    project.change_outline(lambda _: records)
    assert [line for line in in_outline if f"\n{line}\n" not in outline.read_text()] == []
    assert [turn for turn in range(25) if outline.read_text().count(f"typed{turn}x") != 1] == []


@pytest.mark.parametrize(
    ("before", "fields", "after"),
    [
        ("# why\nTitle:   Ebb  # or Flow\nAge: 034\n", {"title": "No"}, "# why\nTitle:   'No'  # or Flow\nAge: 034\n"),
        ('units: "12"\nfiction: True\n', {"units": 12, "fiction": True}, 'units: "12"\nfiction: True\n'),
        ("é: 字😀\ngenre: # later\n", {"genre": "crime", "a": 1}, "é: 字😀\ngenre: crime # later\na: 1\n"),
        ("title:\xa0Ebb\nb:\tc\n", {"title": "Flow", "b": "d"}, "title: Flow\nb:\td\n"),
        ("a: 1\nA: 2\n", {"a": 3}, "a: 1\nA: 3\n"),
        ("a: 'x # y'  # why\nb: 2\n", {"a": None}, "# why\nb: 2\n"),
        ("a: > # why\n  long # text\n\n# next\nb: 2\n", {"a": "x\ny"}, '# why\na: "x\\ny"\n\n# next\nb: 2\n'),
        ("a:\n  - x # one\n# next\nb: 2\n", {"a": ["x", "y"]}, "a:\n  - x # one\n  - y\n# next\nb: 2\n"),
        ("a:\n- x # one\n# two\n- y\nb: 2\n", {"a": ["y"]}, "# one\n# two\na: [y]\nb: 2\n"),
        (
            "m:\n  # why\n  Own: 1\n  s: a\nb: 2\n",
            {"m": {"s": None, "t": "b"}},
            "m:\n  # why\n  Own: 1\n  t: b\nb: 2\n",
        ),
        ("m:\n  s: a\n", {"m": {"s": None, "t": "b"}}, "m:\n  t: b\n"),
        ("m: my words\n", {"m": {"t": "b"}}, "# m: my words\nm: {t: b}\n"),
        ("a: &x one # why\nb: *x\n", {"a": "two"}, "# a: &x one # why\n# b: *x\na: two\nb: one\n"),
        ("# only this\n", {"a": "b"}, "# only this\na: b\n"),
    ],
)
def test_front_matter_changes_only_where_a_value_does(before, fields, after):
    assert amend_page(f"---\n{before}---\n  Body.\n\n", PAGE, fields) == f"---\n{after}---\n  Body.\n\n"


def test_a_page_without_front_matter_gains_it():
    assert amend_page("Body.\n", PAGE, {"a": "b"}) == "---\na: b\n---\n\nBody.\n"


def test_a_save_made_while_the_plan_is_being_changed_is_kept(writer):
    project = writer.book("One.")
    path = project.folder / "plan.md"

    def lengthened(plan):
        if plan.title == "The Harbour":
            edit(path, "The Harbour", "Low Water")
        return replace(plan, units=9)

    project.change_plan(lengthened)
    assert (project.plan.title, project.plan.units) == ("Low Water", 9)


async def test_planning_keeps_a_title_and_genre_that_were_typed_first(writer):
    project = writer.book(title="Low Water", genre="sea story", units=2, words=200, body="## Topic\n\nA harbour town")
    await writer.do("run")
    assert project.plan.section("Premise")
    assert (project.plan.title, project.plan.genre) == ("Low Water", "sea story")


def test_the_profile_keeps_its_comments(writer):
    text = "---\n# pen name\nName: I. Varga\nAgent: Rook\n---\nI write slowly.\n"
    (path := profile_path(writer.home)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    update_profile(writer.home, {"name": "Ilse Varga"})
    assert path.read_text() == text.replace("I. Varga", "Ilse Varga")


def test_config_keeps_comments_and_layout(writer):
    general, own = writer.home.config / "settings.toml", writer.book("One.").folder / "project.toml"
    general.write_text(typed := f"# Mine.\npace   = 'fast'  # for now\n\n{general.read_text()}")
    edit(own, "[settings]", "# This book only.\n[settings]")
    assert writer.cli("config", "learn", "false").returncode == 0
    assert general.read_text() == f"{typed}learn = false\n"
    assert writer.cli("config", "pace", "--reset").returncode == 0
    assert general.read_text().startswith("# Mine.\n# for now\n\n")
    assert writer.cli("config", "learn", "true", "--here").returncode == 0
    assert "# This book only.\n[settings]\nlearn = true\n" in own.read_text()


@pytest.mark.parametrize(
    "values",
    [
        {"roles": {"writer": {"model": "b"}}},
        {"hosts": {"den": {"url": "a#b", "tags": ["z"]}, "new": {"url": "c"}}, "top": 1},
        {"hosts": {"den": {"url": "c"}}, "roles": {"writer": {"model": "a", "limit": {"most": 2}}}},
    ],
)
def test_comments_outlast_the_tables_and_lists_that_they_stood_in(values):
    text = (
        'roles.writer = { model = "a" }  # one\n\n[hosts.den]  # two\n# three\nurl = "a#b"\n'
        'tags = [\n  "x",  # four\n]\n# five\n'
    )
    after = amend_toml(text, PAGE, values)
    assert tomllib.loads(after) == values
    assert [after.count(f"# {word}") for word in ("one", "two", "three", "four", "five")] == [1] * 5


def test_the_key_file_keeps_its_comments(writer, monkeypatch):
    monkeypatch.setattr("keyring.set_password", fail.Keyring().set_password)
    keys = Keys(writer.home)
    keys.path.write_text('# the work account\nONE_KEY = "a"\n')
    keys.store("TWO_KEY", "b")
    assert keys.path.read_text() == '# the work account\nONE_KEY = "a"\nTWO_KEY = "b"\n'


def test_a_summary_keeps_its_front_matter_and_the_authors_words_are_kept_when_replaced(tmp_path):
    path = tmp_path / "summaries" / "u001.md"
    write_summary(path, Summary("She lands.", "a"))
    edit(path, "unit:", "# check this\nMood: grim\nunit:")
    write_summary(path, Summary("She leaves.", "b"))
    assert not (tmp_path / "versions").exists()
    edit(path, "She leaves.", "She is made to leave.")
    write_summary(path, Summary("She goes.", "c"))
    assert "# check this\nMood: grim\n" in path.read_text()
    assert read_summary(path) == Summary("She goes.", "c")
    assert kept(tmp_path, "made to leave")


def test_a_summary_that_is_forgotten_is_kept_only_if_it_was_typed_in(writer):
    project = writer.book("One.", "Two.", "Three.")
    canon = Canon(project)
    paths = [canon.summary_path(unit) for unit in project.units]
    for path in paths:
        write_summary(path, Summary("She lands.", "a"))
    edit(paths[0], "She lands.", "She is put ashore.")
    edit(paths[1], "unit:", "# check this\nunit:")
    forget(canon, project.units)
    assert [path.exists() for path in paths] == [True, False, False] and "put ashore" in paths[0].read_text()
    assert kept(project.folder, "# check this")
    assert not kept(project.folder, "unit: u003")


def test_merged_canon_pages_lose_nothing(writer):
    project = writer.book("One.")
    (folder := project.folder / "canon" / "characters").mkdir(parents=True)
    (folder / "ilse.md").write_text("---\nAliases:\n  - Skipper # at sea\n---\n# Ilse\n")
    (folder / "varga.md").write_text("---\n# from my aunt\nAge: 34\n---\n# Varga\n\n# Her secret\n\nShe swims.\n")
    canon = Canon(project)
    merge_pages(canon, canon.page("Ilse"), canon.page("Varga"))
    merged = (folder / "ilse.md").read_text()
    assert all(words in merged for words in ("Aliases:\n  - Skipper # at sea\n  - Varga\n", "34", "# Her secret"))
    assert kept(project.folder, "# from my aunt")


def test_cards_keep_what_was_typed_in_them(writer):
    project = writer.book("")
    unit, folder = project.unit(1), project.folder / "cards" / "u001"
    folder.mkdir(parents=True)
    (folder / "1.1.md").write_text("A card of my own.\n")
    edits.split(project, unit, "1", ["the search", "the confession"])
    assert [path.read_text() for path in (folder / "dropped").iterdir()] == ["A card of my own.\n"]
    edit(folder / "1.2.md", "kind:", "# the hard one\nMood: grim\nkind:")
    edit(folder / "1.2.md", "the confession", "the confession\n\n## Results of it\n\nNone.\n\n## Result\n\nMy line.")
    edits.add(project, unit, "think", "who did it", 0)
    tree = Tree(project, unit)
    tree.finish(tree["1.3"], "The engine's line.")
    page = (folder / "1.3.md").read_text()
    assert all(words in page for words in ("# the hard one\nMood: grim\n", "## Results of it", "The engine's line."))
    assert kept(project.folder, "My line.")


def test_a_dropped_card_never_replaces_an_earlier_one(writer):
    project = writer.book("")
    unit, dropped = project.unit(1), project.folder / "cards" / "u001" / "dropped"
    edits.split(project, unit, "1", ["the search", "the confession"])
    dropped.mkdir()
    (dropped / "1-1.2.md").write_text("An earlier try.")
    edits.drop(project, unit, "1.2")
    assert (dropped / "1-1.2.md").read_text() == "An earlier try." and len(list(dropped.iterdir())) == 2


def test_a_skill_read_before_an_outside_save_does_not_undo_it(writer):
    library = Library(writer.home)
    stale = library.mark(library["case-before-rule"], pinned=True)
    edit(path := library.path(stale.name), "  origin:", "  # from the workshop\n  origin:")
    edit(path, "one case", "two cases")
    typed = path.read_text()
    library.mark(stale, pinned=False, status="retired")
    assert path.read_text() == typed.replace("  pinned: 'true'\n", "  status: retired\n")
    library.reword(stale, "Give the rule first.")
    assert library[stale.name].body == "Give the rule first." and kept(writer.home.user_folder, "two cases")


def test_a_correction_reworded_while_it_is_studied_stays_reworded(writer):
    log = Log(writer.home)
    log.add(writer.book("One."), "instruction", "Less rain.")
    (stale,) = log.all()
    edit(log.folder / f"{stale.id}.md", "Less rain.", "No rain.")
    log.mark_studied(stale)
    assert log.all() == [replace(stale, state="studied", words="No rain.")]


def test_a_report_is_kept_before_it_is_made_again_only_if_it_was_edited(writer):
    project = writer.book("One.")
    saved(project, "eval", Report("First"))
    path = Path(saved(project, "eval", Report("Second")).path)
    assert not kept(project.folder, "First")
    edit(path, "Second", "Second\n\nI disagree.")
    saved(project, "eval", Report("Third"))
    (copy,) = kept(project.folder, "I disagree.")
    assert "Third" in path.read_text() and str(copy) in project.state.notices[0]


def test_research_keeps_what_was_typed_in_briefs_sources_and_figures(writer):
    project = writer.book("One.")
    unit, sources, figures = project.unit(1), Sources(project), Figures(project)
    save_brief(project, unit, Brief("a", text="Tides."))
    edit(brief_path(project, unit), "Tides.", "Tides, and my own point.")
    save_brief(project, unit, Brief("b", text="Moons."))
    assert kept(project.folder, "my own point")

    found = Source("Tides", url="https://example.com/tides", origin="web", read="snippet", text="A little.")
    path = sources.path(sources.add(found)[0].id)
    edit(path, "title:", "Shelf: B2\ntitle:")
    edit(path, "A little.", "A little. Doubtful, I think.")
    sources.add(replace(found, read="full", text="All of it."))
    assert "Shelf: B2" in path.read_text() and "All of it." in path.read_text()
    assert kept(project.folder, "Doubtful")

    figure = figures.add(Figure("A weir", "The weir"), b"<svg/>", ".svg")
    edit((figures.folder / figure.file).with_suffix(".md"), "A weir", "A weir in flood")
    figures.add(Figure("A weir", "The weir"), b"<svg/>", ".svg")
    assert figures.all()[0].alt == "A weir in flood"

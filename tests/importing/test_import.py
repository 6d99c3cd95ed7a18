from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

from bench.standin.answers import fact, filler
from writingagent.domain.errors import BadInput
from writingagent.domain.questions import Answer

CHAPTERS = "\n\n\n".join(f"CHAPTER {n}. Day {n}.\n\n{fact(n)} " + "\n\n".join(filler(150, n)) for n in (1, 2, 3))
WRAPPED = f"""Title: The Harbour

Language: English

*** START OF THE PROJECT GUTENBERG EBOOK THE HARBOUR ***

THE HARBOUR

PREFACE

These pages were written in one winter, at the café.

{CHAPTERS}

*** END OF THE PROJECT GUTENBERG EBOOK THE HARBOUR ***

The licence goes on at length.
"""
EVERYTHING = """It was *her* boat, **not** his,[^1] and 2\\*3 was six.

* * *

> A quoted line.

The tide goes out,\x20\x20
the gulls come in.

## A subhead

- rope
- tar

1. first
2. second

| Knot | Use |
| --- | --- |
| bowline | loops |

```
arr[0] < snake_case
```

![A map](images/map.png "The bay")

See [the chart](https://example.org/chart), `code` and ~~this~~.

[^1]: He *said* otherwise."""


@pytest.fixture
def manuscript(tmp_path):
    (path := tmp_path / "harbour.txt").write_text(WRAPPED, encoding="utf-8")
    return path


def shape(project):
    return [(u.title, u.part, u.unnumbered, project.manuscript.text(u)) for u in project.units]


async def test_chapters_become_units_and_the_rest_is_filed(writer, host, manuscript):
    writer.session.overrides = {"drafts": 1}
    result = await writer.do("import", file=manuscript)
    project = writer.project
    assert [(u.title, u.state) for u in (await writer.do("status")).units] == [
        (f"Day {n}", "committed") for n in (1, 2, 3)
    ]
    assert (project.plan.title, project.plan.language, project.own_settings) == ("The Harbour", "en", {"drafts": 1})
    filed = {page["title"]: (Path(page["path"]).read_text(encoding="utf-8"), page["printed"]) for page in result.matter}
    assert "one winter" in filed["PREFACE"][0] and filed["PREFACE"][1]
    assert "licence goes on" in filed["File header and licence"][0] and "licence" not in writer.text(3)
    assert (project.folder / "imported/original/harbour.txt").read_bytes() == manuscript.read_bytes()
    assert not host.calls("extract") and (await writer.do("authorship")).words["imported"] == result.words


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
async def test_the_way_a_file_was_saved_changes_nothing(writer, manuscript, encoding):
    await writer.do("import", file=manuscript)
    first = writer.project
    (other := manuscript.with_name("OTHER.TXT")).write_bytes(WRAPPED.replace("\n", "\r\n").encode(encoding))
    await writer.do("import", file=other)
    assert writer.project.id != first.id and shape(writer.project) == shape(first)
    assert "café" in (writer.project.folder / "matter/preface.md").read_text(encoding="utf-8")


async def test_the_author_corrects_what_was_found(writer, manuscript):
    corrections = (
        Answer("join", "99"),
        Answer("join", "4"),
        Answer("retitle", "3 Arrival"),
        Answer("kind", "2 unnumbered"),
    )
    author = writer.answers(plain=[*corrections, Answer("split", fact(2)), "accept"])
    await writer.do("import", file=manuscript)
    assert [u.title for u in writer.project.units] == ["PREFACE", "Arrival", " ".join(fact(2).split()[:5]), "Day 3"]
    assert writer.text(2).endswith("CHAPTER 2. Day 2.") and writer.text(3).startswith(fact(2))
    assert "no row 99" in author.questions[1].view.blocks[-1].text


async def test_a_preview_a_refusal_and_an_empty_file_make_nothing(writer, manuscript):
    assert len((await writer.do("import", file=manuscript, preview=True)).units) == 3
    writer.answers(plain=["cancel"])
    await writer.do("import", file=manuscript)
    manuscript.write_text("\n \n", encoding="utf-8")
    with pytest.raises(BadInput, match="holds no text"):
        await writer.do("import", file=manuscript)
    assert writer.home.project_ids() == []


async def test_the_author_can_say_what_a_heading_is(writer, tmp_path):
    (path := tmp_path / "a.md").write_text(
        "# A\n\nOne.\n\n## B\n\nTwo.\n\nLog: dawn\n\nThree.\n\n# C\n\nFour.", encoding="utf-8"
    )
    assert [u.title for u in (await writer.do("import", file=path, level=2)).units] == ["B", "C"]
    assert (await writer.do("import", file=path, starting="log")).units[-1].title == "Log: dawn"


async def test_a_folder_is_read_in_a_persons_order_and_notes_follow_their_marks(writer, tmp_path):
    pages = {
        "10-last.md": "## The End\n\nTen.[^a]\n\n[^a]: Of ten.",
        "2_the_ferry.txt": "Two.",
        "prologue.md": "Nought.",
    }
    pages["3.md"] = "# Rain\n\nThree.[^z]\n\n# Sun\n\nFour.\n\n[^z]: Of three."
    (folder := tmp_path / "book").mkdir()
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8")
    await writer.do("import", file=folder)
    assert shape(writer.project) == [
        ("Prologue", "", True, "Nought."), ("The ferry", "", False, "Two."),
        ("Rain", "", False, "Three.[^1]\n\n[^1]: Of three."), ("Sun", "", False, "Four."),
        ("The End", "", False, "Ten.[^1]\n\n[^1]: Of ten."),
    ]  # fmt: skip


@pytest.mark.parametrize("form", ["docx", "epub"])
@pytest.mark.parametrize("language", ["en", "fr", "ru", "zh"])
async def test_export_then_import_gives_the_same_units(writer, tmp_path, form, language):
    project = writer.book("Before it all.", EVERYTHING, "Second.", "Third.", "Fourth.", "After.", language=language)
    layout = [("The Wreck", "", True), ("Day 1", "The Sea", False), ("Rain: A Memoir", "The Sea", False)]
    layout += [("The Toll", "Part Two", False), ("Book Club", "Part Two", False), ("Epilogue", "", True)]
    project.change_outline(
        lambda units: [replace(u, title=t, part=p, unnumbered=n) for u, (t, p, n) in zip(units, layout, strict=True)]
    )
    (project.folder / "images").mkdir()
    Image.new("RGB", (8, 8)).save(project.folder / "images" / "map.png")
    await writer.do("export", formats=[form], output=(path := tmp_path / f"book.{form}"))
    await writer.do("import", file=path)
    (picture,) = (p for p in (writer.project.folder / "images").iterdir() if p.name in writer.text(2))
    back = [(*fields, text.replace(picture.name, "map.png")) for *fields, text in shape(writer.project)]
    assert back == shape(project)
    assert (writer.project.plan.title, writer.project.plan.language[:2]) == ("The Harbour", language)


async def test_a_plain_run_adds_and_changes_nothing(writer, host, manuscript):
    await writer.do("import", file=manuscript)
    before = shape(writer.project)
    assert (await writer.do("run", autonomous=True)).phase == "done"
    assert shape(writer.project) == before and not host.calls("outline") + host.calls("draft")
    assert len((await writer.do("memory")).facts) == 3


async def test_the_engine_writes_the_rest_and_authorship_tells_the_two_apart(writer, host, manuscript):
    await writer.do("import", file=manuscript)
    before = shape(writer.project)
    planned = await writer.do("continue", chapters=2, words=600, direction="The ferry sinks.")
    assert [u.state for u in planned.units] == ["committed"] * 3 + ["planned"] * 2
    assert sum(u.target for u in planned.units[3:]) == 600
    assert writer.text(3)[-80:] in host.calls("plan")[0].text and "The ferry sinks." in host.calls("outline")[0].text
    done = await writer.do("run", autonomous=True)
    assert done.phase == "done" and shape(writer.project)[:3] == before
    assert writer.text(3)[-80:] in host.calls("draft", 4)[0].text
    last = writer.project.unit(5)
    writer.project.manuscript.path(last).write_text(writer.text(5) + "\n\nFour words of mine.", encoding="utf-8")
    report = await writer.do("authorship")
    assert (report.words["author"], report.words["engine"]) == (4, sum(u.words for u in done.units[3:]))
    assert report.models and report.models[0] in report.declaration

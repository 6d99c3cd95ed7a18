import re
from datetime import date

import pytest
from msgspec.structs import replace
from pypdf import PdfReader

from bench.standin.answers import filler
from tests.publish.conftest import exported
from tests.publish.readback import read_back
from writingagent.brain.profile import read_profile
from writingagent.canon.filing import add_facts
from writingagent.canon.store import Canon
from writingagent.domain.canon import Fact


def pages(project):
    return {path.stem for path in (project.folder / "matter").glob("*.md")}


def establish(project, *facts):
    add_facts(Canon(project), (("character", Fact(name, statement, unit=unit)) for name, statement, unit in facts))


NAMED = [(name, f"{name} is a pilot", "u001") for name in ("Mara", "Jonas", "Tilde")]


@pytest.mark.parametrize(
    ("plan", "has", "lacks"),
    [
        (
            {"genre": "literary fiction"},
            {"title", "copyright", "dedication", "epigraph"},
            {"glossary", "index", "preface"},
        ),
        ({"genre": "epic fantasy", "words": 90_000}, {"glossary"}, {"index"}),
        ({"genre": "science fiction", "words": 8000}, {"title"}, {"glossary"}),
        ({"genre": "historical fiction"}, {"epigraph"}, {"preface", "afterword"}),
        ({"body": "## Topic\n\nA siege, with an afterword on the sources."}, {"afterword"}, {"preface"}),
        ({"body": "## Topic\n\nA siege. No preface or afterword."}, {"title"}, {"afterword"}),
        ({"genre": "adventure", "audience": "children of eight"}, {"dedication"}, {"epigraph"}),
        ({"genre": "technical guide", "fiction": False}, {"preface", "index", "glossary", "appendix"}, {"epigraph"}),
        ({"genre": "memoir", "fiction": False}, {"acknowledgments"}, {"index", "preface"}),
        ({"mode": "article", "fiction": False}, {"title"}, {"copyright", "contents", "preface"}),
    ],
)
async def test_matter_follows_genre_and_audience(writer, host, plan, has, lacks):
    establish(project := writer.book("Text.", **plan), *NAMED)
    await writer.do("produce")
    assert has <= pages(project) and not lacks & pages(project)
    assert len(host.asked) == len({"preface", "afterword"} & has)


async def test_missing_facts_are_marked_and_reported_but_never_printed(writer):
    project = writer.book("Text.")
    listed = await writer.do("produce")
    assert "TO SUPPLY" in (project.folder / "matter" / "epigraph.md").read_text("utf-8")
    assert "isbn" in next(page for page in listed.pages if page.kind == "copyright").needs
    result = await writer.do("export", formats=["txt"])
    text = read_back((await exported(writer, "txt"))["txt"])
    assert not re.search(r"SUPPLY|\{\{|ISBN|©|Acknowledgments|About the Author", text)
    assert re.search("isbn.*dedication, epigraph.*No author is named", " ".join(result.notices))


async def test_facts_are_asked_for_once_and_the_books_own_outrank_the_profile(writer):
    writer.book("Text.")
    author = writer.answers(plain=["Mara *Quill*", "She lives by the sea.", "For Jonas", ""])
    await writer.do("produce")
    text = read_back((await exported(writer, "html"))["html"])
    assert f"© {date.today().year} Mara *Quill*" in text and "For Jonas" in text and "She lives by the sea." in text
    author.questions.clear()
    await writer.do("produce")
    assert ["epigraph" in question.text for question in author.questions] == [True]
    await writer.do("matter", page="title", text="---\nauthor: M. Q. Reed\nisbn: 9780306406157\n---")
    text = read_back((await exported(writer, "html"))["html"])
    assert "M. Q. Reed" in text and "ISBN 9780306406157" in text and "Quill" not in text


async def test_the_profile_keeps_its_notes_when_a_fact_changes(writer):
    await writer.do("profile", fact="notes", value="I write at night.")
    result = await writer.do("profile", fact="name", value="No")
    assert (read_profile(writer.home).name, result.facts["notes"]) == ("No", "I write at night.")


async def test_edits_and_deletions_survive_while_an_untouched_glossary_follows_canon(writer):
    establish(
        project := writer.book("One.", "Two.", genre="fantasy", words=90_000),
        *NAMED,
        ("Mara", "Mara is the traitor", "u002"),
    )
    await writer.do("produce")
    glossary, epigraph = (project.folder / "matter" / f"{kind}.md" for kind in ("glossary", "epigraph"))
    epigraph.unlink()
    establish(project, ("Oren", "Oren keeps the light", "u002"))
    await writer.do("produce")
    assert "Oren keeps the light." in glossary.read_text("utf-8") and "traitor" not in glossary.read_text("utf-8")
    glossary.write_text("# Who Is Who\n\nMy own words.")
    (project.run_folder / "state.json").rename(project.run_folder / "kept.json")
    await writer.do("produce", add=["glossary"])
    (project.run_folder / "kept.json").replace(project.run_folder / "state.json")
    epigraph.unlink()
    await writer.do("produce")
    assert "Who Is Who\n==========\n\nMy own words." in read_back((await exported(writer, "txt"))["txt"])
    assert not epigraph.exists()


async def test_the_index_gives_the_pages_on_which_a_term_stands(writer):
    blocks = filler(1500, "index")
    writer.book("\n\n".join([*blocks[:-1], "The old ferry left.", blocks[-1]]), "The Ferryman slept.")
    await writer.do("matter", page="index", text="# Index\n\n- ferry; ferries\n- zeppelin")
    paths = await exported(writer, "pdf", "txt")
    reader = PdfReader(paths["pdf"])
    texts = dict(zip(reader.page_labels, (page.extract_text() for page in reader.pages), strict=True))
    (label,) = [label for label, text in texts.items() if "old ferry" in text]
    assert re.search(rf"Index\s+ferry,\s*{label}\n", "".join(texts.values()))
    assert read_back(paths["txt"]).endswith("Index\n=====\n\nferry, 1\n")


async def test_a_notes_page_gathers_the_footnotes_and_a_page_can_be_left_out(writer, everything):
    await writer.do("produce", add=["notes", "figures"])
    await writer.do("matter", page="contents", text="---\ninclude: no\n---")
    paths = await exported(writer, "all")
    before, _, notes = read_back(paths["txt"]).rpartition("Notes\n=====")
    assert "faith.[1]" in before and "1911" not in before and "1. They were printed in 1911" in notes
    assert "List of Figures" in before and "Contents" not in before


async def test_a_run_ends_with_its_matter_and_pays_once_for_the_preface(writer, host):
    await writer.write(command="new", chapters=2)
    writer.project.save_plan(replace(writer.project.plan, fiction=False, genre="economics"))
    host.always("prose", "This book asks why harbours silt.")
    await writer.do("run", autonomous=True)
    assert len(host.calls("prose")) == 1
    assert "Preface\n=======\n\nThis book asks why harbours silt." in read_back((await exported(writer, "txt"))["txt"])

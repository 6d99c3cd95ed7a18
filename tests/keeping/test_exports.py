"""An export loses no file of the author's, and publishes nothing that was not meant for readers."""

import json
import os
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

from tests.support import typed
from writingagent.domain.errors import BadInput
from writingagent.publish.keywords import Keywords, keywords_page, keywords_path
from writingagent.text.conflicts import conflict_line

MINE = "A week of work that is nowhere else."
CONFLICT = "<<<<<<< HEAD\nShe left.\n=======\nShe stayed.\n>>>>>>> laptop\n"
PREMISE = "## Premise\n\nThe brother did it, and is drawn from OKAPI."


@pytest.fixture
def desk(tmp_path):
    (folder := tmp_path / "desk").mkdir()
    return folder


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_script_exports_to_one_path_again_and_again(writer, desk):
    project = writer.book("First words.")
    (path := desk / "book.md").touch()
    for text in ("Second words.", "Third words."):
        typed(project, project.unit(1), text)
        done = writer.cli("export", "md", "--output", path, "--json")
        assert (done.returncode, json.loads(done.stdout)["kept"]) == (0, [])
        assert text in path.read_text()
    assert names(desk) == ["book.md"]


async def test_an_edited_export_is_kept_every_time_and_named(writer, desk):
    writer.book("The tide turned.")
    path = desk / "book.md"
    await writer.do("export", formats=["md"], output=path)
    for edit, kept in ((" One.", "book-yours.md"), (" Two.", "book-yours-2.md")):
        path.write_text(edited := path.read_text() + edit)
        done = writer.cli("export", "md", "--output", path)
        assert done.returncode == 0 and kept in done.stdout
        assert (desk / kept).read_text() == edited
        assert edit not in path.read_text()
    assert names(desk) == ["book-yours-2.md", "book-yours.md", "book.md"]


async def test_the_imported_manuscript_stays_where_it_is(writer, desk):
    (novel := desk / "novel.md").write_text("# Chapter 1: Rain\n\nIt rained.\n\n# Chapter 2: Sun\n\nIt stopped.\n")
    await writer.do("import", file=novel)
    novel.write_text(written := novel.read_text() + MINE)
    for _ in range(2):
        result = await writer.do("export", formats=["md", "txt"], output=desk)
        assert result.files["md"] == str(desk / "novel-export.md")
        assert [(file.was, file.now) for file in result.kept] == [(str(novel), str(novel))]
    assert novel.read_text() == written
    assert names(desk) == ["novel-export.md", "novel.md", "novel.txt"]


@pytest.mark.parametrize(
    ("answer", "mine", "export"), [("leave", "book.md", "book-export.md"), ("rename", "book-yours.md", "book.md")]
)
async def test_an_author_who_is_there_chooses(writer, desk, answer, mine, export):
    writer.book("The tide turned.")
    (desk / "book.md").write_text(MINE)
    writer.answers(plain=[answer])
    await writer.do("export", formats=["md"], output=desk / "book.md")
    assert (desk / mine).read_text() == MINE
    assert "The tide turned." in (desk / export).read_text()


async def test_an_author_may_call_it_off(writer, desk):
    writer.book("The tide turned.")
    (desk / "book.md").write_text(MINE)
    writer.answers(plain=["cancel"])
    with pytest.raises(BadInput, match="Nothing was exported"):
        await writer.do("export", formats=["txt", "md"], output=desk / "book.md")
    assert names(desk) == ["book.md"]


async def test_a_picture_beside_the_export_is_kept_too(writer, desk):
    project = writer.book("![A map](map.png)")
    Image.new("RGB", (40, 40), "red").save(project.folder / "map.png")
    await writer.do("export", formats=["md"], output=desk / "book.md")
    (desk / "book-images" / "figure-1.png").write_bytes(b"retouched")
    result = await writer.do("export", formats=["md"], output=desk / "book.md")
    assert [Path(file.now).read_bytes() for file in result.kept] == [b"retouched"]
    assert names(desk / "book-images") == ["figure-1-yours.png", "figure-1.png"]


async def test_a_link_stays_a_link_and_what_it_led_to_is_kept(writer, desk):
    writer.book("The tide turned.")
    (desk / "real.md").write_text(MINE)
    (link := desk / "book.md").symlink_to(desk / "real.md")
    await writer.do("export", formats=["md"], output=link)
    assert link.is_symlink() and "The tide turned." in link.read_text()
    assert (desk / "real-yours.md").read_text() == MINE


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among its files.")
async def test_a_pipe_is_not_replaced(writer, desk):
    writer.book("The tide turned.")
    os.mkfifo(pipe := desk / "book.md")
    with pytest.raises(BadInput, match="not an ordinary file"):
        await writer.do("export", formats=["md"], output=pipe)


async def test_a_file_saved_during_a_run_survives_its_export(writer, host, desk):
    path = desk / "book.md"
    host.once("draft", lambda _: path.write_text(MINE) and None)
    status = await writer.write(chapters=1, output=path)
    assert status.files == (str(path),)
    assert (desk / "book-yours.md").read_text() == MINE
    assert any("book-yours.md" in warning for warning in status.warnings)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"One.\n\n{CONFLICT}", 3),
        (CONFLICT.replace("\n", "\r\n"), 1),
        ("One.\n<<<<<<<\nA\n=======\nB\n>>>>>>>\n", 2),
        ("She stayed.\n>>>>>>> laptop\n", 2),
        (f"One.\n\n~~~\n\n{CONFLICT}\n~~~\n\nTwo.", 5),
        (f"```\nnever closed\n{CONFLICT}", 3),
        (f"```\ncode\n```\n\n{CONFLICT}", 5),
        ("<<<<<<< HEAD\n```\na\n=======\n```\nb\n>>>>>>> laptop\n```\n", 1),
        ("Morning\n=======\n\nIt rained.", 0),
        (f"```diff\n{CONFLICT}```\n", 0),
        (f"~~~\n{CONFLICT}~~~\n", 0),
        (f"````\n```\n{CONFLICT}```\n````", 0),
        ("    <<<<<<< HEAD\n", 0),
        ("<<<<<<< LATER >>>>>>>\n\n>>>>>>>\n", 0),
    ],
)
def test_a_conflict_is_told_from_a_sample_and_an_ornament(text, line):
    assert conflict_line(text) == line


@pytest.mark.parametrize("where", ["chapter", "matter"])
async def test_an_unfinished_merge_is_not_exported(writer, desk, where):
    project = writer.book("One.")
    path = project.manuscript.path(project.unit(1)) if where == "chapter" else project.folder / "matter" / "Preface.md"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"\nBefore.\n\n{CONFLICT}")
    with pytest.raises(BadInput, match=rf"{path.name}, line 4.*delete the"):
        await writer.do("export", formats=["all"], output=desk)
    with pytest.raises(BadInput, match="line 4"):
        await writer.do("promote", to=["medium"])
    assert names(desk) == []


async def formats_holding(writer, word):
    def contents(path):
        if path.endswith(".pdf"):
            return str(PdfReader(path).metadata).encode()
        if not zipfile.is_zipfile(path):
            return Path(path).read_bytes()
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))

    result = await writer.do("export", formats=["all"])
    return {name for name, path in result.files.items() if word.encode() in contents(path)}


async def test_only_a_description_that_was_given_as_one_is_published(writer):
    project = writer.book("The tide turned.", body=PREMISE)
    assert await formats_holding(writer, "OKAPI") == set()
    keywords_path(project).parent.mkdir()
    keywords_path(project).write_text(keywords_page(Keywords("tide", description=project.plan.goal)))
    assert await formats_holding(writer, "OKAPI") == set()
    (project.folder / "matter").mkdir()
    (project.folder / "matter" / "title.md").write_text("---\ndescription: A town and its HERON.\n---\n")
    assert await formats_holding(writer, "HERON") == {"pdf", "epub", "docx", "html"}


async def test_the_model_that_writes_a_description_never_reads_the_plan(writer, host):
    writer.book("The tide turned.", body=PREMISE)
    host.once("keywords", {"description": "A town and its HERON."})
    await writer.do("seo")
    assert "OKAPI" not in host.calls("keywords")[0].text
    assert "epub" in await formats_holding(writer, "HERON")

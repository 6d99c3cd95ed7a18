import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

from tests.publish.conftest import exported
from tests.publish.readback import read_back
from tests.support import typed
from writingagent.domain.book import Plan, Unit
from writingagent.domain.errors import BadInput
from writingagent.publish.pictures import load_picture


async def test_an_export_has_the_chapters_as_they_are_now_even_mid_book(writer):
    project = writer.book("Old words.")
    project.change_outline(lambda units: [*units, Unit("", "Unwritten")])
    project.manuscript.path(project.unit(1)).write_bytes("\ufeffNew words,\r\nsaved elsewhere.".encode())
    result = await writer.do("export", formats=["MD"])
    text = Path(result.files["md"]).read_text("utf-8")
    assert "New words, saved elsewhere." in text and "Unwritten" not in text
    assert any("1 chapter still to write" in notice for notice in result.notices)


def test_one_failure_does_not_stop_the_rest(writer):
    writer.book("A \U000f0041 mark.")
    done = writer.cli("export", "all", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, list(result["failures"]), len(result["files"])) == (1, ["pdf"], 5)
    assert all(Path(path).is_absolute() and Path(path).is_file() for path in result["files"].values())


async def test_the_folder_is_set_for_all_projects_or_for_one(writer, tmp_path):
    project = writer.book("Text.")
    writer.set(export_dir=str(tmp_path / "all"))
    assert (await exported(writer, "txt"))["txt"] == tmp_path / "all" / "the-harbour.txt"
    project.store_settings({"export_dir": str(tmp_path / "own")})
    assert (await exported(writer, "txt"))["txt"].parent == tmp_path / "own"
    assert set((await exported(writer, "md,txt", output=tmp_path / "b.md")).values()) == {
        tmp_path / "b.md",
        tmp_path / "b.txt",
    }
    assert list(await exported(writer, ".HTM", output=tmp_path / "c.HTML")) == ["html"]


async def test_an_export_never_replaces_the_brains_own_files(writer, tmp_path):
    project = writer.book("The only copy.")
    chapter = project.manuscript.path(project.unit(1))
    (tmp_path / "link").symlink_to(chapter.parent)
    around = project.folder / "exports" / ".." / "plan.md"
    for path in (chapter, tmp_path / "link" / chapter.name, around, writer.home.config / "settings.toml"):
        with pytest.raises(BadInput, match="own files"):
            await writer.do("export", formats=["md"], output=path)
    assert writer.text(1) == "The only copy."


@pytest.mark.parametrize("where", ["output", "export_dir", "suffix"])
async def test_a_place_that_cannot_be_written_is_refused_before_any_money_is_spent(writer, host, tmp_path, where):
    (blocked := tmp_path / "file").write_text("")
    writer.set(export_dir=str(blocked / "out"))
    output = {"output": blocked / "book.pdf", "suffix": tmp_path / "book.odt"}.get(where)
    with pytest.raises(BadInput, match=r"Nothing can be saved|does not end in a format"):
        await writer.write(output=output)
    assert host.asked == []


async def test_bad_requests_say_what_to_do(writer, tmp_path):
    writer.book("Text.")
    with pytest.raises(BadInput, match="Did you mean epub"):
        await writer.do("export", formats=["epup"])
    with pytest.raises(BadInput, match=r"End it in \.md"):
        await writer.do("export", formats=["md"], output=tmp_path / "a.pdf")
    writer.book()
    with pytest.raises(BadInput, match="No chapter is written"):
        await writer.do("export", formats=["md"])


async def test_a_manuscript_cannot_pull_in_a_file_from_outside(writer, tmp_path):
    Image.new("RGB", (40, 40), "red").save(secret := tmp_path / "secret.png")
    sources = [
        secret,
        "../" * 6 + "secret.png",
        "images/link.png",
        "plan.md",
        "http://127.0.0.1:9/a.png",
        "images/none.png",
    ]
    project = writer.book("\n\n".join(f"![A picture]({source})" for source in sources))
    (project.folder / "images").mkdir()
    (project.folder / "images" / "link.png").symlink_to(secret)
    result = await writer.do("export", formats=["html"])
    assert "<img" not in Path(result.files["html"]).read_text("utf-8")
    assert sum("is left out" in notice for notice in result.notices) == len(sources)


def test_a_drawing_is_painted_without_the_files_that_it_names(tmp_path):
    Image.new("RGB", (40, 40), "red").save(secret := tmp_path / "secret.png")
    (folder := tmp_path / "project").mkdir()
    (folder / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect width="40" height="40" fill="blue"/>'
        f'<image href="{secret}" width="40" height="40"/></svg>'
    )
    (folder / "a.png").write_bytes(load_picture(folder, "a.svg").data)
    with Image.open(folder / "a.png") as image:
        assert image.convert("RGB").getpixel((20, 20)) == (0, 0, 255)


async def test_citations_are_resolved_and_a_dangling_one_is_reported(writer, tmp_path):
    project = writer.book("Tides rose.", fiction=False)
    (notes := tmp_path / "survey.md").write_text("# The Survey\n\nTides rose through the century.")
    await writer.do("sources add", places=[str(notes)])
    (name,) = [path.stem for path in (project.folder / "sources").glob("*.md")]
    typed(project, project.unit(1), f"Tides rose [@{name}]. Boats sank [@nowhere].")
    result = await writer.do("export", formats=["txt"])
    text = read_back(Path(result.files["txt"]))
    assert "Tides rose [1]." in text and "survey" in text.rpartition("Bibliography")[2].lower()
    assert any("[@nowhere]" in notice for notice in result.notices)
    writer.set(citation_style="none")
    assert "Tides rose. Boats sank." in read_back((await exported(writer, "txt"))["txt"])


async def test_a_demo_is_labelled_as_scripted(writer):
    project = writer.home.create(Plan("Demo", language="en"), {}, demo=True)
    project.change_outline(lambda _: [Unit("", "One")])
    typed(project, project.unit(1), "Text.")
    writer.session.switch_to(project)
    assert all("Scripted demo" in read_back(path) for path in (await exported(writer, "all")).values())


async def test_an_unknown_language_name_falls_back_on_the_text(writer):
    project = writer.book("Это длинный русский текст о гавани и о лодках. " * 5)
    project.save_plan(replace(project.plan, language='x" onload="y'))
    assert '<html lang="ru"' in (await exported(writer, "html"))["html"].read_text("utf-8")


async def test_a_submission_with_no_way_to_reach_its_author_says_so(writer):
    async def warns():
        exported = await writer.do("export", formats=["docx"], layout="manuscript")
        return any("no way to reach you" in notice for notice in exported.notices)

    writer.book("The tide turned.")
    assert await warns()
    await writer.do("profile", fact="email", value="me@example.org")
    assert not await warns()

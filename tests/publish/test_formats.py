import re
from zipfile import ZipFile

import docx
import pytest
from lxml import etree, html
from msgspec.structs import replace
from PIL import Image

from tests.publish.conftest import EVERYTHING, exported
from tests.publish.readback import epubcheck, letters, read_back, survives
from tests.support import typed
from writingagent.brain.profile import update_profile
from writingagent.text.blocks import Figure, prose
from writingagent.text.markdown import parse

LANGUAGES = {
    "en": ('"It\'s late," said Łucja, and *nobody* in the harbour answered her.', "“It’s late,”"),
    "fr": ('"Où est l\'œuvre ?" demanda-t-il, et *personne* ne répondit.', "«\xa0Où est l’œuvre\xa0?\xa0»"),
    "ru": ('"Это "Надежда" идёт", — сказал он, и *никто* не ответил.', "«Это „Надежда“ идёт»"),
    "zh": ('他说："船到了吗？"码头上没有人回答，只有潮水的声音。', "他说：“船到了吗？”"),
}


@pytest.mark.parametrize("language", LANGUAGES)
async def test_text_reads_back_from_every_format_with_the_languages_quotation_marks(writer, language):
    sentence, quoted = LANGUAGES[language]
    text = "\n\n".join(" ".join([sentence] * n) for n in range(1, 13))
    writer.book(text, text, language=language)
    for name, path in (await exported(writer, "all")).items():
        found = read_back(path)
        assert survives(f"{text}\n\n{text}", letters(found)), name
        as_typed = language == "en" and name in ("md", "txt")
        assert " ".join((sentence[:12] if as_typed else quoted).split()) in " ".join(found.split()), name


async def test_every_construct_keeps_its_words_and_code_is_untouched(writer, everything):
    for name, path in (await exported(writer, "all")).items():
        found = read_back(path)
        wanted = prose(parse(EVERYTHING).blocks)
        assert [word for word in re.findall(r"\w+", wanted) if letters(word) not in letters(found)] == [], name
        assert 'return arr[0] + m[1][2]  # "raw" -- it\'s <kept> & [^1]' in found, name
        assert 'wick_length = "4"' in found and "snake_case" in found and "a < b" in found, name
        assert "private reminder" not in found, name
        assert name == "docx" or "Its second volume was lost." in found, name


async def test_markdown_export_parses_to_the_same_blocks(writer, everything):
    text = (path := (await exported(writer, "md"))["md"]).read_text("utf-8")
    before, after = parse(EVERYTHING), parse(text.partition("## Day 1\n")[2].partition("## Day 2")[0])
    assert [type(block) for block in after.blocks] == [type(block) for block in before.blocks]
    assert (prose(after.blocks), after.notes) == (prose(before.blocks), before.notes)
    assert (path.parent / next(b for b in after.blocks if isinstance(b, Figure)).source).is_file()


async def test_epubcheck_passes_a_book_with_every_construct_and_every_page(writer, host, everything):
    everything.change_outline(lambda units: [replace(unit, part="Part One: <Sea> & Sky") for unit in units])
    update_profile(writer.home, {"bio": "She lives by *the* sea.", "publisher": "Quill & Reed"})
    await writer.do("produce", add=["figures", "glossary", "index", "appendix"])
    pages = {
        "title": "---\nisbn: 978-0-306-40615-7\nsubtitle: A study\n---\n", "dedication": "For the pilots",
        "epigraph": "All rivers run into the sea.", "index": "# Index\n\n- Łucja\n- ferry; boat",
        "glossary": "# Glossary\n\n**Mole**: a pier.[^1]\n\n[^1]: Of stone.", "also-by": "# Also by\n\n- *Low Water*",
    }  # fmt: skip
    for page, text in pages.items():
        await writer.do("matter", page=page, text=text)
    path = (await exported(writer, "epub"))["epub"]
    assert epubcheck(path) == ""
    with ZipFile(path) as archive:
        package, chapter = (archive.read(f"EPUB/{name}").decode() for name in ("content.opf", "u001.xhtml"))
        assert Image.open(archive.open("EPUB/images/cover.jpg")).size == (1600, 2560)
    for wanted in (
        "urn:isbn:9780306406157",
        "Mara Quill",
        ">en<",
        "schema:accessMode",
        "alternativeText",
        "cover-image",
    ):
        assert wanted in package
    assert re.findall(r'href="#(\S+)" role="doc-noteref"', chapter) == re.findall(r'<aside id="(\S+)"', chapter) != []


async def test_html_is_one_file_whose_only_tags_are_ours(writer, everything):
    everything.save_plan(replace(everything.plan, title='"><script>x</script>'))
    typed(everything, everything.unit(2), '[a](javascript:alert(1)) <img src=x onerror="y"> [b](file:///etc/passwd)')
    page = html.parse(str((await exported(writer, "html"))["html"]))
    assert not page.xpath("//script | //@onerror")
    assert [source[:22] for source in page.xpath("//img/@src")] == ["data:image/png;base64,"]
    assert all(link.startswith(("#", "https://")) for link in page.xpath("//@href"))
    assert {link[1:] for link in page.xpath("//@href") if link[0] == "#"} <= set(page.xpath("//@id"))
    assert page.xpath("//meta[@name='description']/@content") == []
    assert "<script>x</script>" in page.xpath("//meta[@property='og:title']/@content")[0]
    for tag in ("em", "strong", "del", "hr", "blockquote/blockquote", "ul//ul", "ol[@start=3]", "table", "figcaption"):
        assert page.xpath(f"//{tag}"), tag


async def test_docx_has_named_styles_and_real_footnotes(writer, everything):
    path = (await exported(writer, "docx"))["docx"]
    document = docx.Document(path)
    used = {paragraph.style.name for paragraph in document.paragraphs}
    assert used >= {
        "Title",
        "Heading 1",
        "Heading 2",
        "Body Text",
        "Quote",
        "Verse",
        "Scene Break",
        "Source Code",
        "Caption",
    }
    assert document.tables[0].cell(2, 1).text == "11.75" and len(document.inline_shapes) == 1
    with ZipFile(path) as archive:
        parts = {name: etree.fromstring(archive.read(name)) for name in archive.namelist() if "/media/" not in name}
    notes = {note.values()[-1]: "".join(note.itertext()) for note in parts["word/footnotes.xml"]}
    marks = document.element.xpath("//w:footnoteReference/@w:id")
    assert [notes[mark].split()[-1] for mark in marks] == ["revised.", "lost.", "Mostly."]


async def test_manuscript_format_is_double_spaced_with_contact_and_running_head(writer, everything):
    update_profile(writer.home, {"email": "mara@example.org"})
    paths = await exported(writer, "docx", "pdf", layout="manuscript")
    document = docx.Document(paths["docx"])
    look = document.styles["Body Text"].paragraph_format
    assert (look.line_spacing, look.first_line_indent.inches, document.sections[0].left_margin.inches) == (2, 0.5, 1)
    assert re.fullmatch(r"Mara Quill\tabout 200 words\nmara@example.org", document.paragraphs[0].text)
    assert document.sections[0].header.paragraphs[0].text.startswith("Quill / THE HARBOUR / ")
    assert "Contents" not in read_back(paths["docx"]) + read_back(paths["pdf"])


async def test_smart_quotes_can_be_turned_off(writer):
    writer.book('"Plain," she said.')
    writer.set(smart_quotes=False)
    assert '"Plain,"' in read_back((await exported(writer, "html"))["html"])


async def test_titles_that_bring_their_own_number_get_no_other(writer):
    project = writer.book("One.", "Two.", "Three.")
    project.change_outline(
        lambda units: [replace(u, title=t) for u, t in zip(units, ["Prologue", "Fog", "Rain"], strict=True)]
    )
    assert re.findall(r"Chapter \d\n\w+", read_back((await exported(writer, "txt"))["txt"])) == [
        "Chapter 1\nFog",
        "Chapter 2\nRain",
    ]
    project.change_outline(lambda units: [replace(unit, title="I" * unit.number) for unit in units])
    assert "Chapter" not in read_back((await exported(writer, "txt"))["txt"])

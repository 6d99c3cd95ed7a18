import docx
import pytest
from ebooklib import epub
from reportlab.pdfgen.canvas import Canvas

from writingagent.domain.errors import BadInput
from writingagent.research.sources import Library, Source


async def test_every_format_is_read_and_a_broken_file_is_named(writer, notes):
    (notes / "page.html").write_text("<title>Page</title><p>Alpha is on the page.</p>")
    word = docx.Document()
    word.add_paragraph("Bravo is in the document.")
    word.save(notes / "word.docx")
    canvas = Canvas(str(notes / "print.pdf"))
    canvas.drawString(72, 700, "Charlie is in print.")
    canvas.save()
    book, chapter = epub.EpubBook(), epub.EpubHtml(file_name="c.xhtml", content="<p>Delta is in the book.</p>")
    book.set_title("Book")
    book.add_item(chapter)
    book.add_item(epub.EpubNcx())
    book.spine = [chapter]
    epub.write_epub(notes / "book.epub", book)
    (notes / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (notes / "photo.raw").write_bytes(b"\0")
    writer.book("Text.")
    added = await writer.do("sources add", places=[str(notes)])
    assert len(added.added) == 6
    assert [name in "".join(added.skipped) for name in ("broken.pdf", "photo.raw")] == [True, True]
    for word in ("Alpha", "Bravo", "Charlie", "Delta", "ferry"):
        assert word in (await writer.do("research", query=word)).passages[0].text


async def test_an_id_lasts_through_rereading_and_removal(writer, notes):
    project = writer.book("It shoaled [@silt-survey].")
    await writer.do("sources add", places=[str(notes)])
    page = project.folder / "sources" / "silt-survey.md"
    page.write_text(page.read_text("utf-8").replace("title:", "author: Mara Quill\ntitle:"), "utf-8")
    (notes / "survey.md").write_text("# Another title\n\nNew words.")
    await writer.do("sources add", places=[str(notes / "survey.md")])
    shown = (await writer.do("sources show", source="[@silt-survey]")).source
    assert (shown.author, "New words." in shown.text) == ("Mara Quill", True)

    assert "kept" in (await writer.do("sources remove", source="silt-survey")).message
    writer.answers(plain=["yes"])
    await writer.do("sources remove", source="silt-survey")
    assert [source.id for source in (await writer.do("sources")).sources] == ["ferry"]
    assert Library(project).add(Source("Silt survey", file="other", text="Other."))[0].id == "silt-survey-2"
    assert list((await writer.do("sources add", places=[str(notes / "survey.md")])).added) == ["silt-survey"]


async def test_an_address_is_fetched_as_the_authors_own(writer, site):
    project = writer.book("Text.")
    Library(project).add(Source("Web", url="https://example.org", origin="web", text="Silt silt silt."))
    await writer.do("sources add", places=[site.page("/a", "Mine", "Some silt settles here.")["url"]])
    assert [found.source for found in (await writer.do("research", query="silt")).passages] == ["mine", "web"]
    with pytest.raises(BadInput, match="404"):
        await writer.do("sources add", places=[f"{site.url}/missing"])


async def test_a_wrong_path_is_refused_before_anything_is_made(writer, host, tmp_path):
    with pytest.raises(BadInput, match="no file or folder"):
        await writer.write(source=[str(tmp_path / "nowhere")])
    assert not host.asked
    assert not writer.home.project_ids()


def test_text_with_no_full_stops_is_still_cut_into_passages():
    for text in ("word " * 5000, "字" * 9000):
        passages = Source(text=text).passages()
        assert max(map(len, passages)) <= 2100
        assert "".join(passages).replace(" ", "") == text.replace(" ", "")


def test_snippets_of_one_page_add_up_until_the_page_is_read(writer):
    library, page = Library(writer.book("Text.")), {"url": "https://example.org/a", "origin": "web"}
    for text in ("One.", "Two.", "One."):
        (stored,) = library.add(Source("Page", read="snippet", text=text, **page))
    assert stored.text == "One.\n\nTwo."
    for text in ("All of it.", "Changed since."):
        (stored,) = library.add(Source("Page", text=text, **page))
    assert (stored.id, stored.read, stored.text) == ("page", "full", "All of it.")

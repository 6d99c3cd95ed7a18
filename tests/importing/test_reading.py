import random
import textwrap
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from bench.standin.answers import filler
from writingagent.documents import read_document
from writingagent.documents.plain import plain_blocks
from writingagent.domain.errors import BadInput
from writingagent.text.decoding import MOST_BYTES, decode

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
PAGE = "---\ntype: character\n---\n\n- {}\n"


@pytest.mark.parametrize(
    ("line", "encodings"),
    [
        ("She says “déjà vu” in the café, and her fiancé doesn’t care.", "cp1252 utf-8-sig utf-16 utf-16-le utf-16-be"),
        ("Zoë has a scar.", "latin-1"),
        ("El señor Muñoz llegó al puerto.", "cp1252"),
        ("Маша живёт в старом доме у реки.", "cp1251 koi8-r utf-16-le"),
        ("她住在河边的老房子里，眼睛是灰色的。", "gbk utf-16-be"),
        ("她住在河邊的老房子裡，眼睛是灰色的。", "big5"),
        ("彼女は古い鍵を持って灯台へ向かった。", "shift_jis"),
    ],
)
def test_a_short_page_reads_the_same_however_it_was_saved(line, encodings):
    for encoding in encodings.split():
        assert decode(PAGE.format(line).replace("\n", "\r\n").encode(encoding)) == PAGE.format(line), encoding


@given(
    st.lists(
        st.sampled_from([*"*#>-+=|`~[]()<>!&\\:^@ ", "1.", "word", "amp;", "snake_case", "http://a.b", "b"]),
        max_size=12,
    )
)
def test_plain_text_stays_text(pieces):
    line = " ".join([*"".join(pieces).split(), "end"])
    (block,) = plain_blocks(line)
    tokens = MARKDOWN.parse(block.markdown)
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", line)]


def test_wrapped_prose_is_unwrapped_and_verse_keeps_its_lines():
    prose, verse = filler(300, 1), ["The tide goes out,", "the gulls come in,", "And that is all."]
    text = "\n\n".join(
        [*(textwrap.fill(p, 68) for p in prose), textwrap.indent("\n".join(verse), "    "), "_So_ be it."]
    )
    assert [block.text for block in plain_blocks(text)] == [*prose, "  \n".join(verse), "_So_ be it."]


def test_indents_part_paragraphs_that_have_no_blank_line():
    prose = filler(300, 2)
    text = "\n".join(textwrap.fill(p, 68, initial_indent="    ") for p in prose)
    assert [block.text for block in plain_blocks(text)] == prose


def test_wrapped_chinese_is_joined_without_spaces():
    paragraph = "港口的燈還亮著，她沿著碼頭走了很久" * 12 + "。"
    assert [b.text for b in plain_blocks("\n".join(textwrap.wrap(paragraph, 35)))] == [paragraph]


def test_html_keeps_emphasis_and_notes_and_no_markup_leaks(tmp_path):
    (path := tmp_path / "page.html").write_text(
        "<style>.i {font-style: italic}</style><script>x()</script><p># A <span class=i>ship, </span>2*3 &lt;b&gt;"
        '<a id="r" href="#n">[1]</a></p><hr><p><a id="n" href="#r">[1]</a> A note.</p>',
        encoding="utf-8",
    )
    assert read_document(path).markdown == "\\# A *ship,* 2\\*3 \\<b>[^1]\n\n[^1]: A note.\n\n* * *"


def test_tracked_changes_are_accepted_and_the_author_is_told(tmp_path):
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = docx.Document()
    paragraph = document.add_paragraph("The boat was ")
    for change, tag, word in (("del", "delText", "red"), ("ins", "t", "blue")):
        run = f"<w:r><w:{tag}>{word}</w:{tag}></w:r>"
        paragraph._p.append(parse_xml(f'<w:{change} {nsdecls("w")} w:id="1" w:author="editor">{run}</w:{change}>'))
    document.save(path := tmp_path / "edited.docx")
    read = read_document(path)
    assert read.markdown == "The boat was blue"
    assert "2 tracked changes taken as accepted" in read.notices[0]


def test_a_picture_outside_the_manuscripts_folder_is_not_taken(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "private.png").write_bytes(b"private")
    (tmp_path / "book" / "My map.png").write_bytes(b"map")
    (path := tmp_path / "book" / "a.md").write_text("![](../private.png) ![map](My%20map.png)", encoding="utf-8")
    read = read_document(path)
    assert read.images == {"images/my-map.png": b"map"}
    assert "../private.png" in read.notices[0] and "![map](images/my-map.png)" in read.markdown


@pytest.mark.parametrize("suffix", [".docx", ".epub", ".pdf", ".txt", ".odt"])
def test_a_damaged_file_is_refused_by_name(tmp_path, suffix):
    (path := tmp_path / f"book{suffix}").write_bytes(b"PK\x03\x04" + random.Random(1).randbytes(4000))
    with pytest.raises(BadInput, match=f"book{suffix}"):
        read_document(path)


def test_oversized_files_and_zip_bombs_are_refused_unread(tmp_path):
    with (large := tmp_path / "large.txt").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with zipfile.ZipFile(bomb := tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 20_000_000)
    for path in (large, bomb):
        with pytest.raises(BadInput, match="limit"):
            read_document(path)


def test_utf8_with_a_damaged_byte_is_refused_by_line_and_not_garbled():
    with pytest.raises(BadInput, match="line 2"):
        decode("Маша живёт у реки.\nДом ".encode() + b"\xff" + " стар.".encode())


def test_a_page_break_sets_a_title_apart_but_never_parts_a_paragraph(tmp_path):
    import docx
    from docx.enum.text import WD_BREAK

    document = docx.Document()
    paragraph = document.add_paragraph("It rained")
    paragraph.add_run().add_break(WD_BREAK.PAGE)
    paragraph.add_run("all day.")
    document.add_page_break()
    document.add_paragraph("Sun")
    document.save(path := tmp_path / "pages.docx")
    assert [(b.text, b.gap > 1) for b in read_document(path).blocks][1:] == [("Sun", True)]
    assert read_document(path).markdown == "It rained all day.\n\nSun"


def test_a_heading_that_is_only_an_automatic_number_is_kept(tmp_path):
    import docx

    document = docx.Document()
    for text in ("It rained.", "It shone."):
        numbering = document.add_heading("", 1)._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = 0, 5
        document.add_paragraph(text)
    document.save(path := tmp_path / "numbered.docx")
    assert read_document(path).markdown == "# 1\n\nIt rained.\n\n# 2\n\nIt shone."


def test_a_chapter_that_links_back_to_the_contents_is_no_footnote(tmp_path):
    (path := tmp_path / "book.html").write_text(
        '<p>See <a id="t" href="#c">1</a></p><div id="c"><h2><a href="#t">Rain</a></h2><p>It rained.</p></div>',
        encoding="utf-8",
    )
    assert read_document(path).markdown == "See 1\n\n## Rain\n\nIt rained."


def test_an_epub_with_no_headings_takes_them_from_its_contents(tmp_path):
    from ebooklib import epub

    book = epub.EpubBook()
    book.set_title("The Harbour")
    pages = [
        epub.EpubHtml(name, f"{name}.xhtml", title=name, content=f"<p>{name}</p><p>So it was.</p>")
        for name in ("Rain", "Sun")
    ]
    for item in (*pages, epub.EpubNcx()):
        book.add_item(item)
    book.toc = book.spine = pages
    epub.write_epub(path := tmp_path / "plain.epub", book)
    assert read_document(path).markdown == "# Rain\n\nSo it was.\n\n# Sun\n\nSo it was."


def test_a_pdf_gives_its_text_and_says_what_it_cannot(tmp_path):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path := tmp_path / "page.pdf"))
    canvas.drawString(72, 720, "The tide *never* came in.")
    canvas.save()
    read = read_document(path)
    assert read.markdown == "The tide \\*never\\* came in." and "only its text" in read.notices[0]

import re
import shutil
from collections import defaultdict
from itertools import pairwise

import pytest
from pypdf import PdfReader

from bench.standin.answers import filler
from tests.publish.conftest import exported
from tests.publish.readback import letters, read_back, survives
from tests.support import typed
from writingagent.domain.errors import BadInput
from writingagent.publish import fonts
from writingagent.publish.assembly import assemble
from writingagent.publish.pdf.boxes import Line, Plate
from writingagent.publish.pdf.design import design_for
from writingagent.publish.pdf.faces import Typecase
from writingagent.publish.pdf.sheets import lay_out

PROSE = "\n\n".join(f"P{n}x {block} Z{n}x." for n, block in enumerate(filler(4000, "pdf")))


async def pdf(writer, **options):
    return PdfReader((await exported(writer, "pdf", **options))["pdf"])


def laid_out(writer):
    book = assemble(writer.home, writer.project, writer.session.settings)
    design = design_for(book, "auto")
    return design, [s for s in lay_out(book, design, Typecase("en", "")) if s.section and s.section.place == "body"]


def lines_of(sheet):
    return [mark for _, box in sheet.boxes for mark in box.marks if isinstance(mark, Line) and mark.pieces]


def text_of(line):
    return "".join(piece.text for piece in line.pieces)


async def test_contents_bookmarks_and_page_numbers_agree(writer):
    writer.book(PROSE, PROSE)
    reader = await pdf(writer)
    starts = {entry.title: reader.get_destination_page_number(entry) for entry in reader.outline}
    contents, second = reader.pages[starts["Contents"]], starts["2. Day 2"]
    assert reader.page_labels[starts["1. Day 1"]] == "1" and starts["1. Day 1"] % 2 == 0
    assert re.search(rf"Day 2\s*{reader.page_labels[second]}\b", contents.extract_text())
    assert reader.pages[second].indirect_reference in [link.get_object()["/Dest"][0] for link in contents["/Annots"]]
    heads = [page.extract_text().split("\n")[-1] for page in reader.pages[starts["1. Day 1"] + 1 :][:2]]
    assert [re.sub(r"\s", "", head) for head in heads] == ["THEHARBOUR2", "DAY13"]
    used = [font.get_object() for font in contents["/Resources"]["/Font"].values()]
    assert used and all("/FontFile2" in font["/FontDescriptor"] for font in used)


async def test_trim_sizes_and_mirrored_margins(writer):
    writer.book(PROSE)
    writer.set(trim_size="5x8")
    assert (await pdf(writer)).pages[0].mediabox[2:] == [360, 576]
    reader, lefts = await pdf(writer, trim="6x9"), defaultdict(list)
    assert reader.pages[0].mediabox[2:] == [432, 648]
    for number in (5, 6):
        reader.pages[number].extract_text(
            visitor_operand_before=lambda name, given, *_, n=number: lefts[n].extend(given[4:5] * (name == b"Tm"))
        )
    assert min(filter(None, lefts[6])) > min(filter(None, lefts[5])) + 10


def test_lines_are_justified_and_hyphenated_with_no_widows_or_orphans(writer):
    writer.book(PROSE.replace("the", "extraordinarily uncharacteristic", 200))
    design, sheets = laid_out(writer)
    lines = [line for sheet in sheets for line in lines_of(sheet)][2:]
    full = [line.pieces[-1] for line in lines if not re.search(r"Z\d+x", text_of(line))]
    assert all(-4 < piece.x + piece.width - design.measure < 0.1 for piece in full)
    assert any(piece.text.endswith("-") for piece in full)
    for sheet in sheets[1:]:
        first, last = text_of(lines_of(sheet)[0]), text_of(lines_of(sheet)[-1])
        assert not re.search(r"Z\d+x", first) or first.startswith("P")
        assert not re.match(r"P\d+x", last) or re.search(r"Z\d+x", last)


def test_each_footnote_starts_on_the_page_of_its_mark_and_a_long_one_runs_on(writer):
    blocks = filler(3000, "notes")
    notes = [f"[^{n}]: N{n}x {' '.join(filler(900 if n == 9 else 20, n))} E{n}x" for n in range(len(blocks))]
    writer.book("\n\n".join([*(f"{block} M{n}x[^{n}]" for n, block in enumerate(blocks)), *notes]))
    design, sheets = laid_out(writer)
    texts = [" ".join(map(text_of, lines_of(sheet))) for sheet in sheets]
    page = {word: number for number, text in enumerate(texts) for word in re.findall(r"[MNE]\d+x", text)}
    assert all(page[f"M{n}x"] == page[f"N{n}x"] for n in range(len(blocks)))
    assert page["E9x"] > page["N9x"]
    for sheet in sheets:
        edges = [edge for y, box in sheet.boxes for edge in (y, y + box.height)] + [design.depth]
        assert all(upper <= lower + 0.02 for upper, lower in pairwise(edges))


def test_a_long_table_repeats_its_head_and_its_cells_stay_apart(writer):
    rows = [f"| row{n} | {' '.join(filler(25, n))} | {'x' * 70} |" for n in range(30)]
    writer.book("\n".join(["| Name | Remark | Code |", "|---|---|---|", *rows]))
    design, sheets = laid_out(writer)
    assert len(sheets) > 2 and all("Remark" in map(text_of, lines_of(sheet)) for sheet in sheets)
    for _, box in (placed for sheet in sheets for placed in sheet.boxes):
        edges = [x for m in box.marks if isinstance(m, Line) for p in m.pieces for x in (p.x, p.x + p.width)]
        assert edges == sorted(edges) and max(edges, default=0) <= design.measure


def test_text_fills_the_page_before_a_figure_that_does_not_fit(writer, everything):
    before, after = ("\n\n".join(filler(words, "figure")) for words in (170, 400))
    typed(everything, everything.unit(1), f'{before}\n\n![Chart](images/chart.png "A chart")\n\n{after}')
    design, (first, second, *_) = laid_out(writer)
    assert first.boxes[-1][0] > design.depth - 3 * design.body.leading
    assert isinstance(second.boxes[0][1].marks[0], Plate)


async def test_awkward_text_still_sets_whole(writer):
    text = f"{'x' * 900}\n\n{'> ' * 30}deep\n\n{'y' * 60}-{'z' * 60} soft\xadhyphen e\u0301"
    text += "\n\n-\n- item\n\n```\n\n```\n\n|a|\n|-|"
    writer.book(text, "")
    assert survives(text, letters(read_back((await exported(writer, "pdf"))["pdf"])))


@pytest.mark.parametrize(
    ("text", "named"), [("A \U000f0041 mark.", "U\\+F0041"), ("He said سلام.", "cannot shape.*SEEN")]
)
async def test_a_letter_that_cannot_be_printed_is_an_error_that_names_it(writer, text, named):
    project = writer.book(text)
    with pytest.raises(BadInput, match=named):
        await writer.do("export", formats=["pdf"])
    assert not (project.folder / "exports").exists()


async def test_the_font_in_the_settings_supplies_what_the_shipped_ones_lack(writer, tmp_path, monkeypatch):
    writer.book("码头", language="zh")
    own = shutil.copy(next(path for path in fonts.fallbacks("zh") if "microhei" in path.name), tmp_path / "mine.ttc")
    monkeypatch.setattr(fonts, "_CHINESE", ())
    monkeypatch.setattr(fonts, "_JAPANESE", ())
    monkeypatch.setattr(fonts, "_OTHERS", ())
    with pytest.raises(BadInput, match="pdf_font"):
        await pdf(writer)
    writer.set(pdf_font=str(own))
    assert "码头" in "".join(page.extract_text() for page in (await pdf(writer)).pages)
    (tmp_path / "bad.ttf").write_text("not a font")
    writer.set(pdf_font=str(tmp_path / "bad.ttf"))
    with pytest.raises(BadInput, match="cannot be embedded"):
        await pdf(writer)


async def test_an_article_runs_its_sections_on(writer):
    writer.book("One.[^1]\n\n[^1]: First.", "Two.[^1]\n\n[^1]: Second.", mode="article", fiction=False)
    (page,) = (await pdf(writer)).pages
    assert re.search(r"(?s)The Harbour.*Day 1.*Day 2.*1\.\s*First.*2\.\s*Second", page.extract_text())


def test_emphasis_is_imitated_where_a_font_has_one_style(writer):
    writer.book("他说*很远*，也**很冷**。 *far*")
    pieces = [piece for line in lines_of(laid_out(writer)[1][0]) for piece in line.pieces]
    assert [(piece.text, piece.imitated) for piece in pieces if piece.imitated] == [("很远", 1), ("很冷", 2)]

"""Sections as Word paragraphs."""

from itertools import count

from ....text.blocks import (
    BOLD,
    CODE,
    ITALIC,
    RAISED,
    STRUCK,
    Block,
    Blocks,
    Code,
    Entry,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Run,
    Runs,
    SceneBreak,
    Table,
    is_running_text,
    opening_runs,
    plain,
)
from ...apparatus import as_paragraph
from ...book import Book, Division
from ...submission import contact_lines, length_line
from ..markup import direction, escape, quoted
from .styles import DEEPEST_LIST, LIST_INDENT

_FLAGS = ((BOLD, "<w:b/>"), (ITALIC, "<w:i/>"), (STRUCK, "<w:strike/>"), (RAISED, '<w:vertAlign w:val="superscript"/>'))
_ROLES = {"byline": "Author", "hanging": "Bibliography"}
_TEXT = '<w:t xml:space="preserve">'
_NOTE_MARK = '<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>{}</w:r>'
_EMU = 12700


def text_run(text: str, style: str = "", flags: int = 0) -> str:
    looks = (f'<w:rStyle w:val="{style}"/>' if style else "") + "".join(xml for flag, xml in _FLAGS if flags & flag)
    text = escape(text).replace("\n", f"</w:t><w:br/>{_TEXT}").replace("\t", f"</w:t><w:tab/>{_TEXT}")
    return f"<w:r>{f'<w:rPr>{looks}</w:rPr>' if looks else ''}{_TEXT}{text}</w:t></w:r>"


class Body:
    """Gathers the footnotes, lists and links of what it has written. `measure` and `depth` are the page's room."""

    def __init__(self, book: Book, measure: float, depth: float) -> None:
        self.book, self.measure, self._depth = book, measure, depth
        self.footnotes: list[str] = []
        self.lists: list[tuple[int, int | None]] = []
        self.links: dict[str, str] = {}
        self._notes: tuple[Blocks, ...] = ()
        self._ids = count(1)
        self._bidi = "<w:bidi/>" if direction(book.language) == "rtl" else ""

    def section(self, section: Division) -> str:
        self._notes, layout = section.notes, self.book.layout
        text = self._blocks(section.blocks)
        if section.kind == "title" and layout == "manuscript":
            first, *rest = contact_lines(self.book) or [""]
            return self._paragraph("Contact", text_run("\n".join([f"{first}\t{length_line(self.book)}", *rest]))) + text
        if not section.title:
            style, end, rest = text.partition("/>")
            turn = f'<w:pageBreakBefore/>{self._bidi}<w:spacing w:before="3000"/>'
            runs_on = section.kind == "title" or layout == "article" or not rest.startswith(f"{self._bidi}</w:pPr>")
            return text if runs_on else style + end + turn + rest.removeprefix(self._bidi)
        style = {"chapter": "Heading1", "part": "PartTitle"}.get(section.kind, "MatterHeading")
        title = self._bookmarked(section.anchor, text_run(section.title))
        if not section.label:
            return self._paragraph(style, title) + text
        under_number = '<w:pageBreakBefore w:val="0"/>', '<w:spacing w:before="0"/>'
        return (
            self._paragraph("ChapterNumber", text_run(section.label))
            + self._paragraph(style, title, *under_number)
            + text
        )

    def ending(self) -> str:
        if self.book.layout != "manuscript":
            return ""
        return self._paragraph("EndMark", text_run("END" if self.book.language.startswith("en") else "# # #"))

    def _paragraph(self, style: str, runs: str, before: str = "", after: str = "") -> str:
        """Word wants properties in a fixed order: `before` and `after` are those on each side of the direction."""
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{before}{self._bidi}{after}</w:pPr>{runs}</w:p>'

    def _blocks(self, blocks: Blocks, style: str = "", depth: int = 0) -> str:
        """`style` is that of the quotation, list or note around them, and `depth` how far in that is."""
        pieces, follows = [], False
        for block in blocks:
            pieces.append(self._block(block, style or ("BodyText" if follows else "FirstParagraph"), depth))
            follows = is_running_text(block)
        return "".join(pieces)

    def _block(self, block: Block, style: str, depth: int) -> str:
        inset = f'<w:ind w:left="{LIST_INDENT * depth}"/>' if depth > (style == "Quote") else ""
        match block:
            case Paragraph(runs, role, anchor):
                own = _ROLES.get(role, role.title()) or ("Verse" if block.verse and not depth else style)
                return self._paragraph(own, self._bookmarked(anchor, self._runs(runs)), after=inset)
            case Heading(runs, level, anchor):
                return self._paragraph(f"Heading{level + 1}", self._bookmarked(anchor, self._runs(runs)))
            case SceneBreak():
                return self._paragraph("SceneBreak", text_run("#" if self.book.layout == "manuscript" else "* * *"))
            case Quote(blocks):
                return self._blocks(blocks, "Quote", depth + 1)
            case Listing():
                return self._list(block, min(depth, DEEPEST_LIST))
            case Code(text):
                return self._paragraph("SourceCode", text_run(text), after=inset)
            case Table():
                return self._table(block)
            case Figure():
                return self._figure(block)
            case Entry():
                own = "Bibliography" if block.term else f"Toc{block.level + 1}"
                return self._paragraph(own, self._runs(as_paragraph(block).runs))

    def _list(self, listing: Listing, depth: int) -> str:
        self.lists.append((depth, listing.start))
        numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{len(self.lists)}"/></w:numPr>'
        pieces = []
        for item in listing.items:
            first, rest = opening_runs(item)
            pieces += [
                self._paragraph("ListParagraph", self._runs(first), numbered),
                self._blocks(rest, "ListParagraph", depth + 1),
            ]
        return "".join(pieces)

    def _table(self, table: Table) -> str:
        weights = [min(40, max(len(plain(cell)) for cell in column)) + 6 for column in zip(*table.rows, strict=True)]
        widths = [round(self.measure * 20 * weight / sum(weights)) for weight in weights]

        def cell(runs: Runs, align: str, width: int) -> str:
            text = self._paragraph("TableText", self._runs(runs), after=f'<w:jc w:val="{align}"/>')
            return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{text}</w:tc>'

        head, *others = ("".join(map(cell, row, table.aligns, widths)) for row in table.rows)
        rows = [f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{head}</w:tr>", *(f"<w:tr>{row}</w:tr>" for row in others)]
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        # The empty paragraph keeps the table from running into the next one, or into the text.
        return (
            '<w:tbl><w:tblPr><w:tblStyle w:val="BookTable"/><w:tblW w:w="5000" w:type="pct"/><w:tblLook w:val="0020" '
            f'w:firstRow="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{"".join(rows)}</w:tbl><w:p/>'
        )

    def _figure(self, figure: Figure) -> str:
        width, height = self.book.pictures[figure.source].fitted(self.measure, self._depth * 0.75)
        size = f'cx="{round(width * _EMU)}" cy="{round(height * _EMU)}"'
        name = f'id="{next(self._ids)}" name="{figure.source}"'
        drawing = (
            f"<w:r><w:drawing><wp:inline><wp:extent {size}/><wp:docPr {name} descr={quoted(figure.alt)}/><a:graphic>"
            '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {name}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{figure.source}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )
        picture = self._paragraph(
            "Figure", self._bookmarked(figure.anchor, drawing), "<w:keepNext/>" if figure.caption else ""
        )
        legend = (text_run(figure.label, "FigureNumber") if figure.label else "") + text_run(figure.caption)
        return picture + (self._paragraph("Caption", legend) if figure.caption else "")

    def _runs(self, runs: Runs) -> str:
        return "".join(map(self._run, runs))

    def _run(self, run: Run) -> str:
        if run.note:
            return self._footnote(self._notes[run.note - 1])
        outward = run.href[:1] not in ("", "#")
        text = text_run(run.text, "InlineCode" if run.style & CODE else "Hyperlink" if outward else "", run.style)
        if outward:
            return (
                f'<w:hyperlink r:id="{self.links.setdefault(run.href, f"link{len(self.links)}")}">{text}</w:hyperlink>'
            )
        return f'<w:hyperlink w:anchor="{_bookmark(run.href[1:])}">{text}</w:hyperlink>' if run.href else text

    def _footnote(self, blocks: Blocks) -> str:
        number, (first, rest) = len(self.footnotes) + 1, opening_runs(blocks)
        opening = _NOTE_MARK.format("<w:footnoteRef/>") + text_run(" ") + self._runs(first)
        text = self._paragraph("FootnoteText", opening) + self._blocks(rest, "FootnoteText")
        self.footnotes.append(f'<w:footnote w:id="{number}">{text}</w:footnote>')
        return _NOTE_MARK.format(f'<w:footnoteReference w:id="{number}"/>')

    def _bookmarked(self, anchor: str, runs: str) -> str:
        if not anchor:
            return runs
        number = next(self._ids)
        return f'<w:bookmarkStart w:id="{number}" w:name="{_bookmark(anchor)}"/>{runs}<w:bookmarkEnd w:id="{number}"/>'


def _bookmark(anchor: str) -> str:
    """A name that starts with an underscore is hidden from the reader."""
    return "_" + anchor.replace("-", "_")

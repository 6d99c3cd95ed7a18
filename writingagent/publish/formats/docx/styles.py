"""The named styles. Changing one in Word changes the whole book."""

from msgspec import Struct
from msgspec.structs import replace

from ...book import Book


class _Look(Struct, frozen=True):
    """Distances are in points, and `lines` is the line spacing as a multiple."""

    size: float = 0
    align: str = ""
    before: float = 0
    after: float = 0
    left: float = 0
    right: float = 0
    first: float = 0
    lines: float = 1
    keep: bool = False
    new_page: bool = False
    outline: int | None = None
    letters: str = ""


_BOLD, _ITALIC, _CAPITALS = "<w:b/>", "<w:i/>", '<w:caps/><w:spacing w:val="40"/>'
_MONO = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>'
_TITLE = _Look(20, "center", 90, 30, keep=True, new_page=True, outline=0)
_BOOK = {
    "Body Text": _Look(first=18, lines=1.2),
    "First Paragraph": _Look(lines=1.2),
    "Title": _Look(30, "center", 150, 12),
    "Subtitle": _Look(15, "center", after=12, letters=_ITALIC),
    "Author": _Look(13, "center", 48, letters=_CAPITALS),
    "Imprint": _Look(10, "center", 48),
    "Contact": _Look(),
    "End Mark": _Look(align="center", before=24),
    "Copyright": _Look(9, after=6),
    "Dedication": _Look(align="center", after=8, letters=_ITALIC),
    "Epigraph": _Look(after=8, left=72, right=72),
    "Part Title": replace(_TITLE, size=24, before=200),
    "Chapter Number": _Look(9.5, "center", 90, 10, keep=True, new_page=True, letters=_CAPITALS),
    "heading 1": _TITLE,
    "Matter Heading": _TITLE,
    "heading 2": _Look(13, before=18, after=6, keep=True, outline=1, letters=_BOLD),
    "heading 3": _Look(before=14, after=4, keep=True, outline=2, letters=_BOLD),
    "heading 4": _Look(before=12, after=4, keep=True, outline=3, letters=_ITALIC),
    "heading 5": _Look(before=12, after=4, keep=True, outline=4, letters=_ITALIC),
    "Scene Break": _Look(align="center", before=12, after=12, keep=True),
    "Quote": _Look(before=8, after=8, left=28, right=28, lines=1.15),
    "Verse": _Look(before=8, after=8, left=36, lines=1.15),
    "List Paragraph": _Look(before=2, after=2, lines=1.15),
    "Source Code": _Look(9, before=10, after=10, left=10, letters=_MONO),
    "Table Text": _Look(10, before=3, after=3),
    "Figure": _Look(align="center", before=14, after=6),
    "caption": _Look(9.5, "center", after=14),
    "Bibliography": _Look(after=5, left=22, first=-22),
    "toc 1": _Look(after=6),
    "toc 2": _Look(after=4, left=16),
    "footnote text": _Look(9, after=3),
    "header": _Look(align="right"),
    "footer": _Look(9.5, "center"),
}
_ARTICLE_TITLE = _Look(15, before=22, after=6, keep=True, outline=0, letters=_BOLD)
_ARTICLE = _BOOK | {
    "Body Text": _Look(after=8, lines=1.2),
    "First Paragraph": _Look(after=8, lines=1.2),
    "Title": _Look(24, after=8, letters=_BOLD),
    "Subtitle": _Look(14, after=8, letters=_ITALIC),
    "Author": _Look(9.5, after=8, letters=_CAPITALS),
    "Imprint": _Look(9.5, after=8),
    "heading 1": _ARTICLE_TITLE,
    "Matter Heading": _ARTICLE_TITLE,
}
_TYPED_TITLE = _Look(align="center", before=140, after=24, lines=2, keep=True, new_page=True, outline=0)
_MANUSCRIPT = {name: replace(look, size=0) for name, look in _BOOK.items()} | {
    **dict.fromkeys(("Body Text", "First Paragraph"), _Look(first=36, lines=2)),
    **dict.fromkeys(("Quote", "Verse"), _Look(left=36, lines=2)),
    **dict.fromkeys(("Subtitle", "Author", "Imprint"), _Look(align="center", lines=2)),
    **dict.fromkeys(("heading 1", "Part Title", "Matter Heading"), _TYPED_TITLE),
    "Title": _Look(align="center", before=200, lines=2, letters="<w:caps/>"),
    "Chapter Number": replace(_TYPED_TITLE, after=0, outline=None),
    "Scene Break": _Look(align="center", lines=2, keep=True),
    "List Paragraph": _Look(lines=2),
    "Source Code": _BOOK["Source Code"],
}
_CHARACTER = {
    "Inline Code": f'{_MONO}<w:sz w:val="20"/>', "Figure Number": _BOLD,
    "Hyperlink": '<w:color w:val="1F4E79"/><w:u w:val="single"/>',
    "footnote reference": '<w:vertAlign w:val="superscript"/>',
}  # fmt: skip
_BUILT_IN = ("Body Text", "Title", "Subtitle", "Quote", "List Paragraph", "Bibliography", "Hyperlink")
_RULE = 'w:val="single" w:space="0" w:color="000000"'
_TABLE = (
    '<w:style w:type="table" w:customStyle="1" w:styleId="BookTable"><w:name w:val="Book Table"/>'
    "<w:tblPr><w:tblBorders>"
    f'<w:top {_RULE} w:sz="8"/><w:bottom {_RULE} w:sz="8"/><w:insideH {_RULE} w:sz="2"/></w:tblBorders><w:tblCellMar>'
    '<w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>'
    f'<w:tblStylePr w:type="firstRow"><w:rPr>{_BOLD}</w:rPr></w:tblStylePr></w:style>'
)
LIST_INDENT = 480
DEEPEST_LIST = 8


def style_id(name: str) -> str:
    return name.title().replace(" ", "")


def styles(book: Book, measure: int) -> str:
    """`measure` is the width of the text in twentieths of a point."""
    looks = {"book": _BOOK, "article": _ARTICLE, "manuscript": _MANUSCRIPT}[book.layout]
    font, size = ("Times New Roman", 24) if book.layout == "manuscript" else ("Georgia", 22)
    asian = f' w:eastAsia="{book.language}"' if book.language[:2] in ("zh", "ja", "ko") else ""
    defaults = (
        f'<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>'
        f'<w:sz w:val="{size}"/><w:lang w:val="{book.language}"{asian}/></w:rPr></w:rPrDefault>'
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>"
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>'
    )
    characters = [f"{_opening('character', name)}<w:rPr>{look}</w:rPr></w:style>" for name, look in _CHARACTER.items()]
    return "".join([defaults, *(_paragraph(name, look, measure) for name, look in looks.items()), *characters, _TABLE])


def _opening(kind: str, name: str) -> str:
    custom = ' w:customStyle="1"' if name[0].isupper() and name not in _BUILT_IN else ""
    return f'<w:style w:type="{kind}"{custom} w:styleId="{style_id(name)}"><w:name w:val="{name}"/>'


def _paragraph(name: str, look: _Look, measure: int) -> str:
    before, after, left, right, first = (
        round(n * 20) for n in (look.before, look.after, look.left, look.right, look.first)
    )
    properties = [
        "<w:keepNext/>" if look.keep else "",
        "<w:pageBreakBefore/>" if look.new_page else "",
        '<w:shd w:val="clear" w:color="auto" w:fill="F3F3F3"/>' if name == "Source Code" else "",
        f'<w:tabs><w:tab w:val="right" w:pos="{measure}"/></w:tabs>' if name == "Contact" else "",
        f'<w:spacing w:before="{before}" w:after="{after}" w:line="{round(look.lines * 240)}" w:lineRule="auto"/>',
        f'<w:ind w:left="{left}" w:right="{right}" w:{"hanging" if first < 0 else "firstLine"}="{abs(first)}"/>',
        f'<w:jc w:val="{look.align}"/>' if look.align else "",
        f'<w:outlineLvl w:val="{look.outline}"/>' if look.outline is not None else "",
    ]
    following = '<w:next w:val="BodyText"/>' if look.keep or name == "First Paragraph" else ""
    letters = look.letters + (f'<w:sz w:val="{round(look.size * 2)}"/>' if look.size else "")
    return (
        f'{_opening("paragraph", name)}<w:basedOn w:val="Normal"/>{following}<w:qFormat/>'
        f"<w:pPr>{''.join(properties)}</w:pPr><w:rPr>{letters}</w:rPr></w:style>"
    )


def numbering(lists: list[tuple[int, int | None]]) -> str:
    """Define each list, given by its depth and first number, so that each counts on its own."""

    def levels(form: str) -> str:
        return "".join(
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
            f'<w:lvlText w:val="{"•–"[depth % 2] if form == "bullet" else f"%{depth + 1}."}"/><w:lvlJc w:val="left"/>'
            f'<w:pPr><w:ind w:left="{LIST_INDENT * (depth + 1)}" w:hanging="340"/></w:pPr></w:lvl>'
            for depth in range(DEEPEST_LIST + 1)
        )

    kinds = [
        f'<w:abstractNum w:abstractNumId="{n}">{levels(form)}</w:abstractNum>'
        for n, form in enumerate(("bullet", "decimal"))
    ]
    uses = [
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="{int(start is not None)}"/>'
        + (
            f'<w:lvlOverride w:ilvl="{depth}"><w:startOverride w:val="{start}"/></w:lvlOverride>'
            if start is not None
            else ""
        )
        + "</w:num>"
        for number, (depth, start) in enumerate(lists, 1)
    ]
    return "".join(kinds + uses)

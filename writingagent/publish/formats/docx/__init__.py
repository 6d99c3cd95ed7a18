"""Word, written as its XML parts: python-docx has no footnotes, and slows as a document grows."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from ...book import Book
from ...options import Options
from ...submission import running_head
from ...trims import page_size
from ..markup import escape, quoted
from .body import Body, text_run
from .styles import numbering, styles

_OPEN = "http://schemas.openxmlformats.org"
_RELATION = f"{_OPEN}/officeDocument/2006/relationships"
_NAMESPACES = (
    f'xmlns:w="{_OPEN}/wordprocessingml/2006/main" xmlns:r="{_RELATION}" xmlns:a="{_OPEN}/drawingml/2006/main" '
    f'xmlns:wp="{_OPEN}/drawingml/2006/wordprocessingDrawing" xmlns:pic="{_OPEN}/drawingml/2006/picture"'
)
_PAGE = '<w:fldSimple w:instr=" PAGE "><w:r><w:t>1</w:t></w:r></w:fldSimple>'
_SEPARATORS = "".join(
    f'<w:footnote w:type="{kind}" w:id="{number}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
    for number, kind in ((-1, "separator"), (0, "continuationSeparator"))
)
_SETTINGS = (
    '<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr><w:compat><w:compatSetting '
    'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
)


def render(book: Book, options: Options) -> bytes:
    # An editor reads on office paper, so only a trim that was asked for is used.
    width, height = page_size(book, "a4" if options.trim == "auto" and book.layout != "manuscript" else options.trim)
    margin = 72 if book.layout == "manuscript" else width * 0.135
    body = Body(book, width - 2 * margin, height - 2 * margin)
    text = "".join(map(body.section, book.sections)) + body.ending()
    submitted = book.layout == "manuscript"
    head = f'<w:p><w:pPr><w:pStyle w:val="Header"/></w:pPr>{(text_run(running_head(book)) + _PAGE) * submitted}</w:p>'
    foot = f'<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>{_PAGE if not submitted else ""}</w:p>'
    parts = {
        "document": ("document", f"<w:body>{text}{_page(width, height, margin, int(not submitted))}</w:body>"),
        "styles": ("styles", styles(book, round(body.measure * 20))),
        "numbering": ("numbering", numbering(body.lists)),
        "footnotes": ("footnotes", _SEPARATORS + "".join(body.footnotes)),
        "settings": ("settings", _SETTINGS),
        "header": ("hdr", head),
        "footer": ("ftr", foot),
    }
    shared = [(name, f"{_RELATION}/hyperlink", url) for url, name in body.links.items()]
    shared += [(name, f"{_RELATION}/image", f"media/{name}") for name in book.pictures]
    own = [(name, f"{_RELATION}/{name}", f"{name}.xml") for name in parts if name != "document"]
    files = {
        "[Content_Types].xml": _content_types(list(parts)),
        "_rels/.rels": _relations(
            [
                ("document", f"{_RELATION}/officeDocument", "word/document.xml"),
                ("core", f"{_OPEN}/package/2006/relationships/metadata/core-properties", "docProps/core.xml"),
            ]
        ),
        "docProps/core.xml": _properties(book),
        "word/_rels/document.xml.rels": _relations(own + shared),
        "word/_rels/footnotes.xml.rels": _relations(shared),
    }
    files |= {f"word/{name}.xml": f"<w:{tag} {_NAMESPACES}>{xml}</w:{tag}>" for name, (tag, xml) in parts.items()}
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, xml in files.items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}')
        for name, picture in book.pictures.items():
            archive.writestr(f"word/media/{name}", picture.data)
    return data.getvalue()


def _page(width: float, height: float, margin: float, first_number: int) -> str:
    margins = " ".join(f'w:{side}="{round(margin * 20)}"' for side in ("top", "right", "bottom", "left"))
    edge = round(margin * 10)
    return (
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:footerReference w:type="default" r:id="footer"/>'
        f'<w:pgSz w:w="{round(width * 20)}" w:h="{round(height * 20)}"/>'
        f'<w:pgMar {margins} w:header="{edge}" w:footer="{edge}" w:gutter="0"/>'
        f'<w:pgNumType w:start="{first_number}"/><w:titlePg/></w:sectPr>'
    )


def _relations(relations: list[tuple[str, str, str]]) -> str:
    outside = ' TargetMode="External"'
    listed = "".join(
        f'<Relationship Id="{name}" Type="{kind}" Target={quoted(target)}{outside * kind.endswith("hyperlink")}/>'
        for name, kind, target in relations
    )
    return f'<Relationships xmlns="{_OPEN}/package/2006/relationships">{listed}</Relationships>'


def _content_types(parts: list[str]) -> str:
    family = "application/vnd.openxmlformats-"
    by_suffix = {
        "rels": f"{family}package.relationships+xml",
        "xml": "application/xml",
        "png": "image/png",
        "jpg": "image/jpeg",
    }
    word = f"{family}officedocument.wordprocessingml"
    by_name = {"/docProps/core.xml": f"{family}package.core-properties+xml"} | {
        f"/word/{name}.xml": f"{word}.document.main+xml" if name == "document" else f"{word}.{name}+xml"
        for name in parts
    }
    listed = [f'<Default Extension="{suffix}" ContentType="{kind}"/>' for suffix, kind in by_suffix.items()]
    listed += [f'<Override PartName="{name}" ContentType="{kind}"/>' for name, kind in by_name.items()]
    return f'<Types xmlns="{_OPEN}/package/2006/content-types">{"".join(listed)}</Types>'


def _properties(book: Book) -> str:
    facts = {
        "title": book.title,
        "creator": book.author,
        "language": book.language,
        "description": book.description[:255],
    }
    listed = "".join(f"<dc:{name}>{escape(value)}</dc:{name}>" for name, value in facts.items() if value)
    return (
        f'<cp:coreProperties xmlns:cp="{_OPEN}/package/2006/metadata/core-properties" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/">{listed}</cp:coreProperties>'
    )

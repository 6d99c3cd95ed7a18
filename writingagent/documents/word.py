"""DOCX, through mammoth. The file's own styles say what is a heading and what is emphasis."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import mammoth
from mammoth import documents, transforms

from ..domain.views import counted
from .archives import first_text, open_archive, read_xml
from .document import Document, Gallery
from .hypertext import Converter
from .pages import Element, Pages, parse_page

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CENTRED = "Centred"
# What a paragraph style is for, by its name. The first match counts.
_BY_NAME = {
    r"(?:book )?title": "section[role='titlepage'] > p.title:fresh",
    r"author|byline": "section[role='titlepage'] > p.author:fresh",
    r"subtitle|title page.*|imprint|contact": "section[role='titlepage'] > p:fresh",
    r"end mark": "!",
    r"chapter (?:number|label)": "p:fresh",
    r"toc.*|contents.*|table of figures": "section[role='toc'] > p:fresh",
    r"copyright.*": "section[role='copyright-page'] > p:fresh",
    r"dedication": "section[role='dedication'] > p:fresh",
    r"part(?: title| heading| number)?": "h1[role='part']:fresh",
    r".*matter (?:heading|title)": "h1[role='matter']:fresh",
    r"chapter(?: ?title| ?heading| ?head| ?name)?": "h1:fresh",
    r".*quot(?:e|ation)s?|block text": "blockquote > p:fresh",
    r"(?:source )?code(?: block)?|html preformatted|preformatted text": "pre:separator('\\n')",
    r"caption|image caption": "p.caption:fresh",
}
_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_TRACKED = re.compile(rb"<\w+:(?:ins|del|moveTo|moveFrom)\s")


def read_word(path: Path, gallery: Gallery) -> Document:
    with open_archive(path) as archive:
        core = read_xml(archive, "docProps/core.xml")
        styles = read_xml(archive, "word/styles.xml")
        comments = len(read_xml(archive, "word/comments.xml"))
        changes = sum(len(_TRACKED.findall(archive.read(name))) for name in _PARTS if name in archive.NameToInfo)

    def picture(image: Any) -> dict[str, str]:
        with image.open() as file:
            suffix = (image.content_type or "").rpartition("/")[2].removeprefix("x-").removesuffix("+xml")
            return {"src": gallery.add(f"picture.{suffix}", file.read())}

    rules = [*_style_map(styles), f"p.{_CENTRED} => p.center:fresh", "br[type='page'] => br.page", "u => em"]
    rules.append("r[style-name='Figure Number'] => !")
    with path.open("rb") as file:
        result = mammoth.convert_to_html(
            file,
            style_map="\n".join(rules),
            convert_image=mammoth.images.img_element(picture),
            ignore_empty_paragraphs=False,
            include_embedded_style_map=False,
            transform_document=transforms.paragraph(partial(_as_shown, count(1))),
        )
    root = parse_page(result.value, str(path))
    _attach_captions(root)
    _lift_page_breaks(root)
    notices = [
        *(
            [f"{counted(changes, 'tracked change')} taken as accepted: insertions are in, deletions out."]
            if changes
            else []
        ),
        *([f"{counted(comments, 'comment')} left out of the text; the original file keeps them."] if comments else []),
        *(f"Part of the file was not read. {m.message}" for m in result.messages if "style" not in m.message.lower()),
    ]
    blocks = Converter(Pages({"": root}, gallery), lambda _, source: source).blocks()
    # The file's "creator" is an account's name as often as an author's, so only the title page is believed.
    title, author = (root.xpath(f"normalize-space(//p[@class='{name}'])") for name in ("title", "author"))
    language = first_text(core, "language")
    return Document(tuple(blocks), title or first_text(core, "title"), author, language, notices=tuple(notices))


def _as_shown(numbers: Iterator[int], paragraph: Any) -> Any:
    """Keep two things that Word shows and mammoth drops: centring, and a heading that is only an automatic number."""
    heading = re.match(r"(?i)heading 1$|chapter", paragraph.style_name or "")
    if heading and paragraph.numbering:
        number = documents.run([documents.text(str(next(numbers)))])  # pyright: ignore[reportCallIssue]
        texts = transforms.get_descendants_of_type(paragraph, documents.Text)
        return paragraph if any(text.value.strip() for text in texts) else paragraph.copy(children=[number])
    if paragraph.alignment == "center" and paragraph.style_id in (None, "Normal") and not paragraph.numbering:
        return paragraph.copy(style_id=_CENTRED)
    return paragraph


def _style_map(styles: Element) -> Iterator[str]:
    by_id = {style.get(f"{_W}styleId"): style for style in styles.iterfind(f"{_W}style")}

    def inherited(style: Element, path: str) -> str | None:
        for _ in range(10):
            if (found := style.find(path.replace("w:", _W))) is not None:
                return found.get(f"{_W}val", "1")
            based = style.find(f"{_W}basedOn")
            if based is None or (style := by_id.get(based.get(f"{_W}val"))) is None:
                break
        return None

    for style in by_id.values():
        name = inherited(style, "w:name") or ""
        if not re.fullmatch(r"[\w -]+", name):
            continue
        if style.get(f"{_W}type") == "character":
            tags = [
                tag
                for tag, key in (("strong", "b"), ("em", "i"))
                if inherited(style, f"w:rPr/w:{key}") in ("1", "true", "on")
            ]
            if re.search(r"(?i)code|verbatim", name):
                tags.append("code")
            yield from [f"r[style-name='{name}'] => {' > '.join(tags)}"] if tags else []
        elif style.get(f"{_W}type") == "paragraph":
            depth = inherited(style, "w:pPr/w:outlineLvl") or ""
            target = next((html for pattern, html in _BY_NAME.items() if re.fullmatch(pattern, name.lower())), "")
            target = target or (f"h{int(depth) + 1}:fresh" if re.fullmatch("[0-5]", depth) else "")
            yield from [f"p[style-name='{name}'] => {target}"] if target else []


def _attach_captions(root: Element) -> None:
    """Give a caption to the picture above it."""
    for caption in root.xpath("//p[@class='caption']"):
        above = caption.getprevious()
        if above is not None and len(pictures := above.findall(".//img")) == 1 and not above.text_content().strip():
            pictures[0].set("title", caption.text_content())
            caption.drop_tree()


def _lift_page_breaks(root: Element) -> None:
    """A page break says where a chapter may start, and never parts a paragraph."""
    for mark in root.xpath("//body/*//br[@class='page']"):
        (paragraph,) = mark.xpath("ancestor::*[parent::body]")
        following = paragraph if (mark.tail or "").strip() or mark.getnext() is not None else paragraph.getnext()
        if following is not None and not (following is paragraph and (mark.getparent().text or "").strip()):
            following.set("style", "break-before:page")
        mark.tail = " " + (mark.tail or "")
        mark.drop_tag()

"""Reading an export back with other people's readers."""

import re
import subprocess
import unicodedata
from zipfile import ZipFile

import docx
from lxml import html
from markdown_it import MarkdownIt
from pypdf import PdfReader


def read_back(path):
    match path.suffix:
        case ".pdf":
            return "\n".join(map(text_block, PdfReader(path).pages))
        case ".docx":
            return "\n".join("".join(p.xpath(".//w:t/text()")) for p in docx.Document(path).element.xpath("//w:p"))
        case ".epub":
            with ZipFile(path) as archive:
                return "\n".join(_shown(archive.read(name)) for name in archive.namelist() if name.endswith(".xhtml"))
        case ".md":
            return _shown(MarkdownIt("gfm-like", {"linkify": False}).render(path.read_text("utf-8")).encode())
        case ".html":
            return _shown(path.read_bytes())
    return path.read_text("utf-8")


def text_block(page):
    """Return a page's text without its running head and number."""
    places, height = [], float(page.mediabox.height)
    text = page.extract_text(visitor_operand_before=lambda name, given, *_: places.extend(given[5:] * (name == b"Tm")))
    return text.rpartition("\n")[0] if any(y and not 0.08 < y / height < 0.9 for y in places) else text


def letters(text):
    """Keep what every format must keep exactly: letters, in order. Digits include the marks of notes."""
    return re.sub(r"[\W\d_]", "", unicodedata.normalize("NFC", text))


def survives(source, found):
    """Whether every paragraph of the source stands in `found`, which has been through `letters`, in order."""
    at = 0
    return all((at := found.find(letters(paragraph), at)) >= 0 for paragraph in source.split("\n\n"))


def epubcheck(path):
    """Return its complaints, if any."""
    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-jar",
        "/usr/share/java/epubcheck.jar",
        "--failonwarnings",
        str(path),
    ]
    checked = subprocess.run(command, capture_output=True, text=True)
    clean = checked.returncode == 0 and "0 fatals / 0 errors / 0 warnings" in checked.stdout
    return "" if clean else checked.stderr + checked.stdout


def _shown(markup):
    return html.document_fromstring(markup, html.HTMLParser(encoding="utf-8")).body.text_content()

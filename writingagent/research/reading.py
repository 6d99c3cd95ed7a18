"""Turning a file or a web page into a source."""

import asyncio
import warnings
from contextlib import suppress
from email.message import Message
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from ..brain.history import now
from ..documents import read_document
from ..domain.errors import BadInput
from ..text.decoding import decode
from .services import Services
from .sources import Source, host_of
from .web import Fetched, Unreachable

_SUFFIXES = {
    "application/pdf": ".pdf",
    "application/epub+zip": ".epub",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "text/plain": ".txt",
    "text/markdown": ".md",
}


def read_file(path: Path) -> Source:
    document = read_document(path)
    if not document.markdown.strip():
        raise BadInput(f"{path} holds no text. A scan needs text recognition first.")
    title = document.title or path.stem.replace("_", " ")
    return Source(title, document.author, file=str(path), accessed=now()[:10], text=document.markdown)


async def read_page(services: Services, url: str, *, own: bool = False) -> Source:
    """Fetch a page and keep its main text. One that the author named is read afresh. Raises `Unreachable`."""
    if not own and (known := services.recall(f"page {url}", Source)):
        return known
    reply = await services.web.get(url, own=own)
    if reply.status != 200:
        raise Unreachable(f"{host_of(reply.url)} answered HTTP {reply.status}.")
    try:
        source = await asyncio.to_thread(_extracted, reply)
    except BadInput as error:
        raise Unreachable(f"The document at {host_of(reply.url)} has no text that can be read.") from error
    source = replace(source, url=reply.url, file="", accessed=now()[:10], origin="web").public()
    services.keep(f"page {url}", source)
    return source


def _extracted(reply: Fetched) -> Source:
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "text/html")
    kind = "application/pdf" if reply.body.startswith(b"%PDF-") else header.get_content_type()
    name = Path(unquote(urlsplit(reply.url).path)).stem or host_of(reply.url)
    if kind in _SUFFIXES:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"download{_SUFFIXES[kind]}")
            path.write_bytes(reply.body)
            source = read_file(path)
        return replace(source, title=name) if source.title == path.stem else source
    if "html" not in kind:
        raise BadInput(kind)
    markup = None
    with suppress(LookupError, ValueError):
        markup = reply.body.decode(header.get_content_charset("utf-8"))
    with warnings.catch_warnings():
        # On import it probes for SOCKS support, and warns when there is none.
        warnings.filterwarnings("ignore", "SOCKS support")
        from trafilatura import bare_extraction
    # Without the extensive search, a date is taken only from the page's metadata and never guessed from its text.
    page = bare_extraction(
        markup or decode(reply.body),
        url=reply.url,
        with_metadata=True,
        include_comments=False,
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if page is None or isinstance(page, dict) or not page.text:
        raise BadInput(kind)
    text = "\n\n".join(page.text.splitlines())
    return Source((page.title or name)[:300], page.author or "", page.date or "", page.sitename or "", text=text)

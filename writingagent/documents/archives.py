"""The zip and XML inside DOCX and EPUB files, opened within limits."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..domain.errors import BadInput
from ..text.decoding import MOST_BYTES

MOST_UNPACKED = 512 * 2**20
MOST_MEMBERS = 20_000
# Prose in XML packs some tenfold, and boilerplate fiftyfold.
_MOST_RATIO, _ALWAYS_ALLOWED = 200, 4 * 2**20
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".emf", ".wmf", ".tif", ".tiff", ".bmp", ".ttf", ".otf", ".mp3")


def open_archive(path: Path) -> ZipFile:
    """Refuse by the sizes that the archive declares, beyond which `zipfile` unpacks nothing."""
    with ZipFile(path) as archive:
        members = archive.infolist()
    total = sum(member.file_size for member in members)
    text = sum(member.file_size for member in members if not member.filename.lower().endswith(_MEDIA))
    swells = total > max(_ALWAYS_ALLOWED, _MOST_RATIO * path.stat().st_size)
    if len(members) > MOST_MEMBERS or total > MOST_UNPACKED or text > MOST_BYTES or swells:
        raise BadInput(
            f"{path} would unpack to {total >> 20:,} MB in {len(members):,} files. The limits are "
            f"{MOST_BYTES >> 20} MB of text, {MOST_UNPACKED >> 20} MB in all, {MOST_MEMBERS:,} files and "
            f"{_MOST_RATIO} times the file's own size. "
            "If it is a real book, save it in several smaller files."
        )
    return ZipFile(path)


def read_xml(archive: ZipFile, name: str) -> Any:
    """Parse a member, or return an empty element if there is none. Entities are never expanded or fetched."""
    if name not in archive.NameToInfo:
        return etree.Element("missing")
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, no_network=True))


def first_text(root: Any, tag: str) -> str:
    return " ".join((root.findtext(f".//{{*}}{tag}") or "").split())

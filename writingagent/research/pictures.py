"""Freely licensed pictures, and pictures from an image model."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import Any

from msgspec import Struct
from PIL import Image, ImageOps

from .search import plain
from .services import Services
from .web import Unreachable

_COUNT = 6
_MOST_PIXELS, _WIDEST, _NARROWEST = 60_000_000, 1600, 200
_FREE = re.compile(r"(CC0|CC BY(-SA)?|Public domain( mark)?)( [\d.]+( \w+)?)?", re.I)


class Picture(Struct, frozen=True):
    """`url` is the file and `page` is where it is published. `about` is the service's own description."""

    url: str
    page: str
    about: str
    creator: str
    licence: str
    licence_url: str = ""


class _Work(Struct):
    license: str
    license_version: str | None = None
    license_url: str | None = None
    url: str | None = None
    title: str | None = None
    creator: str | None = None
    foreign_landing_url: str | None = None


class _Openverse(Struct):
    results: list[_Work]


class _ImageInfo(Struct):
    descriptionurl: str
    thumburl: str = ""
    extmetadata: dict[str, dict[str, Any]] | list[Any] = {}


class _CommonsPage(Struct):
    title: str
    index: int = 0
    imageinfo: list[_ImageInfo] = []


class _CommonsQuery(Struct):
    pages: dict[str, _CommonsPage]


class _Commons(Struct):
    query: _CommonsQuery | None = None
    batchcomplete: str | None = None


class _PixabayHit(Struct):
    largeImageURL: str
    pageURL: str
    user: str
    tags: str = ""


class _Pixabay(Struct):
    hits: list[_PixabayHit]


class _Photo(Struct):
    url: str
    photographer: str
    src: dict[str, str]
    alt: str | None = None


class _Pexels(Struct):
    photos: list[_Photo]


class _Generated(Struct):
    b64_json: bytes


class _Generation(Struct):
    data: list[_Generated]


async def find_pictures(services: Services, name: str, query: str) -> list[Picture]:
    """Return pictures that may be used commercially and resized. Raises `Unreachable`."""
    return await services.listed(name, query, Picture, lambda: _SERVICES[name](services, query[:100]))


async def download(services: Services, picture: Picture) -> tuple[bytes, str]:
    """Return the picture and its suffix. A service's terms, not robots.txt, govern the files that it offers."""
    reply = await services.web.get(picture.url, robots=False)
    if reply.status != 200:
        raise Unreachable(f"A picture could not be downloaded (HTTP {reply.status}).")
    return await asyncio.to_thread(_embeddable, reply.body)


async def generate(services: Services, description: str) -> tuple[bytes, str]:
    if not (model := services.settings().image_model):
        raise Unreachable("image_sources includes generate, but image_model is not set.")
    headers = {"Authorization": f"Bearer {await services.key('generate')}"}
    body = {"model": model, "prompt": description}
    reply = await services.ask("generate", "/images/generations", _Generation, 180, headers=headers, json=body)
    return await asyncio.to_thread(_embeddable, reply.data[0].b64_json if reply.data else b"")


def _embeddable(content: bytes) -> tuple[bytes, str]:
    """Draw the picture afresh as an upright JPEG, which leaves behind whatever else the file held."""
    try:
        image = Image.open(BytesIO(content), formats=("JPEG", "PNG", "WEBP", "GIF"))
        if image.width * image.height > _MOST_PIXELS or image.width < _NARROWEST:
            raise ValueError("size")
        image.thumbnail((_WIDEST, _WIDEST))
        image = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Unreachable("A picture was damaged, or too small or too large to use.") from error
    saved = BytesIO()
    Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB").save(saved, "JPEG", quality=88)
    return saved.getvalue(), ".jpg"


async def _openverse(services: Services, query: str) -> list[Picture]:
    params = {"q": query, "license_type": "commercial,modification", "page_size": _COUNT}
    pictures = []
    for work in (await services.ask("openverse", "/v1/images/", _Openverse, params=params)).results:
        name = {"cc0": "CC0", "pdm": "Public Domain Mark"}.get(work.license, f"CC {work.license.upper()}")
        if work.url and _FREE.fullmatch(licence := f"{name} {work.license_version or ''}".strip()):
            page, link = work.foreign_landing_url or work.url, work.license_url or ""
            pictures.append(Picture(work.url, page, plain(work.title), plain(work.creator), licence, link))
    return pictures


async def _wikimedia(services: Services, query: str) -> list[Picture]:
    params = {
        "action": "query",
        "format": "json",
        "generator": "search",
        "gsrnamespace": 6,
        "gsrlimit": _COUNT,
        "gsrsearch": f"{query} filetype:bitmap",
        "prop": "imageinfo",
        "iiprop": "url|extmetadata",
        "iiurlwidth": 1280,
    }
    reply = await services.ask("wikimedia", "/w/api.php", _Commons, params=params)
    if not reply.query and reply.batchcomplete is None:
        raise Unreachable("Wikimedia Commons could not complete the search.")
    pictures = []
    for page in sorted(reply.query.pages.values() if reply.query else (), key=lambda page: page.index):
        for info in page.imageinfo[:1]:
            # PHP writes an empty table as a list.
            facts = {key: plain(str(fact.get("value", ""))) for key, fact in dict(info.extmetadata).items()}
            title = page.title.removeprefix("File:").rpartition(".")[0]
            licence = facts.get("LicenseShortName", "")
            if info.thumburl and _FREE.fullmatch(licence):
                creator, link = facts.get("Artist", ""), facts.get("LicenseUrl", "")
                pictures.append(Picture(info.thumburl, info.descriptionurl, plain(title), creator, licence, link))
    return pictures


async def _pixabay(services: Services, query: str) -> list[Picture]:
    params = {"key": await services.key("pixabay"), "q": query, "per_page": _COUNT, "safesearch": "true"}
    hits = (await services.ask("pixabay", "/api/", _Pixabay, params=params)).hits
    return [Picture(h.largeImageURL, h.pageURL, plain(h.tags), plain(h.user), "Pixabay Content License") for h in hits]


async def _pexels(services: Services, query: str) -> list[Picture]:
    headers = {"Authorization": await services.key("pexels")}
    params = {"query": query, "per_page": _COUNT}
    photos = (await services.ask("pexels", "/v1/search", _Pexels, headers=headers, params=params)).photos
    return [
        Picture(p.src.get("large", ""), p.url, plain(p.alt), plain(p.photographer), "Pexels License") for p in photos
    ]


_SERVICES: dict[str, Callable[[Services, str], Awaitable[list[Picture]]]] = {
    "openverse": _openverse, "wikimedia": _wikimedia, "pixabay": _pixabay, "pexels": _pexels,
}  # fmt: skip

"""The pictures of an export. Only real images inside the project's folder are ever read."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct

from ..domain.assets import asset
from ..domain.errors import BadInput

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_BYTES = 50 * 2**20
_MOST_PIXELS = 80_000_000
_DRAWING_PIXELS = 1800
_ORIENTATION = 0x0112


class Picture(Struct, frozen=True):
    """A PNG or a JPEG, which every format and reader can show."""

    data: bytes
    suffix: str
    width: int
    height: int

    @property
    def media_type(self) -> str:
        return "image/png" if self.suffix == "png" else "image/jpeg"

    def fitted(self, width: float, height: float) -> tuple[float, float]:
        """Return its size in points inside a frame. It is never enlarged past 96 pixels an inch."""
        scale = min(0.75, width / self.width, height / self.height)
        return self.width * scale, self.height * scale


def load_picture(folder: Path, source: str) -> Picture:
    """Read a picture named in the text. Raises `BadInput` with the reason if it cannot be used."""
    from PIL import Image, ImageOps

    path = _inside(folder, unquote(source))
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise BadInput(f"it is larger than {_MOST_BYTES >> 20} MB")
        data = _drawn(path.read_bytes()) if path.suffix.lower() == ".svg" else path.read_bytes()
        with Image.open(BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise BadInput(f"it has more than {_MOST_PIXELS // 10**6} million pixels")
            image.load()
            upright = image.getexif().get(_ORIENTATION, 1) == 1
            suffix = "jpg" if image.format in ("JPEG", "MPO") else "png"
            if image.format in ("PNG", "JPEG") and image.mode != "CMYK" and upright:
                return Picture(data, suffix, *image.size)
            return encoded(ImageOps.exif_transpose(image).convert("RGB" if suffix == "jpg" else "RGBA"), suffix)
    except FileNotFoundError as error:
        raise BadInput("there is no such file") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadInput("it is not a readable picture") from error


def encoded(image: "Image", suffix: str) -> Picture:
    image.save(data := BytesIO(), "PNG" if suffix == "png" else "JPEG", quality=90)
    return Picture(data.getvalue(), suffix, *image.size)


def _inside(folder: Path, source: str) -> Path:
    """Chapters are a folder down, so editors such as Obsidian write `../images/x.png`; that is read too."""
    if "://" not in source and "\0" not in source and not source.startswith(("//", "\\\\")):
        base = folder / "chapters" if source.startswith("../") else folder
        if (path := (base / source).resolve()).is_relative_to(folder.resolve()):
            return path
    raise BadInput("it is outside the project; copy it into the project's images folder")


def _drawn(svg: bytes) -> bytes:
    """Paint an SVG, without any other file that it names."""
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
    from resvg_py import svg_to_bytes

    root = etree.fromstring(svg, etree.XMLParser(resolve_entities=False, no_network=True))
    etree.strip_tags(root, etree.Entity)
    for element in root.iter("{*}image", "{*}feImage"):
        for name, value in element.attrib.items():
            if name.endswith("href") and not value.startswith(("data:image/png;", "data:image/jpeg;")):
                del element.attrib[name]
    family = "Noto Serif"
    return bytes(
        svg_to_bytes(
            etree.tostring(root, encoding="unicode"),
            background="#ffffff",
            width=_DRAWING_PIXELS,
            height=_DRAWING_PIXELS,
            dpi=96,
            font_dirs=[str(asset("fonts"))],
            font_family=family,
            serif_family=family,
            sans_serif_family=family,
            monospace_family="Noto Sans Mono",
        )
    )

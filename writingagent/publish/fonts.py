"""Where fonts are: the shipped ones, and others for what those lack."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..domain.assets import asset
from ..domain.errors import BadInput
from .wording import variety

SERIF = ("Regular", "Italic", "Bold", "BoldItalic")
# TrueType outlines only, with book faces first.
_CHINESE = (
    "songti.ttc", "simsun.ttc", "uming.ttc", "mingliu.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "msyh.ttc",
    "stheiti light.ttc", "droidsansfallbackfull.ttf", "simsunb.ttf", "hanamina.ttf", "hanaminb.ttf",
)  # fmt: skip
_JAPANESE = ("ipaexm.ttf", "ipam.ttf", "takaomincho.ttf", "yumin.ttf", "msmincho.ttc", "msgothic.ttc", "ipag.ttf")
_OTHERS = (
    "nanummyeongjo.ttf", "batang.ttc", "malgun.ttf", "applemyungjo.ttf", "dejavuserif.ttf", "dejavusans.ttf",
    "notosanssymbols-regular.ttf", "notosanssymbols2-regular.ttf", "notosansmath-regular.ttf", "seguisym.ttf",
    "apple symbols.ttf", "arial unicode.ttf", "symbola_hint.ttf", "times.ttf", "times new roman.ttf",
)  # fmt: skip


def serif(style: str = "Regular") -> Path:
    return asset("fonts", f"NotoSerif-{style}.ttf")


def monospaced() -> Path:
    return asset("fonts", "NotoSansMono-Regular.ttf")


def fallbacks(language: str, named: str = "") -> Iterator[Path]:
    """Yield the font named in the settings, then the system's. The system is searched only if it comes to that."""
    if named:
        if not (path := Path(named).expanduser()).is_file():
            raise BadInput(f"pdf_font names {path}, which is not there. Give the path of a .ttf or .ttc file.")
        yield path
    folders = (
        "/usr/share/fonts",
        "/usr/local/share/fonts",
        "~/.local/share/fonts",
        "~/.fonts",
        "/System/Library/Fonts",
        "/Library/Fonts",
        "~/Library/Fonts",
        "$WINDIR/Fonts",
        "~/AppData/Local/Microsoft/Windows/Fonts",
    )
    found = {
        path.name.lower(): path
        for folder in folders
        for path in Path(os.path.expandvars(folder)).expanduser().rglob("*.[tT][tT][fFcC]")
    }
    names = (*_JAPANESE, *_CHINESE) if variety(language) == "ja" else (*_CHINESE, *_JAPANESE)
    yield from (found[name] for name in (*names, *_OTHERS) if name in found)

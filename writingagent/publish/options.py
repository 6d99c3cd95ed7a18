"""What every format is told besides the book."""

from msgspec import Struct


class Options(Struct, frozen=True):
    """`pictures` is the folder beside the file, for a format that cannot hold its own."""

    trim: str = "auto"
    font: str = ""
    pictures: str = ""

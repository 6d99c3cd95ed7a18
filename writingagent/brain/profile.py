"""`profile.md`: facts about the author that hold for every book."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict

from . import files
from .pages import amend_page, read_fields, split_page

if TYPE_CHECKING:
    from .home import Home


class Profile(Struct, frozen=True):
    """`name` is the byline, and `rights` is who holds the copyright, if that is someone else."""

    name: str = ""
    bio: str = ""
    publisher: str = ""
    rights: str = ""
    website: str = ""
    email: str = ""
    phone: str = ""
    address: str = ""


def profile_path(home: "Home") -> Path:
    return home.user_folder / "profile.md"


def read_profile(home: "Home") -> Profile:
    path = profile_path(home)
    front, _ = split_page(files.read(path), path)
    return read_fields({"name": front.get("author", "")} | front, Profile, path)


def profile_facts(home: "Home") -> dict[str, str]:
    """Return every fact, and as `notes` the body of the page."""
    path = profile_path(home)
    return asdict(read_profile(home)) | {"notes": split_page(files.read(path), path)[1].strip()}


def update_profile(home: "Home", facts: Mapping[str, str]) -> None:
    """Set some of `profile_facts`, and keep the rest of the page."""
    path = profile_path(home)
    fields = {name: value for name, value in facts.items() if name != "notes"}
    files.update(path, lambda text: amend_page(text, path, fields, facts.get("notes")))

"""The keyword pack, which the audit, the promotional copy and the exports' metadata share."""

from pathlib import Path

from msgspec import Struct, to_builtins

from ..brain import files
from ..brain.pages import read_fields, render_page, split_page
from ..brain.project import Project


class Keywords(Struct, frozen=True):
    keyword: str = ""
    secondary: tuple[str, ...] = ()
    description: str = ""
    x_hashtags: tuple[str, ...] = ()
    linkedin_hashtags: tuple[str, ...] = ()


def keywords_path(project: Project) -> Path:
    return project.folder / "promo" / "keywords.md"


def read_keywords(project: Project) -> Keywords:
    path = keywords_path(project)
    return read_fields(split_page(files.read(path), path)[0], Keywords, path)


def keywords_page(pack: Keywords) -> str:
    return render_page(to_builtins(pack), "Edit the fields above. The audit, the posts and the exports use them.")

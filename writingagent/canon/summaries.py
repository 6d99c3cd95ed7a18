"""`summaries/`: a page for each unit, which also records which text canon has read."""

from pathlib import Path

from ..brain import files
from ..brain.pages import render_page, split_page
from ..domain.canon import Summary
from ..domain.errors import Damaged
from .pages import mark_of, parts


def read_summary(path: Path) -> Summary:
    text = ""
    try:
        text = files.read(path)
        front, body = split_page(text, path)
    except Damaged as error:
        return Summary(parts(text)[1].strip(), by_author=True, problem=str(error))
    body = body.strip()
    by_author = bool(body) and front.get("mark") != mark_of(body)
    return Summary(body, str(front.get("read", "")), str(front.get("renamed", "")), by_author)


def write_summary(path: Path, summary: Summary) -> None:
    front = {"unit": path.stem, "read": summary.read, "renamed": summary.renamed}
    front["mark"] = "" if summary.by_author else mark_of(summary.text.strip())
    files.write(path, render_page({key: value for key, value in front.items() if value}, summary.text))

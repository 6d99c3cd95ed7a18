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
    names = front.get("names")
    names = {old: str(new) for old, new in names.items() if old.strip()} if isinstance(names, dict) else {}
    return Summary(body, str(front.get("read", "")), by_author, str(front.get("renamed", "")), names)


def write_summary(path: Path, summary: Summary) -> None:
    front = {"unit": path.stem, "read": summary.read, "renamed": summary.renamed, "names": summary.names}
    front["mark"] = "" if summary.by_author else mark_of(summary.text.strip())
    page = render_page({key: value for key, value in front.items() if value}, summary.text)
    old = read_summary(path)
    if old.by_author and not old.read and old.text != summary.text.strip():
        # Nothing shows that this is a summary, so if it lies at the far end of a link it is left there as it is.
        files.write(path, page)
    else:
        files.update(path, lambda _: page)

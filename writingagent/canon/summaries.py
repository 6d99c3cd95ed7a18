"""`summaries/`: a page for each unit, which also records which text canon has read."""

from pathlib import Path

from ..brain import files
from ..brain.copies import keep_copy
from ..brain.pages import amend_page, split_page
from ..domain.canon import Summary
from ..domain.errors import Damaged
from .pages import mark_of, parts


def read_summary(path: Path) -> Summary:
    try:
        return _parse(files.read(path), path)
    except Damaged as error:
        return Summary(by_author=True, problem=str(error))


def _parse(text: str, path: Path) -> Summary:
    try:
        front, body = split_page(text, path)
    except Damaged as error:
        return Summary(parts(text)[1].strip(), by_author=True, problem=str(error))
    body = body.strip()
    by_author = bool(body) and front.get("mark") != mark_of(body)
    names = front.get("names")
    names = {old: str(new) for old, new in names.items() if old.strip()} if isinstance(names, dict) else {}
    return Summary(body, str(front.get("read", "")), by_author, str(front.get("renamed", "")), names)


def write_summary(path: Path, summary: Summary) -> None:
    """A summary of the author's is kept before other words replace it. A broken page is left for them to mend."""

    def amended(text: str) -> str:
        old = _parse(text, path)
        if old.problem:
            return text
        if old.by_author and old.text != summary.text.strip():
            keep_copy(path.parent.parent, path, text)
        front = _front(path, summary)
        if summary.names:
            front["names"] = dict.fromkeys(old.names) | summary.names
        return amend_page(text, path, front, summary.text)

    old = read_summary(path)
    if path.is_symlink() and old.by_author and not old.read and old.text != summary.text.strip():
        # Nothing shows that the far end of this link is a summary, so it is left there as it is.
        return files.write(path, amended(""))
    files.update(path, amended)


def count_as_read(path: Path, read: str) -> None:
    """Let a summary stand for another text, which differs only by a rename. Nothing else on its page changes."""
    files.update(path, lambda text: amend_page(text, path, {"read": read, "renamed": None}))


def remove_summary(path: Path) -> None:
    """Delete a summary. A page that holds anything of the author's is kept first."""
    text = files.read(path)
    summary = _parse(text, path)
    if text.strip() and (summary.by_author or text != amend_page("", path, _front(path, summary), summary.text)):
        keep_copy(path.parent.parent, path, text)
    path.unlink(missing_ok=True)


def _front(path: Path, summary: Summary) -> dict[str, object]:
    mark = "" if summary.by_author else mark_of(summary.text.strip())
    front = {"unit": path.stem, "read": summary.read, "renamed": summary.renamed, "names": summary.names, "mark": mark}
    return {key: value or None for key, value in front.items()}

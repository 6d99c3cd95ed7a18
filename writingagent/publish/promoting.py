"""`promo/`: the audit's report and the promotional files. Nothing is ever posted."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..brain import files
from ..brain.project import Project
from ..domain.anchors import Anchor, Remark
from ..text.anchors import anchor_of
from . import drafted
from .audit import audit
from .book import DEMO_LABEL, Book
from .keywords import Keywords, keywords_page, keywords_path
from .pasting import PLATFORMS, paste_ready
from .reports import Report, saved


def seo_report(project: Project, book: Book, pack: Keywords, notes: Sequence[str] = ()) -> Report:
    drafted.refresh(project, keywords_path(project), keywords_page(pack))
    checks = audit(book, pack)
    missed = [
        Remark("To mend", f"{c.name}: {c.found}.", _anchor(project, c.unit, c.quote), c.fix, unit=c.unit)
        for c in checks
        if not c.passed
    ]
    passed = [Remark("In order", f"{check.name}: {check.found}.") for check in checks if check.passed]
    facts = {
        "Score": f"{round(100 * len(passed) / len(checks))} of 100",
        "Keyword": pack.keyword,
        "Also searched for": ", ".join(pack.secondary),
        "Description": pack.description,
        "Hashtags": " ".join(dict.fromkeys((*pack.x_hashtags, *pack.linkedin_hashtags))),
    }
    summary = (
        f"{len(passed)} of {len(checks)} checks pass for “{pack.keyword}”. The pack is in {keywords_path(project)}"
    )
    metrics = {name: value for name, value in facts.items() if value}
    return saved(project, "seo", Report("Search audit", summary, (*missed, *passed), {}, metrics, tuple(notes)))


def save_copy(project: Project, book: Book, texts: Mapping[str, str], kinds: Sequence[str]) -> dict[str, Path]:
    """Write the posts, and the pages for the platforms among `kinds`. A file that the author edited gets a sibling."""
    folder = project.folder / "promo"
    label = f"\n\n{DEMO_LABEL}" if project.demo else ""
    wanted = {kind: (folder / f"{kind}.md", f"{text}{label}\n") for kind, text in texts.items()}
    for platform in (kind for kind in kinds if kind in PLATFORMS):
        wanted[platform] = folder / f"{platform}.html", paste_ready(book, platform)
        for name, picture in book.pictures.items():
            files.write(folder / "images" / name, picture.data)
    paths = {}
    for kind, (path, text) in wanted.items():
        while not drafted.refresh(project, path, text):
            path = path.with_stem(f"{path.stem}-new")
        paths[kind] = path
    return paths


def _anchor(project: Project, number: int, quote: str) -> Anchor:
    if not (number and quote):
        return Anchor(quote)
    unit = project.unit(number)
    return anchor_of(project.manuscript.text(unit), quote, unit.id)

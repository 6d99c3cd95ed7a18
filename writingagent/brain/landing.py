"""Carrying out a step, which is the only writing of the book. Doing any part of it twice does no harm."""

import os
from contextlib import suppress

from msgspec.structs import replace

from ..domain.book import Unit
from ..domain.changes import UNLISTED
from ..domain.errors import Conflict, Damaged
from ..domain.fingerprints import digest
from ..text.trace import Splice, spliced, traced
from . import files
from .bases import Bases
from .project import Project
from .steps import Rewrite, Step, Steps, Swap, rearranged


def land(project: Project, step: Step) -> None:
    """Write the step down, and then carry it out. One write needs no record, since it is all or nothing."""
    steps = Steps(project.folder)
    if step.origin not in UNLISTED or len((*step.swaps, *step.pages, *step.papers)) > 1:
        files.save(steps.pending, step)
    _carry_out(project, step)


def recover(project: Project) -> None:
    """Finish a step that was cut short, and leave word of it."""
    steps = Steps(project.folder)
    if steps.pending.exists():
        with project.writing():
            if step := files.load(steps.pending, Step):
                _check(project, step)
                project.notice(f"A change was cut short, and has now been finished: {step.what.rstrip('.')}.")
                _carry_out(project, step)


def _check(project: Project, step: Step) -> None:
    units = {*(unit.id for unit in (*step.before, *step.after)), *(swap.unit for swap in step.swaps)}
    named = [
        *(name for move in step.moves for name in move),
        *(f"versions/{name}" for name in units),
        *(f"reviews/{paper.review.id}" for paper in step.papers),
    ]
    inner = all(files.is_inner(rewrite.page) for rewrite in step.pages)
    if not inner or not all(files.within(project.folder, name) for name in named):
        pending = Steps(project.folder).pending
        raise Damaged(f"{pending} names files outside its project, and is not carried out. Delete it.")


def _carry_out(project: Project, step: Step) -> None:
    steps = Steps(project.folder)
    known = {unit.id: unit for unit in (*step.before, *project.units, *step.after)}
    swaps = [(known.get(swap.unit) or Unit(swap.unit, ""), swap) for swap in step.swaps]
    for unit, swap in swaps:
        if swap.after:
            _put(project, unit, swap)
    paths = dict(project.manuscript.paths()) if any(not swap.after for swap in step.swaps) else {}
    if step.before != step.after:
        project.change_outline(lambda now: rearranged(now, step.before, step.after))
    for unit, swap in swaps:
        if swap.before and not swap.after:
            # A file that was edited between a crash and now is the author's last word, and stays.
            path = paths.get(unit.id)
            if path and digest(files.read(path).strip("\n")) == project.history(unit)[swap.before].digest:
                path.unlink()
            project.manuscript.set_head(unit, 0)
    for rewrite in step.pages:
        _rewrite(project, rewrite)
    for source, target in ((project.folder / a, project.folder / b) for a, b in step.moves):
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
    if step.sizes:
        units, words = step.sizes[1]
        project.change_plan(lambda plan: replace(plan, units=units, words=words))
    for paper in step.papers:
        if paper.review.answer:
            project.reviews.close(paper.review, paper.review.answer, refused=paper.change)
        else:
            project.reviews.open(paper.review, paper.body, paper.change)
    if step.origin not in UNLISTED and (step.changes_anything or (step.request and step.papers)):
        steps.save(replace(step, papers=()))
    steps.pending.unlink(missing_ok=True)


def _put(project: Project, unit: Unit, swap: Swap) -> None:
    """A file that no longer holds the text from before is left. It is then taken in as a save from a stale editor."""
    history, manuscript = project.history(unit), project.manuscript
    if swap.draft:
        if progress := project.progress(unit):
            progress.current, progress.accepted = swap.after, False
            project.save_progress(unit, progress)
        return
    relinked = swap.link and _relink(project, unit, swap.link)
    chapter = manuscript.chapter(unit)
    if not chapter or relinked or (swap.before and chapter.digest == history[swap.before].digest):
        with suppress(Conflict):
            files.write(
                manuscript.path(unit), history.text(swap.after) + "\n", replacing=chapter.saved if chapter else ""
            )
    manuscript.set_head(unit, swap.after)


def _relink(project: Project, unit: Unit, link: str) -> bool:
    """Make a unit's file a link again, if what it led to still holds a text of that unit. Return whether it is."""
    path = project.manuscript.path(unit)
    target, known = path.parent / link, {version.digest for version in project.history(unit).versions}
    if not target.is_file() or digest(files.read(target).strip("\n")) not in known:
        project.notice(f"{path} is no longer a link to {link}, which has changed or gone since.")
        return False
    if not os.path.lexists(path):
        path.symlink_to(link)
    return path.is_symlink()


def _rewrite(project: Project, rewrite: Rewrite) -> None:
    bases = Bases(project.folder)
    before, after = bases.text(rewrite.before), bases.text(rewrite.after)
    if before is None or after is None:
        return

    def changed(now: str) -> str:
        """If the page was saved meanwhile, only the edits whose words are still there are made.

        Beyond a link, which may have come with someone else's project, nothing is written that was not read first.
        """
        if now in (before, after):
            return after
        if not files.within(project.folder, rewrite.page):
            return now
        since = traced(before, now)
        made = {splice[:2] for splice in since.splices}
        wanted = [s for s in traced(before, after).splices if s[:2] not in made]
        return spliced(now, [Splice(*span, s.text) for s in wanted if (span := since.carry(s.start, s.end))])

    files.update(project.folder / rewrite.page, changed)

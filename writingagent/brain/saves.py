"""The author's own saves, as changes: from the app's editor, and from one outside that had an older text."""

from datetime import UTC, datetime, timedelta
from textwrap import shorten

from ..domain.book import Unit
from ..domain.changes import Change, Instate, Origin, Source
from ..domain.fingerprints import digest
from ..text.anchors import edits_between
from ..text.paragraphs import one_line
from . import files
from .bases import Bases
from .changes import Landed, Waiting, submit
from .landing import recover
from .locator import Locator, is_unit
from .project import Project
from .restructuring import reshaping
from .steps import REQUEST, Steps

# An editor that lacks an older change than this has more likely had it cut than missed it, so the author is asked.
_LATELY = timedelta(days=1)


def save(
    project: Project, page: str, text: str, why: str = "edited", *, base: str | None = None, origin: Origin = "typing"
) -> Landed | Waiting:
    """Make the edits that turn `base` into `text`, in the page as it now stands."""
    with project.writing():
        now = Locator(project).text(page)
        base = now if base is None else base
        if is_unit(page):
            base, text = base.strip("\n"), text.strip("\n")
        if base != now:
            Bases(project.folder).keep(base)
        edits = edits_between(base, text, page)
        if origin == "edit" and edits:
            words = one_line(edits[0].text) or one_line(edits[0].anchor.quote)
            why += f": {'' if edits[0].text.strip() else 'cut '}“{shorten(words, 48, placeholder='…')}”"
        return submit(project, Change(origin, why, edits))


def take_in(project: Project) -> list[Unit]:
    """Finish what was cut short, and make versions of what was saved from outside. Return the units that changed."""
    recover(project)
    changed = project.manuscript.take_in_edits()
    written, listed = project.manuscript.paths(), {unit.id for unit in project.units}
    request = REQUEST.set("")
    try:
        for unit in project.units:
            if unit.id in written and project.history(unit).stale:
                _merge(project, unit)
                changed.append(unit)
        for name in sorted(written.keys() - listed):
            changed += _merge_joined(project, name)
    finally:
        REQUEST.reset(request)
    return list({unit.id: unit for unit in changed}.values())


def _merge(project: Project, unit: Unit) -> None:
    """Bring back the changes that a save hid, and make the save's own edits on top of them."""
    history, name = project.history(unit), project.name_of(unit)
    with project.writing():
        if not (stale := history.stale) or not (saved := project.manuscript.current(unit)):
            return
        base, hidden = history[stale[0]], history[stale[1]]
        reshaped = reshaping(project, unit, base.number, hidden.number)
        text, before = history.text(saved.number), history.recalled(base.number)
        if not history.intact(hidden.number) or (reshaped and _is_reverted(project, *reshaped)):
            return history.set_head(saved.number)
        if not reshaped and saved.digest == base.digest:
            project.notice(
                f"{name.capitalize()} was saved as it stood at version {base.number}. If that was not meant, "
                f"`restore --chapter {unit.number} --v {hidden.number}` brings back the later text."
            )
            return history.set_head(saved.number)
        if not reshaped and datetime.now(UTC) - datetime.fromisoformat(hidden.at) > _LATELY:
            reason = (
                f"{name.capitalize()} was saved from outside without these earlier changes. Accept any that you want."
            )
            edits = edits_between(before, history.text(hidden.number), unit.id)
            if submit(
                project, Change("merge", reason, edits, sources=(Source(unit.id, hidden.number),)), "ask"
            ).waiting:
                project.notice(f"{name.capitalize()} was saved without some earlier changes. They wait in `review`.")
            return history.set_head(saved.number)
        change = Change(
            "rebase" if reshaped else "merge",
            f"Merge a save of {name} with the changes that its editor had not seen",
            edits_between(before, text, unit.id),
            (Instate(unit.id, hidden.number),),
            (Source(unit.id, saved.number),),
        )
        _merged(project, change, name, "" if reshaped else "If you meant it as it was saved, `undo`.")


def _merge_joined(project: Project, unit: str) -> list[Unit]:
    """The file of a unit that was joined to another has been saved again. Its edits go to where its words are now."""
    with project.writing():
        joins = [step for step in Steps(project.folder).in_force() if step.shape == "join"]
        step = next((step for step in reversed(joins) if step.swaps[1].unit == unit), None)
        history, path = project.history(unit), project.manuscript.paths().get(unit)
        if not step or not path or not history.intact(base := step.swaps[1].before):
            return []
        earlier = [v.number for v in history.versions if v.origin == "outside" and v.number > base]
        text = files.read(path).strip("\n")
        if earlier and history[earlier[-1]].digest != digest(text):
            base = earlier[-1]
        edits = edits_between(history.text(base), text, unit)
        if any(each.state == "gone" for each in Locator(project).placed(edits)):
            return []
        saved = history.add(text, "outside", "edited outside the app", parent=base)
        history.set_head(saved.number)
        title = next(old.title for old in step.before if old.id == unit)
        reason = f"Merge a save of “{title}” into the chapter that it had been joined to"
        change = Change("rebase", reason, edits, (Instate(unit, 0),), (Source(unit, saved.number),))
        landed = _merged(project, change, f"“{title}”", f"Its words are no longer in {path.name}.")
        return [listed for listed in project.units if isinstance(landed, Landed) and listed.id in landed.versions]


def _merged(project: Project, change: Change, name: str, then: str) -> Landed | Waiting:
    outcome = submit(project, change)
    clashes = " Where they clash yours stand, and the others wait in `review`." if outcome.waiting else ""
    project.notice(
        f"{name[0].upper()}{name[1:]} was saved without its latest changes, as an editor with an older text would. "
        f"Your edits were merged with them.{clashes} Reload it there. {then}".rstrip()
    )
    return outcome


def _is_reverted(project: Project, joined: set[str], split: set[str]) -> bool:
    """Whether the outline has gone back too, as it does when git checks out an earlier commit."""
    listed = {unit.id for unit in project.units}
    return joined <= listed and all(name not in listed and project.history(name).head for name in split)

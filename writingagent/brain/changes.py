"""The one door: every change to the book is submitted here, and lands as one step or waits for the author."""

import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..domain.changes import AUTHORS, ENGINES, GUARDED, UNLISTED, Change, Edit, Source
from ..domain.critique import Review
from ..domain.fingerprints import digest
from ..text.anchors import edits_between, edits_of
from ..text.excerpts import excerpts
from ..text.paragraphs import paragraph_spans
from ..text.trace import Splice, spliced
from .authorship import is_authors
from .bases import Bases
from .history import as_read_back, now
from .landing import land, recover
from .locator import Locator, Placed, is_unit
from .project import Project
from .restructuring import committed_version, restructured
from .steps import REQUEST, Paper, Rewrite, Step, Steps, Swap

# The engine and the author both write these, and a rename takes them along with the text.
_SHARED_PAGES = ("plan.md", "outline.md")
_CLASHED = "The text has changed here since this was proposed, so these were left."
_OVERRULED = "This text was changed elsewhere while you edited it. Your words stand; these are the others."


class Landed(Struct, frozen=True):
    """`step` is 0 if there is nothing to undo. `made` edits were made, and `lost` ones have no place any more.

    `versions` are the units' new ones and `pages` the other pages that changed. `waiting` is what is left to decide.
    """

    step: int = 0
    versions: dict[str, int] = {}
    pages: tuple[str, ...] = ()
    made: int = 0
    lost: int = 0
    waiting: Review | None = None


class Waiting(Struct, frozen=True):
    """Nothing was changed."""

    waiting: Review


class Verdict(Struct, frozen=True):
    """The author's answer to a review. What is submitted with it is what they accepted."""

    review: Review
    refused: tuple[Edit, ...] = ()
    undecided: tuple[Edit, ...] = ()


def submit(project: Project, change: Change, consent: Verdict | Literal["given", "ask", ""] = "") -> Landed | Waiting:
    """Land a change, or leave it as a review: if asked to, or if it would touch the author's words without consent.

    Its edits are rebased on the text as it stands. Those that clash with what was done since wait for the author.
    """
    with project.writing():
        recover(project)
        change = replace(change, id=change.id or os.urandom(6).hex())
        what = f"Revise: {change.instruction}" if change.origin == "revision" and change.instruction else change.reason
        step = Step(Steps(project.folder).next_number(), what, now(), change.origin, change.id)
        step = replace(step, remarks=change.remarks, undoes=change.undoes, request=REQUEST.get())
        step, heads = restructured(project, change, step) if change.steps else (step, {})
        locator = Locator(project, heads)
        placed = locator.placed(change.edits)
        making, held = _divided(project, locator, change, placed, consent)
        waiting = _anchored(locator, change, placed, held)
        if waiting and not (making or change.steps or change.undoes or isinstance(consent, Verdict)):
            return Waiting(_leave(project, locator, replace(change, edits=waiting)))
        texts = _texts(locator, (placed[index] for index in making))
        routes = {(change.edits[index].anchor.page, placed[index].page) for index in making}
        step = _with_texts(project, locator, change, step, heads, texts, routes)
        renames = bool(making) or not (change.edits or isinstance(consent, Verdict))
        rest = replace(change, edits=waiting, steps=(), undoes=(), names={} if renames else change.names)
        if overruled := _overruled(locator, placed, making, texts):
            sources = tuple(Source(page, locator.version(page)) for page in texts if is_unit(page))
            rest = Change("merge", _OVERRULED, (*overruled, *waiting), sources=tuple(s for s in sources if s.version))
        elif waiting and all(placed[index].state != "fits" for index in held):
            rest = replace(rest, reason=f"{_CLASHED} {change.reason.removeprefix(_CLASHED).strip()}")
        papers = []
        if isinstance(consent, Verdict):
            answer = "accepted in part" if change.edits and (consent.refused or consent.undecided) else "accepted"
            answered = replace(consent.review, answer=answer if change.edits else "rejected")
            papers.append(Paper(answered, replace(change, edits=consent.refused)))
            rest = replace(rest, edits=(*rest.edits, *consent.undecided))
        if rest.edits:
            papers.insert(0, _paper(project, locator, rest, texts))
        step = replace(step, papers=tuple(papers), names=change.names if renames else {})
        land(project, step)
        return Landed(
            step=step.number if step.changes_anything and step.origin not in UNLISTED else 0,
            versions={swap.unit: swap.after for swap in step.swaps},
            pages=tuple(rewrite.page for rewrite in step.pages),
            made=len(making),
            lost=len(placed) - len(making) - len(held),
            waiting=papers[0].review if rest.edits else None,
        )


def needs_consent(project: Project, change: Change) -> bool:
    """Whether the change, submitted now, would wait because it touches the author's words."""
    locator = Locator(project)
    return change.origin in GUARDED and bool(_guarded(project, locator, locator.placed(change.edits)))


def proposal(project: Project, unit: str, base: int, version: int, reason: str) -> Change:
    """Return the change that turns one version of a unit into another that the engine has made of it."""
    history = project.history(unit)
    made, edits = history[version], edits_between(history.text(base), history.text(version), unit)
    return Change(made.origin, reason, edits, sources=(Source(unit, version),), instruction=made.instruction)


def _divided(
    project: Project, locator: Locator, change: Change, placed: Sequence[Placed], consent: object
) -> tuple[list[int], list[int]]:
    """Return the indexes of the edits to make, and of those that must wait. The rest have no place."""
    fits = [n for n, each in enumerate(placed) if each.state == "fits"]
    if change.origin in AUTHORS and not consent:
        making = list(fits)
        for n in (n for n, each in enumerate(placed) if each.state in ("clashes", "cut")):
            making += [] if any(_overlap(placed[n], placed[other]) for other in making) else [n]
        return sorted(making), [n for n, each in enumerate(placed) if each.state != "gone" and n not in making]
    # A name that has been changed since is no longer there to rename.
    held = {n for n, each in enumerate(placed) if each.state == "clashes" and change.origin != "rename"}
    if consent == "ask":
        held.update(fits)
    elif not consent and change.origin in GUARDED:
        guarded = _guarded(project, locator, placed) | {n for n in fits if change.edits[n].doubt}
        # The edits of a rename stand alone. Any others were made to go together.
        prose = [n for n in fits if is_unit(placed[n].page)]
        apart = change.origin == "rename" and not (prose and guarded.issuperset(prose))
        held.update(guarded if apart else fits if guarded or held else ())
    return [n for n in fits if n not in held], sorted(held)


def _guarded(project: Project, locator: Locator, placed: Sequence[Placed]) -> set[int]:
    """Return the edits that change or move a paragraph with words of the author's, or give one a new neighbour."""
    locked = {unit.id for unit in project.units if unit.locked}
    found = set[int]()
    pages = defaultdict[str, list[int]](list)
    for index, each in enumerate(placed):
        if each.state == "fits":
            pages[each.page].append(index)
    for page, indexes in pages.items():
        if not is_unit(page):
            found.update(() if page in _SHARED_PAGES else indexes)
        elif number := locator.version(page):
            text, version = locator.text(page), project.history(page)[number]
            spans = paragraph_spans(text) or [(0, 0)]
            starts, ends = [start for start, _ in spans], [end for _, end in spans]
            for index in indexes:
                start, end, new = placed[index].splice
                first, last = bisect_left(ends, start), bisect_right(starts, end) - 1
                if "\n" in new + text[start:end] or first > last or (not new.strip() and (start, end) in spans):
                    first, last = bisect_right(starts, start - 1) - 1, bisect_left(ends, end + 1)
                reach = starts[min(max(0, first), len(spans) - 1)], ends[max(0, min(last, len(spans) - 1))]
                if is_authors(version, reach, locked=page in locked):
                    found.add(index)
    return found


def _overlap(a: Placed, b: Placed) -> bool:
    return a.page == b.page and a.splice.start < b.splice.end and b.splice.start < a.splice.end


def _by_page(placed: Iterable[Placed]) -> dict[str, list[Splice]]:
    pages = defaultdict[str, list[Splice]](list)
    for each in placed:
        pages[each.page].append(each.splice)
    return pages


def _texts(locator: Locator, placed: Iterable[Placed]) -> dict[str, str]:
    texts = {page: spliced(locator.text(page), splices) for page, splices in _by_page(placed).items()}
    return {page: as_read_back(text) if is_unit(page) else text for page, text in texts.items()}


def _anchored(locator: Locator, change: Change, placed: Sequence[Placed], indexes: Sequence[int]) -> tuple[Edit, ...]:
    """Return those of the edits, anchored afresh in the text as it stands."""
    pages = _by_page(placed[index] for index in indexes)
    edits = {page: iter(edits_of(locator.text(page), splices, page)) for page, splices in pages.items()}
    return tuple(replace(next(edits[placed[n].page]), doubt=change.edits[n].doubt) for n in indexes)


def _overruled(
    locator: Locator, placed: Sequence[Placed], making: Sequence[int], texts: dict[str, str]
) -> tuple[Edit, ...]:
    """Return the edits that would bring back what the author's own edits have taken the place of."""
    clashed = dict.fromkeys(placed[n].page for n in making if placed[n].state != "fits")
    others = _texts(locator, (placed[n] for n in making if placed[n].state == "fits"))
    return tuple(
        edit for page in clashed for edit in edits_between(texts[page], others.get(page, locator.text(page)), page)
    )


def _with_texts(
    project: Project,
    locator: Locator,
    change: Change,
    step: Step,
    heads: dict[str, int],
    texts: dict[str, str],
    routes: set[tuple[str, str]],
) -> Step:
    """Save each new text, and return the step that puts them in place.

    `routes` pair the page that an edit was made in with the one that it lands in.
    """
    bases, pages, heads = Bases(project.folder), [], dict(heads)
    for page, text in texts.items():
        if text == locator.text(page):
            continue
        if is_unit(page):
            sources = tuple(source for source in change.sources if (source.unit, page) in routes)
            heads[page] = _version(project, replace(change, sources=sources), page, locator.version(page), text)
        else:
            pages.append(Rewrite(page, bases.keep(locator.text(page)), bases.keep(text)))
    listed = {unit.id: unit for unit in project.units}
    swaps = []
    for unit, after in heads.items():
        before = committed_version(project, unit)
        progress = project.progress(listed[unit]) if after and not before and unit in listed else None
        if progress and progress.drafts and change.origin != "draft" and step.shape == "edits":
            swaps.append(Swap(unit, progress.current or progress.drafts[0], after, draft=True))
        else:
            swaps.append(Swap(unit, before, after, link="" if before and after else _link(project, step, unit)))
    return replace(step, swaps=tuple(swaps), pages=tuple(pages))


def _link(project: Project, step: Step, unit: str) -> str:
    if (path := project.manuscript.paths().get(unit)) and path.is_symlink():
        return str(path.readlink())
    undone = filter(None, map(Steps(project.folder).get, step.undoes))
    return next((swap.link for other in undone for swap in other.swaps if swap.unit == unit), "")


def _version(project: Project, change: Change, unit: str, parent: int, text: str) -> int:
    history, mark = project.history(unit), digest(text)
    own = [history[n] for name, n in change.sources if name == unit and history.intact(n)]
    for source in own:
        if source.digest == mark and parent in (version.number for version in history.lineage(source.parent)):
            return source.number
    lenders = [
        project.history(name).lender(n, named=True) for name, n in change.sources if project.history(name).intact(n)
    ]
    if change.origin in AUTHORS and not lenders:
        lenders = project.manuscript.lenders(project.unit(unit), text, history.recalled(parent) if parent else "")
    twin = next((source for source in own if source.digest == mark), None)
    # No gate sees a small change, so what the critic said of the text before it still stands.
    small = history[parent] if parent and not own and change.origin in ("patch", "rename") else None
    judged = twin or small
    return history.add(
        text,
        change.origin,
        change.reason,
        parent=parent,
        lenders=lenders,
        spans=twin.spans if twin and change.origin not in ENGINES else (),
        patch=bool(small),
        instruction=change.instruction,
        model=change.model,
        usd=change.usd,
        caveats=judged.caveats if judged else (),
        critique=judged and judged.critique,
    ).number


def _leave(project: Project, locator: Locator, change: Change) -> Review:
    """Open a review of the change, unless a run that was killed has opened it already."""
    for review in project.reviews.waiting():
        if review.kind == "diff" and (known := project.reviews.change(review)) and known.edits == change.edits:
            return review
    paper = _paper(project, locator, change, {})
    project.reviews.open(paper.review, paper.body, change)
    return paper.review


def _paper(project: Project, locator: Locator, change: Change, texts: dict[str, str]) -> Paper:
    """`texts` are the pages that are about to change. The page is for reading: the edits are kept beside it."""
    titles = {unit.id: unit.title for unit in project.units}
    pages = list(dict.fromkeys(edit.anchor.page for edit in change.edits))
    known = {digest(text): text for page in pages for text in (locator.text(page), texts.get(page, ""))}
    for page in (page for page in pages if not is_unit(page)):
        Bases(project.folder).keep(locator.text(page))
    lines = [f"# A change to {', '.join(titles.get(page, page) for page in pages[:3])}{' and more' * (len(pages) > 3)}"]
    lines.append(change.reason)
    for number, edit in enumerate(change.edits, 1):
        anchor = edit.anchor
        text = known.get(anchor.basis)
        start = len(anchor.before) if text is None else anchor.start
        text = anchor.before + anchor.quote + anchor.after if text is None else text
        shown = excerpts(text, [Splice(start, start + len(anchor.quote), edit.text)])[0]
        lines += [f"## Change {number}, in {titles.get(anchor.page, anchor.page)}", edit.doubt]
        lines += ["Before:", _quoted(shown.before), "After:", _quoted(shown.after)]
    version = next((number for _, number in change.sources), 0) if len(pages) == 1 else 0
    review = project.reviews.new("diff", change.reason, tuple(filter(is_unit, pages)), version)
    return Paper(review, change, "\n\n".join(filter(None, lines)))


def _quoted(passage: str) -> str:
    return "> " + (passage or "(nothing)").replace("\n", "\n> ")

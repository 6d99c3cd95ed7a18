"""Canon follows a rename that has landed, and follows it back when it is undone."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..brain.bases import Bases
from ..brain.changes import submit
from ..brain.pages import amend_page
from ..brain.project import Project
from ..brain.steps import Step, Steps, Swap
from ..domain.anchors import Span
from ..domain.canon import Fact
from ..domain.changes import ENGINES
from ..domain.fingerprints import digest
from ..text.quotes import locate
from ..text.trace import traced
from .pages import WIKILINK, fact_on, mark_of, parts, plain, rewrite
from .recording import filed, filed_path
from .rewording import Face, Rewording, rewording_for
from .store import Canon
from .summaries import count_as_read, write_summary


def follow_names(canon: Canon, step: Step) -> None:
    """Follow a part of a rename, or its undoing. Doing so twice does no harm."""
    if step.names:
        rewording = rewording_for(canon, step)
        _reword_facts(canon, rewording)
        _reword_summaries(canon, rewording)
        _reword_requests(canon.project, rewording)
        for before, after in rewording.pages:
            _rename_page(canon, before, after)
        _follow_waiting(canon.project, step, rewording)
    _follow_chapters(canon, [swap for swap in step.swaps if swap.before and swap.after and not swap.draft])
    _follow_pages(canon.project, step)


def _reword_facts(canon: Canon, rewording: Rewording) -> None:
    """The author's lines are not touched: they change by edits, as the chapters do."""
    words = rewording.table()
    marks = {mark_of(before): mark_of(after) for (_, before), after in words.items()}
    overruled = {fact.mark for entity in canon.entities() for fact in entity.facts if fact.by_author}

    def reworded(fact: Fact) -> Fact:
        statement, named, value = (
            words.get((fact.unit, text), text) for text in (fact.statement, fact.named, fact.value)
        )
        # A line that the author has reworded is tied by its mark to the fact that it replaced.
        mark = fact.mark if fact.mark in overruled or statement == fact.statement else mark_of(statement)
        repeats = fact.repeats if fact.repeats in overruled else marks.get(fact.repeats, fact.repeats)
        after = replace(fact, statement=statement, named=named, value=value, mark=mark, repeats=repeats)
        return fact if fact.by_author or after == fact else after

    def on_page(fact: Fact) -> Fact:
        after = reworded(fact)
        return fact if after is fact else replace(after, mark=mark_of(after.statement))

    for unit in canon.project.units:
        facts = filed(canon, unit.id)
        if (renamed := list(map(reworded, facts))) != facts:
            files.save(filed_path(canon, unit.id), renamed)
    for entity in canon.entities():
        if any(on_page(fact) is not fact for fact in entity.facts):
            rewrite(entity, on_page, show=_with_links)


def _with_links(fact: Fact, shown: str) -> str:
    """Return the new statement with the links that the old one had."""
    pieces, done = [], 0
    for link in WIKILINK.finditer(shown):
        first = len(plain(shown[: link.start()]))
        start, end = _carried(plain(shown), fact.statement, (first, first + len(plain(link[0]))))
        if done <= start < end:
            words = fact.statement[start:end]
            linked = link[0] if words == plain(link[0]) else f"{link[0][:-2].partition('|')[0]}|{words}]]"
            pieces += [fact.statement[done:start], linked]
            done = end
    return "".join(pieces) + fact.statement[done:]


def _carried(before: str, after: str, span: Span) -> Span:
    """Return where a span is in the renamed text, without what a diff takes in with it, such as a possessive's end."""
    (low, high), (start, end) = traced(before, after).reach(*span)
    lead, trail = before[low : span[0]], before[span[1] : high]
    return start + len(lead) * after.startswith(lead, start), end - len(trail) * after.endswith(trail, 0, end)


def _reword_summaries(canon: Canon, rewording: Rewording) -> None:
    words = rewording.table()
    for unit in canon.project.units:
        summary = canon.summary(unit)
        if not summary.by_author and (text := words.get((unit.id, summary.text))):
            write_summary(canon.summary_path(unit), replace(summary, text=text))


def _reword_requests(project: Project, rewording: Rewording) -> None:
    """What was asked for, or proposed, before the rename must not bring the old name back."""
    words = rewording.table()
    with project.changing_state() as state:
        state.redo_requests = {unit: words.get(("", text), text) for unit, text in state.redo_requests.items()}
        state.outline_guidance = [words.get(("", text), text) for text in state.outline_guidance]
        state.outline_hint = words.get(("", state.outline_hint), state.outline_hint)
    for review in project.reviews.waiting():
        if (change := project.reviews.change(review)) and change.origin in ENGINES:
            edits = tuple(replace(edit, text=words.get((review.id, edit.text), edit.text)) for edit in change.edits)
            if edits != change.edits:
                files.save(project.reviews.path(review).with_suffix(".json"), replace(change, edits=edits))


def _rename_page(canon: Canon, before: Face, after: Face) -> None:
    folder = canon.project.folder
    source, target = folder / before.page, folder / after.page
    page = next((entity for entity in canon.entities() if Path(entity.path) == source), None)
    if page and (page.problem or page.name not in (before.name, after.name)):
        return

    def renamed(text: str) -> str:
        head, body = parts(text)
        body = re.sub(
            rf"^(# +){re.escape(before.name)}(?= *$)", lambda found: found[1] + after.name, body, count=1, flags=re.M
        )
        if head in (before.head, after.head):
            return after.head + body
        return amend_page(head + body, source, after.fields_unlike(before))

    if page:
        files.update(source, renamed)
    if page and not target.exists():
        Bases(folder).note_move(before.page, after.page)
        source.rename(target)
    if target.exists() and not source.exists():
        _relink(canon, source.stem, target.stem)


def _relink(canon: Canon, old: str, new: str) -> None:
    """Only a link's address changes, so that it can be changed back."""
    address = re.compile(rf"(\[\[(?:[^\[\]|#\n]*/)?){re.escape(old)}(?=[|#\]])")
    for entity in canon.entities():
        if not entity.problem and any(old in fact.links for fact in (*entity.facts, *entity.noted)):
            files.update(Path(entity.path), lambda text: address.sub(lambda link: link[1] + new, text))


def _follow_waiting(project: Project, step: Step, rewording: Rewording) -> None:
    """What still waits of a rename goes when that is undone, and comes back with it."""
    for review in project.reviews.waiting():
        if project.reviews.change(review) in rewording.withdrawn:
            project.reviews.close(review, "withdrawn")
    for change in rewording.restored:
        if Steps(project.folder).last_number() == step.number:
            submit(project, change, "ask")


def _follow_chapters(canon: Canon, swaps: Sequence[Swap]) -> None:
    """Facts keep their quotes, and a chapter that canon has read counts as read with the new name."""
    history = canon.project.history
    texts = {s.unit: (history(s.unit).recalled(s.before), history(s.unit).recalled(s.after)) for s in swaps}

    def carried(unit: str, quote: str) -> str:
        if not quote or unit not in texts or locate(texts[unit][1], quote):
            return quote
        before, after = texts[unit]
        span = locate(before, quote)
        return after[slice(*_carried(before, after, span))] if span else quote

    def quoted(fact: Fact) -> Fact:
        after = replace(fact, quote=carried(fact.unit, fact.quote), ending=carried(fact.ended, fact.ending))
        return fact if after == fact else after

    canon.change(quoted)
    for unit in (unit for unit in canon.project.units if unit.id in texts):
        facts = filed(canon, unit.id)
        if (requoted := list(map(quoted, facts))) != facts:
            files.save(filed_path(canon, unit.id), requoted)
        summary, (before, after) = canon.summary(unit), texts[unit.id]
        if digest(before) in (summary.read, summary.renamed):
            count_as_read(canon.summary_path(unit), digest(after))


def _follow_pages(project: Project, step: Step) -> None:
    """A line of the author's that only took the new name has not changed, and a drafted page is still the engine's."""
    bases, lines = Bases(project.folder), {}
    for page in (page for page in step.pages if page.page.startswith("canon/")):
        before, after = ((bases.text(mark) or "").split("\n") for mark in (page.before, page.after))
        pairs = ((fact_on(old, ""), fact_on(new, "")) for old, new in zip(before, after, strict=False) if old != new)
        lines |= {old.statement: new.statement for old, new in pairs if old and new}
    names = {before.name: after.name for before, after in Rewording.of(project, step.number).pages}
    drafted = {page.before: page.after for page in step.pages}
    with project.changing_state() as state:
        state.authors_lines = {lines.get(line, line): names.get(of, of) for line, of in state.authors_lines.items()}
        state.drafted = {page: drafted.get(mark, mark) for page, mark in state.drafted.items()}

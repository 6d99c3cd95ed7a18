"""One pass of learning over a project."""

from ..domain.errors import Paused
from ..domain.fingerprints import digest
from ..learning.corrections import Log
from ..learning.genres import genre_of
from ..learning.learner import Particulars, draw_lessons
from ..learning.preferences import Preferences, page_for
from ..learning.recurrence import mark_studied, recurring
from ..learning.rules import rules_in
from ..learning.skills import Library, Skill
from ..learning.trust import read_record, retire_duplicates
from .context import Context

_AT_ONCE = 12
_KINDS = {
    "instruction": "The author's instruction",
    "edit": "A hand edit",
    "rejection": "A change that the author refused",
    "dismissal": "A criticism that the author dismissed",
    "praise": "A passage that the author praised",
}


async def learn(context: Context) -> list[Skill]:
    """Log the author's corrections and draw lessons from the new ones. A failure leaves them for the next time."""
    home, project = context.home, context.project
    if project.demo or not context.settings.learn:
        return []
    log, library, learned = Log(home), Library(home), list[Skill]()
    log.gather(project)
    new = [correction for correction in log.all() if (correction.project, correction.state) == (project.id, "new")]
    told = [correction.words for correction in new if correction.kind == "instruction"]
    for rule in rules_in(told):
        if not Particulars(context.canon, told).found_in(rule.statement):
            Preferences(home).add(page_for(genre_of(project.plan)), rule.statement)
    try:
        for start in range(0, len(new), _AT_ONCE):
            batch = new[start : start + _AT_ONCE]
            learned += await draw_lessons(
                context.models, context.canon, library, {c.id: f"{_KINDS[c.kind]}:\n{c.words}" for c in batch}, "author"
            )
            for correction in batch:
                log.mark_studied(correction)
        if faults := recurring(home, project)[:_AT_ONCE]:
            notes = {
                f"critic-{digest(fault.problem)[:6]}": f"A fault that the critic found in two books:\n{fault.problem}"
                for fault in faults
            }
            learned += await draw_lessons(context.models, context.canon, library, notes, "recurrence")
            mark_studied(project, faults)
    except Paused as error:
        context.notice(
            f"Your corrections are logged, but not all are studied yet; `learn` tries again. {error}", "warn"
        )
    if learned:
        retire_duplicates(
            library, read_record(home), context.settings.skill_likeness, [skill.name for skill in learned]
        )
        context.notice(f"Learned for later books: {', '.join(skill.name for skill in learned)}.", "good")
    return learned

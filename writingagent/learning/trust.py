"""How a skill earns trust or retires: by lift over the author's own first-pass rate, or by duels."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from msgspec import Struct

from ..brain import files
from ..brain.home import Home
from ..domain.settings import Settings
from ..text.terms import overlap
from .skills import Library, Skill, Status


class Use(Struct, frozen=True, tag=True):
    """A unit's first draft. `failed` holds the gates and rules that blocked it."""

    unit: str
    skills: tuple[str, ...]
    failed: tuple[str, ...]
    first_pass: bool


class Duel(Struct, frozen=True, tag=True):
    unit: str
    skill: str
    won: bool


class Tally(Struct, frozen=True):
    uses: int
    passes: int
    target_failures: int
    usual_rate: float
    duels: int
    wins: int

    @property
    def lift(self) -> float:
        return self.passes / self.uses - self.usual_rate if self.uses else 0.0

    @property
    def win_rate(self) -> float:
        return (self.wins + 1) / (self.duels + 2)


class Record:
    """Only a unit's first use and first duel count, so a resumed or revised one is never counted twice."""

    def __init__(self, entries: Iterable[Use | Duel]) -> None:
        first = {(type(entry), entry.unit): entry for entry in reversed(list(entries))}.values()
        self.uses = [entry for entry in first if isinstance(entry, Use)]
        self.duels = [entry for entry in first if isinstance(entry, Duel)]

    def tally(self, skill: Skill, recent: int = 5) -> Tally:
        """Target failures are counted in the `recent` uses only: over a long life, any skill would collect two."""
        own = [use for use in self.uses if skill.name in use.skills]
        duels = [duel.won for duel in self.duels if duel.skill == skill.name]
        usual = sum(use.first_pass for use in self.uses) / (len(self.uses) or 1)
        failures = sum(skill.about.targets in use.failed for use in own[-recent:])
        return Tally(len(own), sum(use.first_pass for use in own), failures, usual, len(duels), sum(duels))


def read_record(home: Home) -> Record:
    return Record(files.records(home.user_folder / "skills" / "record.jsonl", Use | Duel))


def add_to_record(home: Home, entry: Use | Duel) -> None:
    files.append(home.user_folder / "skills" / "record.jsonl", entry)


def verdict(tally: Tally, status: Status, settings: Settings) -> tuple[Status, str]:
    """Return what the evidence makes of a skill, and why. Duels have a control, so they outrank lift."""
    if settings.skill_duels or tally.duels >= settings.duel_min:
        why = f"It won {tally.wins} of {tally.duels} duels."
        if tally.duels < settings.duel_min:
            return status, ""
        if tally.win_rate >= settings.duel_trust_rate:
            return "trusted", why
        spent = tally.win_rate <= settings.duel_retire_rate or tally.duels >= settings.duel_max
        return ("retired", why) if spent else (status, "")
    if tally.uses < settings.skill_min_uses:
        return status, ""
    why = f"{tally.passes} of {tally.uses} drafts passed first time, against your usual {tally.usual_rate:.0%}."
    if tally.target_failures >= settings.skill_retire_failures and status == "candidate":
        return "retired", f"The fault that it targets came up {tally.target_failures} times."
    if -tally.lift > settings.skill_retire_drop:
        return "retired", why
    return ("trusted", why) if tally.lift >= settings.skill_trust_lift and not tally.target_failures else (status, "")


def reconcile(library: Library, record: Record, settings: Settings, skills: Sequence[Skill]) -> list[Skill]:
    """Apply the verdicts to these skills, and return those whose status changed."""
    changed = []
    for skill in skills:
        about = skill.about
        if about.status != "retired" and not about.pinned and about.origin != "house":
            status, why = verdict(record.tally(skill, settings.skill_min_uses), about.status, settings)
            if status != about.status:
                changed.append(library.mark(skill, status=status, why=why))
    return changed


def retire_duplicates(library: Library, record: Record, likeness: float, new: Sequence[str]) -> None:
    """Retire the weaker of two near-identical skills. The stronger takes over its genres and evidence."""

    def strength(skill: Skill) -> tuple[object, ...]:
        tally = record.tally(skill)
        return skill.about.pinned, skill.about.status == "trusted", tally.win_rate, tally.uses, skill.name not in new

    live = {
        s.name: s
        for s in library.skills()
        if s.about.status != "retired" and s.about.origin in ("author", "recurrence")
    }
    for pair in combinations(list(live), 2):
        if set(pair) & set(new) and all(name in live for name in pair):
            a, b = (live[name] for name in pair)
            if overlap(a.words, b.words) >= likeness:
                weaker, stronger = sorted((a, b), key=strength)
                if not weaker.about.pinned:
                    library.mark(weaker, status="retired", why=f"It repeats {stronger.name}.")
                    del live[weaker.name]
                    lists = {
                        key: _union(getattr(stronger.about, key), getattr(weaker.about, key))
                        for key in ("genres", "evidence")
                    }
                    live[stronger.name] = library.mark(stronger, **lists)


def _union(*lists: str) -> str:
    return ", ".join(dict.fromkeys(item.strip() for text in lists for item in text.split(",") if item.strip()))

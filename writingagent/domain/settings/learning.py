from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, repr=False, eq=False)
class Learning:
    learn: Annotated[bool, Meta(description="Turn your corrections into lessons for later books.")] = True
    max_skills: Annotated[int, Meta(ge=0, le=3, description="The most skills that one chapter is written with.")] = 3
    skill_min_uses: Annotated[int, Meta(ge=1, description="Uses of a skill before it can be trusted or retired.")] = 5
    skill_trust_lift: Annotated[
        float, Meta(ge=-1, le=1, description="How far above your usual first-pass rate a skill must be to be trusted.")
    ] = 0
    skill_retire_drop: Annotated[
        float,
        Meta(ge=0, le=1, description="How far below your usual first-pass rate a skill may fall before it retires."),
    ] = 0.2
    skill_retire_failures: Annotated[
        int, Meta(ge=1, description="A candidate retires after this many recent failures of the kind that it targets.")
    ] = 2
    skill_duels: Annotated[
        bool, Meta(description="Test an undecided skill by drafting once more without it. Costs a draft each time.")
    ] = False
    duel_min: Annotated[int, Meta(ge=1, description="Duels before they can decide a skill.")] = 9
    duel_max: Annotated[int, Meta(ge=1, description="A skill that is not trusted after this many duels retires.")] = 24
    duel_trust_rate: Annotated[float, Meta(ge=0, le=1, description="The smoothed win rate that earns trust.")] = 0.67
    duel_retire_rate: Annotated[float, Meta(ge=0, le=1, description="The smoothed win rate that retires a skill.")] = (
        0.37
    )
    skill_likeness: Annotated[
        float, Meta(ge=0, le=1, description="The share of words in common at which the weaker of two skills retires.")
    ] = 0.7
    watch_blocking: Annotated[bool, Meta(description="A clear, quoted breach of the watch-list blocks a draft.")] = True

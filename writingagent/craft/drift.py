"""Voice drift: the chapters that sound least like the rest of their book."""

from collections.abc import Mapping
from math import fsum
from statistics import fmean, median

from msgspec import Struct

from .cards import Card, Habit
from .prose import Prose
from .stylometry import english, likeness, space_of, style_tokens, windows

_FEWEST_CHAPTERS, _FEWEST_TOKENS = 4, 300
_DEVIATIONS, _LEAST_DEVIATION = 3, 0.03


class Drift(Struct, frozen=True):
    unit: int
    likeness: float
    drifts: bool
    habits: tuple[Habit, ...] = ()


def voice_drift(chapters: Mapping[int, str], language: str = "en") -> list[Drift]:
    """Score each chapter against all the others. With under four of some length there is nothing to compare."""
    tokens = {n: found for n, text in chapters.items() if len(found := style_tokens(Prose(text))) >= _FEWEST_TOKENS}
    if len(tokens) < _FEWEST_CHAPTERS:
        return []
    space = english() if language == "en" else space_of([token for each in tokens.values() for token in each[:2000]])
    vectors = {n: [space.vector(window) for window in windows(each, 3)] for n, each in tokens.items()}
    own = {n: list(map(fmean, zip(*each, strict=True))) for n, each in vectors.items()}
    whole = list(map(fsum, zip(*own.values(), strict=True)))
    scores = {}
    for number, each in vectors.items():
        rest = space.direction([whole, [-value for value in own[number]]])
        scores[number] = fmean(likeness(vector, rest) for vector in each)
    middle = median(scores.values())
    deviation = max(_LEAST_DEVIATION, 1.5 * median(abs(score - middle) for score in scores.values()))
    strays = {number for number, score in scores.items() if score < middle - _DEVIATIONS * deviation}
    card = Card([chapters[n] for n in tokens if n not in strays], language) if strays else None
    return [
        Drift(n, round(score, 3), n in strays, card.habits(tokens[n])[:4] if card and n in strays else ())
        for n, score in scores.items()
    ]

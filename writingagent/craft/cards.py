"""A voice card: an author's habits, and how far their own writing strays from them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import sqrt
from statistics import fmean, pstdev

from msgspec import Struct

from ..text.paragraphs import joined
from .prose import Prose
from .stylometry import NAME, WINDOW, Space, Vector, english, likeness, space_of, style_tokens, windows

# A little under the round figures that authors are told, since no two programs count words alike.
WORDS_TO_SCORE, WORDS_TO_GATE = 1_900, 5_700
_SHORTEST_DRAFT = 250
_MOST_WINDOWS = 30
_DEVIATIONS, _LEAST_DEVIATION = 2.0, 0.025
# A stranger scores near 0, so a mark that low would pass anyone, however much the author varies.
_ABOVE_A_STRANGER = 0.04
_COMMON_WORDS, _NOTABLE = 130, 2.5
# These follow from who is in the scene, so a reviser cannot act on them.
_PERSONS = {
    NAME, ".", "。", "i", "me", "my", "you", "your", "he", "him", "his", "she", "her", "we", "us", "our", "they",
    "them", "their", "mr", "mrs", "miss", "man",
}  # fmt: skip
_MARK_NAMES = {
    ",": "commas", ";": "semicolons", ":": "colons", "—": "dashes", "-": "hyphens", "!": "exclamations",
    "?": "questions", "(": "brackets",
}  # fmt: skip


class Habit(Struct, frozen=True):
    """A word or mark, and its rate in 1,000 tokens of the text and of the author's samples."""

    what: str
    here: float
    usually: float

    def __str__(self) -> str:
        use = "over-use" if self.here > self.usually else "under-use"
        return f"{use} {self.what} ({self.here:.0f} in 1,000, against {self.usually:.0f})"


class Likeness(Struct, frozen=True):
    """`excess` is how far `score` lies below the author's own `baseline`. `passed` is None where nothing is gated."""

    score: float
    baseline: float
    pass_mark: float
    excess: float
    passed: bool | None
    why: str
    habits: tuple[Habit, ...]


class Card:
    def __init__(self, texts: Sequence[str], language: str = "en", space: Space | None = None) -> None:
        self.prose, self._english = Prose(joined(list(texts))), language == "en"
        self.words, self._tokens = self.prose.words, style_tokens(self.prose)
        self._space = space or (english() if self._english else space_of(self._tokens))
        middle = len(self._tokens) // 2
        self._halves = self._tokens[:middle], self._tokens[middle:]
        self._vectors = {WINDOW: [self._measured(half, WINDOW) for half in self._halves]}
        first, second = self._vectors[WINDOW]
        self.direction = self._space.direction(first + second)
        self._opposites = self._space.direction(second), self._space.direction(first)

    def compare(self, prose: Prose) -> Likeness:
        tokens = style_tokens(prose)
        score = fmean(likeness(vector, self.direction) for vector in self._measured(tokens, WINDOW))
        baseline, mark = self.marks(len(tokens))
        why = shortfall(self.words)
        if not why and prose.words < _SHORTEST_DRAFT:
            why = f"a text of under {_SHORTEST_DRAFT} words is too short to gate"
        score, baseline, mark, excess = (round(figure, 4) for figure in (score, baseline, mark, baseline - score))
        return Likeness(score, baseline, mark, excess, None if why else score >= mark, why, self.habits(tokens))

    def marks(self, tokens: int = WINDOW) -> tuple[float, float]:
        """Return the baseline and the pass mark: each half of the samples is scored against the other half.

        Short passages score lower whoever wrote them, so the samples are cut to the length being judged.
        """
        size = WINDOW if tokens > 0.8 * WINDOW else max(300, round(tokens / 150) * 150)
        if size not in self._vectors:
            self._vectors[size] = [self._measured(half, size) for half in self._halves]
        own = [
            likeness(v, other) for half, other in zip(self._vectors[size], self._opposites, strict=True) for v in half
        ]
        baseline = fmean(own)
        lowest = min(_ABOVE_A_STRANGER, baseline - _LEAST_DEVIATION / 5)
        return baseline, max(lowest, baseline - _DEVIATIONS * max(_LEAST_DEVIATION, pstdev(own)))

    def habits(self, tokens: Sequence[str]) -> tuple[Habit, ...]:
        """Rank the common words and marks whose use differs from the author's by more than chance."""
        here, size, ranked = Counter(tokens), max(1, len(tokens)), []
        for word in self._common:
            usual = self._counts[word] / len(self._tokens)
            gap = 2 * abs(sqrt(here[word] / size) - sqrt(usual)) / sqrt(1 / size + 1 / len(self._tokens))
            if gap >= _NOTABLE and abs(here[word] - usual * size) >= 3:
                rates = round(1000 * here[word] / size, 1), round(1000 * usual, 1)
                ranked.append((gap, Habit(_named(word), *rates)))
        return tuple(habit for _, habit in sorted(ranked, key=lambda item: -item[0])[:8])

    @cached_property
    def portrait(self) -> str:
        """The card in words, for the writer and for the author."""
        lengths, parts = sorted(self.prose.lengths), []
        if self._english:
            low, middle, high = (lengths[len(lengths) * tenth // 10] for tenth in (1, 5, 9))
            parts.append(f"Sentences run from {low} to {high} words, most often about {middle}.")
            space = self._space
            own = [vector for half in self._vectors[WINDOW] for vector in half]
            leanings = {w: fmean(v[i] for v in own) for i, w in enumerate(space.features[0]) if w in self._common}
            ranked = [_named(word) for word in sorted(leanings, key=leanings.__getitem__)]
            parts.append(f"More than most writers: {', '.join(ranked[:-7:-1])}. Less: {', '.join(ranked[:6])}.")
        return " ".join(parts)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._tokens)

    @cached_property
    def _common(self) -> list[str]:
        known = self._space.features[0]
        marks = [mark for mark in _MARK_NAMES if mark in known]
        return [
            word
            for word in dict.fromkeys(known[: _COMMON_WORDS if self._english else 40] + marks)
            if word not in _PERSONS
        ]

    def _measured(self, tokens: Sequence[str], size: int) -> list[Vector]:
        return [self._space.vector(window) for window in windows(tokens, _MOST_WINDOWS, size)]


def shortfall(words: int) -> str:
    """Say why so many words of samples give no gate, if they do not."""
    return (
        "" if words >= WORDS_TO_GATE else f"{words:,} words of samples are too few to gate on; about 6,000 are needed"
    )


def _named(word: str) -> str:
    return _MARK_NAMES.get(word, f"“{word}”")

"""How the room in a prompt is shared out."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...domain.book import Section
from ...text.counting import count_tokens
from ...text.fitting import cut

# Models recall less, and make up more, in longer prompts.
LONGEST_PROMPT = 40_000
_MOST_CANON, _MOST_LOOKED_UP = 2000, 6500
_LEAST_LOOKED_UP, _SEARCHED_FOR_EACH = 1000, 10
# Look-ups may also take room that was kept for other parts and is left over.
WITH_SLACK = 1.4
# With less than this, summaries compete with canon line by line, and get no part of their own.
_ROOMY = 8000
_LEAST_STANDING, _STANDING_STEP = 800, 500


class _Squeeze(Struct, frozen=True):
    """The share that is left of older units' text, of the previous unit's, of the look-ups and of everything else."""

    older: float
    previous: float
    looked_up: float
    rest: float


_SQUEEZES = (
    _Squeeze(1, 1, 1, 1),
    _Squeeze(0, 0.5, 1, 1),
    _Squeeze(0, 0.3, 0.2, 1),
    _Squeeze(0, 0.2, 0, 0.2),
    _Squeeze(0, 0, 0, 0),
)
TIGHTEST = len(_SQUEEZES) - 1


class Allowance(Struct, frozen=True):
    """The most tokens that each part may take. What they leave of `whole` goes to the text of earlier units.

    `older` bounds the text of those before the previous one, and `previous` is the share of that one to show.
    """

    whole: int
    outline: int
    summaries: int
    older: int
    previous: float
    canon: int
    specialist: int
    looked_up: int


def allowance(room: int, setting: int | Literal["auto"], squeeze: int = 0) -> Allowance:
    """Share out `room` tokens. A number for `context_tokens` bounds canon, summaries and older text together."""
    left = _SQUEEZES[squeeze]
    room = max(0, room)
    memory = room if setting == "auto" else min(room, setting)
    roomy = memory >= _ROOMY
    canon = _MOST_CANON if roomy else min(memory, room // 2 if setting != "auto" else min(_MOST_CANON, room // 3))
    summaries = memory // 4 if roomy else 0
    return Allowance(
        whole=room,
        outline=round(room // 6 * left.rest),
        summaries=round(summaries * left.rest),
        older=round((memory - canon) * left.older) if roomy else 0,
        previous=left.previous,
        canon=round(canon * left.rest),
        specialist=round(room // 4 * left.rest),
        looked_up=round(min(_MOST_LOOKED_UP, room // 4) * left.looked_up),
    )


def worth_looking_up(searched: float) -> int:
    """Return the most that is worth taking from this many tokens of text. Past that, matches are by chance."""
    return _LEAST_LOOKED_UP + round(searched / _SEARCHED_FOR_EACH)


def standing_within(sections: Sequence[Section], room: int, squeeze: int) -> list[Section]:
    """Cut the longest of the specialists' standing sections, if together they would take most of a small window."""
    # In steps, so that the cut falls in the same place for one unit after another.
    most = max(_LEAST_STANDING, room * 3 // 5 // _STANDING_STEP * _STANDING_STEP)
    most = _LEAST_STANDING if squeeze == TIGHTEST else most
    sizes = sorted(count_tokens(section.text) for section in sections)
    for index, size in enumerate(sizes):
        each = most // (len(sizes) - index)
        if size > each:
            return [_cut_to(section, each) for section in sections]
        most -= size
    return list(sections)


def _cut_to(section: Section, tokens: int) -> Section:
    if count_tokens(section.text) <= tokens:
        return section
    return replace(section, text=cut(section.text, tokens), why=f"{section.why}; cut to fit the window", reasons=())


def size_of(sections: Sequence[Section]) -> int:
    return sum(count_tokens(str(section)) for section in sections)

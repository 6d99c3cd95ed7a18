"""When the events of the timeline happen. A reading notes what the text says, and the sums are done here."""

import re
from calendar import isleap
from datetime import date
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from ..domain.canon import Fact
from .pages import SINGLE_PAGES
from .store import Canon

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
WEEKDAYS: tuple[str, ...] = get_args(Weekday)
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_WRITTEN = re.compile(r"(?:(\d{4})|[-?XY]*)(?:(?:^(?=\d\d-)|-)(\d\d)(?:-(\d\d))?)?")
_LEAP_YEAR, _COMMON_YEAR = 2000, 2001
# An earlier year is as likely to be of another calendar as of ours.
_OUR_CALENDAR = 1753


class Date(Struct, frozen=True):
    """A part that is not known is 0."""

    year: int = 0
    month: int = 0
    day: int = 0

    def __bool__(self) -> bool:
        return bool(self.year or self.month)

    def __str__(self) -> str:
        parts = (self.day, self.month and _MONTHS[self.month - 1], self.year)
        return " ".join(str(part) for part in parts if part)

    @property
    def written(self) -> str:
        """The form that a page holds: 1891-03-14, 1891-03, 1891 or ????-03-14."""
        parts = [f"{self.year:04}" if self.year else "????", *(f"{p:02}" for p in (self.month, self.day) if p)]
        return "-".join(parts) if self else ""


class Moment(Struct, frozen=True):
    """An event in unit `number`. `stated` is the date that the text gives it, and `date` adds what follows from that.

    `day` counts from the first event of its `stretch`: a run of events with a known number of days between each two.
    """

    number: int
    fact: Fact
    stated: Date
    date: Date
    weekday: str = ""
    stretch: int = 0
    day: int = 0


def read_date(written: str) -> Date:
    """Return an empty date for anything that is no day, month or year of our calendar."""
    found = _WRITTEN.fullmatch(written.strip())
    year, month, day = (int(part or 0) for part in found.groups()) if found else (0, 0, 0)
    try:
        date(year or _LEAP_YEAR, month or 1, day or 1)
    except ValueError:
        return Date()
    return Date(year, month, day if month else 0)


def moments(canon: Canon, as_of: int | None = None) -> list[Moment]:
    """Return the timeline's events in the order told. Flashbacks and the author's lines are in no stretch."""
    found: list[Moment] = []
    last = None
    for number, fact in _events(canon, as_of):
        if fact.by_author:
            own = read_date(fact.statement.partition(":")[0])
            found.append(Moment(number, fact, own, own))
            continue
        stated = read_date(fact.date)
        moment = Moment(number, fact, stated, stated, fact.weekday if fact.weekday in WEEKDAYS else "")
        if not fact.flashback and not fact.is_false:
            moment = last = _following(last, moment)
        found.append(moment)
    return found


def label(moment: Moment) -> str:
    """Say when an event happens, as far as that is known."""
    when = f"{moment.weekday} {moment.date}".strip()
    if when and (moment.date != moment.stated or moment.weekday != moment.fact.weekday):
        when += " (worked out)"
    elif not when and moment.day:
        when = f"day {moment.day + 1} of this stretch"
    real = _real_weekday(moment.stated)
    notes = (
        when,
        f"a {real} by the real calendar" if real and moment.fact.weekday not in ("", real) else "",
        "told out of order" if moment.fact.flashback else "",
    )
    return ", ".join(filter(None, notes))


def days_between(first: Date, second: Date) -> set[int]:
    """Return how many days the second may be after the first. Without both years, they are taken to share one."""
    if not (first.day and second.day):
        return set()
    if first.year and second.year:
        years = [(first.year, second.year)]
    else:
        years = [(year, year) for year in (_LEAP_YEAR, _COMMON_YEAR)]
    return {
        (date(late, second.month, second.day) - date(early, first.month, first.day)).days
        for early, late in years
        if _exists(first, early) and _exists(second, late)
    }


def _events(canon: Canon, as_of: int | None) -> list[tuple[int, Fact]]:
    texts = {unit.id: chapter.text for unit, chapter in canon.project.manuscript.chapters()}
    events = [pair for pair in canon.facts(as_of) if pair[1].entity == SINGLE_PAGES["timeline"][1]]
    # A unit that is read again adds its new lines after those that it keeps.
    return sorted(events, key=lambda pair: (pair[0], texts.get(pair[1].unit, "").find(pair[1].quote)))


def _following(last: Moment | None, moment: Moment) -> Moment:
    days = moment.fact.days_later
    if last is None or days is None or moment.number - last.number > 1:
        return replace(moment, stretch=last.stretch + 1 if last else 1)
    counted, stated = _after(last.date, days), moment.stated
    if not stated:
        worked_out = counted
    elif stated.year or stated.month != counted.month:
        worked_out = stated
    else:
        worked_out = Date(counted.year, stated.month, stated.day or counted.day)
    weekday = moment.weekday
    if not weekday and last.weekday and (not stated.day or worked_out == counted):
        weekday = WEEKDAYS[(WEEKDAYS.index(last.weekday) + days) % 7]
    return replace(moment, date=worked_out, weekday=weekday, stretch=last.stretch, day=last.day + days)


def _after(start: Date, days: int) -> Date:
    if not start.day:
        return start if days == 0 else Date()
    years = [year for year in ([start.year] if start.year else [_LEAP_YEAR, _COMMON_YEAR]) if _exists(start, year)]
    counts = [date(year, start.month, start.day).toordinal() + days for year in years]
    ends = [date.fromordinal(count) for count in counts if 0 < count <= date.max.toordinal()]
    found = {Date(end.year if start.year else 0, end.month, end.day) for end in ends}
    return found.pop() if len(found) == 1 else Date()


def _exists(day: Date, year: int) -> bool:
    return (day.month, day.day) != (2, 29) or isleap(year)


def _real_weekday(day: Date) -> str:
    if not day.day or day.year < _OUR_CALENDAR:
        return ""
    return WEEKDAYS[date(day.year, day.month, day.day).weekday()]

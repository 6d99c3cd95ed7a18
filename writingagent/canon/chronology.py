"""Faults of time: weekdays, order and ages. Only what the text states is held against it, never the real calendar."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from ..domain.canon import Fact
from ..domain.views import counted
from .dates import WEEKDAYS, Moment, days_between, moments
from .store import Canon, Numbered

Fault = tuple[str, Fact, Fact]
# Two dates without years are taken to share one only if they are this near, in days and in units.
_NEAR_DAYS, _NEAR_UNITS = 62, 2
_YEAR = 365


def time_faults(canon: Canon) -> Iterator[Fault]:
    """Yield each fault as its reason and its two sides, the one that is told first before the other."""
    told = [moment for moment in moments(canon) if moment.fact.verified and not moment.fact.is_false]
    present = [moment for moment in told if moment.stretch]
    viewpoints = {unit.number: unit.viewpoint for unit in canon.project.units}
    for first, second in pairwise(present):
        is_one_strand = first.stretch == second.stretch and viewpoints[first.number] == viewpoints[second.number]
        if is_one_strand and (reason := _out_of_step(first, second)):
            yield reason, first.fact, second.fact
    for first, second in pairwise(moment for moment in present if moment.stated.day and moment.fact.weekday):
        if reason := _wrong_weekday(first, second, present):
            yield reason, first.fact, second.fact
    yield from _wrong_ages(canon.established(), told)


def _out_of_step(first: Moment, second: Moment) -> str:
    """The text says how many days lie between these two."""
    days = second.day - first.day
    gaps = days_between(first.stated, second.stated)
    has_years = bool(first.stated.year and second.stated.year)
    furthest = _YEAR if has_years else _NEAR_DAYS
    if gaps and -furthest < max(gaps) < 0 and (has_years or days < _NEAR_DAYS):
        return f"{second.stated} is told as coming after {first.stated}."
    # Between units, days may pass that no reading counted. One event that is recorded twice is no fault either.
    if first.number != second.number or days >= _NEAR_DAYS:
        return ""
    if gaps and min(gaps) > 0 and days not in gaps:
        return f"{second.stated} is not {counted(days, 'day')} after {first.stated}."
    before, after = first.fact.weekday, second.fact.weekday
    if before != after and _is_off(before, after, {days}):
        return f"{counted(days, 'day')} after a {before} is not a {after}."
    return ""


def _wrong_weekday(first: Moment, second: Moment, present: list[Moment]) -> str:
    gaps = days_between(first.stated, second.stated)
    if not gaps or not _is_off(first.fact.weekday, second.fact.weekday, gaps):
        return ""
    if first.stated.year and second.stated.year:
        # An invented era may have our months and other leap years.
        is_sure = abs(min(gaps)) < _YEAR
    else:
        between = present[present.index(first) + 1 : present.index(second) + 1]
        passed = sum(moment.fact.days_later or 0 for moment in between)
        is_near = second.number - first.number <= _NEAR_UNITS and passed < _NEAR_DAYS
        is_sure = is_near and 0 <= min(gaps) < _NEAR_DAYS
    reason = f"If {first.stated} is a {first.fact.weekday}, {second.stated} is not a {second.fact.weekday}."
    return reason if is_sure else ""


def _is_off(before: str, after: str, gaps: set[int]) -> bool:
    if before not in WEEKDAYS or after not in WEEKDAYS:
        return False
    return all((WEEKDAYS.index(before) + days) % 7 != WEEKDAYS.index(after) for days in gaps)


def _wrong_ages(facts: list[Numbered], told: list[Moment]) -> Iterator[Fault]:
    by_unit: dict[int, list[Moment]] = defaultdict(list)
    for moment in told:
        by_unit[moment.number].append(moment)
    people: dict[str, list[Numbered]] = defaultdict(list)
    for number, fact in facts:
        is_figure = fact.attribute in ("age", "born") and re.fullmatch(r"\d{1,4}", fact.value)
        if is_figure and number and fact.verified and not fact.is_false:
            people[fact.entity].append((number, fact))
    for name, figures in people.items():
        raised: set[Fact] = set()
        for (early, first), (late, second) in combinations(figures, 2):
            if raised.isdisjoint((first, second)) and _cannot_agree(first, by_unit[early], second, by_unit[late]):
                raised.add(second)
                yield f"By the story's dates, {name} cannot be {_age(first)} and then {_age(second)}.", first, second


def _cannot_agree(first: Fact, early: list[Moment], second: Fact, late: list[Moment]) -> bool:
    """An age may belong to any time that its unit tells of, and a birthday may fall anywhere in the year."""
    births = _births(first, early), _births(second, late)
    if all(births):
        return all(abs(one - other) > 1 for one in births[0] for other in births[1])
    stretches = {moment.stretch for moment in (*early, *late)}
    if not (early and late) or len(stretches) > 1 or 0 in stretches or "born" in (first.attribute, second.attribute):
        return False
    grown = int(second.value) - int(first.value)
    shortest, longest = late[0].day - early[-1].day, late[-1].day - early[0].day
    return not max(0, shortest) // _YEAR - 1 <= grown <= longest // _YEAR + 1


def _births(fact: Fact, times: list[Moment]) -> set[int]:
    """Return the years of birth that a fact allows, or none if its unit has an event of no known year."""
    if fact.attribute == "born":
        return {int(fact.value)}
    years = {moment.date.year for moment in times}
    return set() if 0 in years else {year - int(fact.value) for year in years}


def _age(fact: Fact) -> str:
    return f"born in {fact.value}" if fact.attribute == "born" else fact.value

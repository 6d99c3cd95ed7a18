import pytest

from writingagent.canon.chronology import time_faults
from writingagent.canon.dates import Date, read_date
from writingagent.canon.recording import record_reading
from writingagent.canon.store import Canon
from writingagent.domain.canon import Fact, Reading

BACK = {"flashback": True}


def on(date="", weekday="", later=None, **more):
    return {"date": date, "weekday": weekday, "days_later": later} | more


def aged(value, attribute="age"):
    return {"attribute": attribute, "value": str(value)}


def faults(writer, chapters):
    quotes = [[f"Line {n} {k}." for k in range(len(chapter))] for n, chapter in enumerate(chapters)]
    canon = Canon(writer.book(*map(" ".join, quotes)))
    for unit, chapter, lines in zip(canon.project.units, chapters, quotes, strict=True):
        facts = [
            ("character" if "value" in fields else "timeline", Fact("Ann", line, "event", unit.id, line, **fields))
            for fields, line in zip(chapter, lines, strict=True)
        ]
        record_reading(canon, unit, " ".join(lines), Reading("A day.", tuple(facts)))
    return [reason for reason, _, _ in time_faults(canon)]


@pytest.mark.parametrize(
    ("chapters", "reason"),
    [
        ([[on("", "Monday"), on("", "Friday", 2)]], "2 days after a Monday is not a Friday."),
        ([[on("????-03-02"), on("????-03-09", "", 3)]], "9 March is not 3 days after 2 March."),
        ([[on("????-03-10")], [on("????-03-02", "", 1)]], "2 March is told as coming after 10 March."),
        (
            [[on("1891-03-02", "Monday")], [on("????-03-09", "Friday")]],
            "If 2 March 1891 is a Monday, 9 March is not a Friday.",
        ),
        ([[on("1891"), aged(30)], [on("1893"), aged(40)]], "By the story's dates, Ann cannot be 30 and then 40."),
        ([[on(), aged(30)], [on(later=1), aged(34)]], "By the story's dates, Ann cannot be 30 and then 34."),
        (
            [[aged(1850, "born")], [on("1891"), aged(30)]],
            "By the story's dates, Ann cannot be born in 1850 and then 30.",
        ),
    ],
)
async def test_code_finds_a_fault_of_time(writer, chapters, reason):
    assert faults(writer, chapters) == [reason]


@pytest.mark.parametrize(
    "chapters",
    [
        [[on("????-03-10"), on("????-03-02", "", 1, **BACK)]],
        [[on("1990-03-10")], [on("1920-03-02", "", 1)], [on("1920-02-01")]],
        [[on("????-12-31", "Monday"), on("????-01-01", "Tuesday", 1)]],
        [[on("????-02-28", "Monday"), on("????-03-01", "Wednesday", 2)]],
        [[on("????-03-02", "Monday")], [on("????-03-03", "Wednesday", 366)]],
        [[on("3rd of Thaw", "Moonday"), on("1st of Thaw", "Starday", 1)]],
        [[on("", "Monday")], [on("", "Friday", 1)]],
        [[on("1891"), aged(30)], [on("1893"), aged(33)]],
        [[on("1891"), aged(30)], [on("1891"), on(**BACK), aged(9)]],
        [[on(), aged(30)], [on(), aged(50)]],
    ],
)
async def test_flashbacks_strands_leap_years_and_other_calendars_are_no_fault(writer, chapters):
    assert faults(writer, chapters) == []


@pytest.mark.parametrize("written", ["1891-02-30", "1891-13", "soon", "", "12", "14-03-1891"])
def test_what_is_no_date_is_read_as_none(written):
    assert read_date(written) == Date()


async def test_the_timeline_shows_dates_that_are_stated_or_follow(writer, host):
    writer.book("It was 28 February 1891. Next day it rained. Long ago, in May, it snowed.")
    events = {
        "It was": on("1891-02-28", "saturday"),
        "Next day": on(later="1"),
        "Long ago": on("1850-05", later="many", **BACK),
    }
    timeline = [fields | {"statement": quote, "quote": quote} for quote, fields in events.items()]
    host.once("extract", {"summary": "Weather.", "facts": [], "timeline": timeline})
    await writer.do("sync")
    assert [(event.date, event.when) for event in (await writer.do("timeline")).events] == [
        ("1891-02-28", "Saturday 28 February 1891"),
        ("1891-03-01", "Sunday 1 March 1891 (worked out)"),
        ("????-05", "May, told out of order"),
    ]

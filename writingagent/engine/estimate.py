"""What the rest of a piece will cost and how long it will take: from its outline first, then from its bill."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil

from msgspec import Struct

from ..brain.journal import Charge, add_up
from ..brain.project import Project
from ..canon.store import Canon
from ..domain.events import Event
from ..domain.settings import Settings
from ..domain.views import Block, Fields, Note, Result, View, counted, dollars
from ..hosts.protocol import ModelInfo, Role, Usage
from ..research import consent
from ..text.counting import count_tokens
from ..text.language import base_code
from .draft.allowance import LONGEST_PROMPT, WITH_SLACK, allowance, worth_looking_up

ESTIMATED_ROLES: tuple[Role, ...] = ("planner", "writer", "editor", "critic", "verifier", "researcher", "extractor")
Cast = Mapping[Role, tuple[str, ModelInfo]]

_TOKENS_PER_WORD = {"": 1.4, "en": 1.4, "zh": 0.9, "ja": 0.9}
_IN_OTHER_LANGUAGES = 1.9
# Tokens, as they usually come: rules and voice, a task with its schema, and each kind of answer.
_RULES, _TASK, _VERDICT, _EDITS, _FACTS, _BLUEPRINT = 800, 600, 300, 200, 700, 200
_SOURCES, _SEARCH_PLAN = 2500, 400
_SHARE_REVISED = 0.5
_USUAL_WINDOW = 32_000
# Of an earlier unit, the share that is paid for again because a patch or a dropped unit changed the prefix.
_READ_AGAIN, _READ_AGAIN_WHEN_FULL = 0.3, 1.2
_FIRST_TOKEN_SECONDS, _HOSTED_RATE, _LOCAL_RATE = 1.5, 55.0, 15.0
_FAST_PACE = 3


class Estimate(Result, frozen=True):
    """For the rest of the run. `usd` is None when a price is unknown. The `sync_` figures are a part of the whole."""

    usd: float | None
    seconds: int
    tokens: int = 0
    units: int = 0
    noun: str = "chapter"
    unread: int = 0
    sync_usd: float | None = 0.0
    sync_seconds: int = 0
    spent: float | None = 0.0
    max_usd: float = 0

    @property
    def warning(self) -> str:
        if self.usd is None:
            return "A model's price is unknown. `models price` sets it."
        if self.max_usd and (self.spent or 0) + self.usd > self.max_usd:
            return f"That passes max_usd, {dollars(self.max_usd)}, so the run will pause before the end."
        return ""

    def view(self) -> View:
        pairs = [("To write", counted(self.units, self.noun))]
        if self.unread:
            reading = f"{counted(self.unread, self.noun)}: {about(self.sync_usd)}, {duration(self.sync_seconds)}"
            pairs.append(("To read into canon", reading))
        pairs += [("Cost", about(self.usd)), ("Time", duration(self.seconds)), ("Tokens", f"about {self.tokens:,}")]
        blocks: list[Block] = [Fields((*pairs, ("Spent so far", dollars(self.spent))))]
        return View("The rest of the run", (*blocks, *([Note(self.warning, "warn")] if self.warning else [])))


class Estimated(Event, frozen=True):
    """The estimate as a run starts, and again, unannounced, after each unit."""

    estimate: Estimate
    first: bool = False

    def sentence(self) -> str:
        left = self.estimate
        if not self.first or not left.tokens:
            return ""
        cost = dollars(left.usd) if left.usd else f"{left.tokens:,} tokens"
        return f"The work ahead should take about {cost} and {duration(left.seconds)}. {left.warning}".strip()


def about(usd: float | None) -> str:
    return f"about {dollars(usd)}" if usd else dollars(usd)


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    return counted(round(seconds / 60), "minute") if seconds < 7200 else f"{seconds / 3600:.1f} hours"


class _Work(Struct, frozen=True):
    """A call as it is expected to go, and how many times."""

    role: Role
    times: float
    fresh: float
    cached: float
    output: float


class _Forecast:
    def __init__(self, project: Project, settings: Settings, cast: Cast) -> None:
        self.settings = settings
        self.cast = cast
        self.charges = project.ledger.charges()
        plan = project.plan
        self.per_word = _TOKENS_PER_WORD.get(base_code(plan.language), _IN_OTHER_LANGUAGES)
        self.standing = _RULES + count_tokens(plan.body)
        self.last = max(len(project.units), 0 if project.state.outlined else plan.units)
        depth = consent.depth(project, settings)
        self.sourced = depth != "off" or (project.folder / "sources").exists()
        self.searches = (depth == "deep") + consent.illustrates(project, settings)
        self.rates = {role: _rate(self.charges, *cast[role]) for role in ESTIMATED_ROLES}

    def unit(self, number: int, words: int) -> list[_Work]:
        """The first item is the drafting, and the last is the reading."""
        settings, text = self.settings, words * self.per_word
        drafts = settings.drafts if settings.drafts != "auto" else 1 + (number in (1, self.last))
        window = min(self.cast[role][1].window or _USUAL_WINDOW for role in ("writer", "critic"))
        room = min(window, LONGEST_PROMPT) - self.standing - 2 * (text + _TASK)
        allowed = allowance(round(room), settings.context_tokens)
        outline = min(allowed.outline, self.last * _BLUEPRINT / 2) * (self.last > 1)
        # Canon starts empty, and has filled its room in the prompt after some fifteen units.
        own = allowed.canon * min(1, number / 15) + _SOURCES * self.sourced
        book = (number - 1) * text
        most = max(0, min(allowed.older + text, room - outline - allowed.canon - allowed.looked_up))
        # Units are dropped several at a time, so a full memory is on average somewhat under its most.
        remembered = book if book <= most else max(min(text, most), 0.8 * most)
        looked_up = min(WITH_SLACK * allowed.looked_up, worth_looking_up(book - remembered) * (book > remembered))
        again = _READ_AGAIN if book <= most else _READ_AGAIN_WHEN_FULL
        memory = own + min(remembered, text * (1 + again))
        prefix = self.standing + outline + remembered + own
        revised = _SHARE_REVISED * (settings.max_revisions > 0)
        shared = prefix if self.cast["critic"][0] == self.cast["writer"][0] else self.standing
        unseen = text * (self.cast["editor"][0] != self.cast["critic"][0])
        return [
            _Work("writer", drafts, memory / drafts, prefix - memory / drafts, text),
            _Work("critic", 1, prefix - shared + drafts * text + looked_up + _TASK, shared, _VERDICT),
            _Work("editor", revised, _TASK + unseen, prefix + text - unseen, _EDITS),
            _Work("critic", revised, text / 2 + looked_up / 4 + _TASK, prefix + text / 2, _VERDICT),
            *([_Work("verifier", settings.verifiers, _SOURCES, 0, _VERDICT)] if self.sourced else []),
            *([_Work("researcher", 1, text, 0, 0)] if self.sourced else []),
            *[_Work("researcher", 1, _SOURCES, 0, _SEARCH_PLAN)] * self.searches,
            self.reading(words),
        ]

    def reading(self, words: int) -> _Work:
        return _Work("extractor", 1, words * self.per_word + _TASK, 0, min(_FACTS, 300 + words / 5))

    def usd(self, work: Sequence[_Work]) -> float | None:
        usages = ((w, Usage(round(w.fresh + w.cached), round(w.cached), round(w.output))) for w in work)
        costs = ((w.times, self.cast[w.role][1].cost(usage)) for w, usage in usages)
        return add_up(*(None if cost is None else times * cost for times, cost in costs))

    def seconds(self, work: _Work) -> float:
        """The time of one such call."""
        return (work.output + _FIRST_TOKEN_SECONDS * _HOSTED_RATE) / self.rates[work.role]

    def correction(self, written: Mapping[str, list[_Work]]) -> float:
        """Return what the units so far have cost, as a multiple of their forecast. It is trusted as they add up."""
        models, paid = {model for model, _ in self.cast.values()}, defaultdict(float)
        drafted = {charge.unit for charge in self.charges if charge.step == "draft"}
        for charge in self.charges:
            if charge.unit in written and charge.unit in drafted and charge.model in models:
                paid[charge.unit] += charge.usd or 0
        if not (forecast := self.usd([work for unit in paid for work in written[unit]])):
            return 1.0
        return (1 + len(paid) * sum(paid.values()) / forecast) / (1 + len(paid))


def estimate(project: Project, settings: Settings, cast: Cast) -> Estimate:
    """`cast` gives the model of each of `ESTIMATED_ROLES`, and what is known of it."""
    forecast = _Forecast(project, settings, cast)
    plan = project.plan
    units = project.units
    done = project.manuscript.paths()
    share = plan.words // max(1, forecast.last) or 2000
    left = [
        forecast.unit(u.number, u.words or share)[bool(_drafted(project, u.id)) :] for u in units if u.id not in done
    ]
    left += [forecast.unit(number, share) for number in range(len(units) + 1, forecast.last + 1)]
    written = {u.id: forecast.unit(u.number, u.words or share) for u in units if u.id in done}
    unread = [forecast.reading(c.words) for u in Canon(project).unread() if (c := project.manuscript.chapter(u))]
    unplanned = forecast.last - len(units)
    planning = [_Work("planner", 1, forecast.standing + _TASK, 0, _BLUEPRINT * unplanned)] if unplanned else []
    writing = [work for unit in left for work in unit]

    at_once = cast["writer"][1].at_once
    if at_once > 1 and settings.autonomous:
        # Everything else happens beside the next draft, so only the last unit's checks add to the time.
        lanes = min(at_once, _FAST_PACE) if settings.pace == "fast" else 1
        drafting = ceil(len(left) / lanes) * sum(forecast.seconds(unit[0]) for unit in left) / max(1, len(left))
        seconds = drafting + sum(work.times * forecast.seconds(work) for unit in left[-1:] for work in unit[1:])
    else:
        seconds = sum((work.times if at_once == 1 else min(1, work.times)) * forecast.seconds(work) for work in writing)
        seconds += sum(map(forecast.seconds, planning))
    reading = sum(map(forecast.seconds, unread)) / max(1, min(len(unread), cast["extractor"][1].at_once))
    usd = forecast.usd(writing)
    tokens = sum(w.times * (w.fresh + w.cached + w.output) for w in writing + planning + unread)
    return Estimate(
        usd=add_up(usd and usd * forecast.correction(written), forecast.usd(planning + unread)),
        seconds=round(seconds + reading),
        tokens=round(tokens / 100) * 100,
        units=len(left),
        noun=plan.noun,
        unread=len(unread),
        sync_usd=forecast.usd(unread),
        sync_seconds=round(reading),
        spent=project.ledger.total(),
        max_usd=settings.max_usd,
    )


def _drafted(project: Project, unit: str) -> bool:
    return (project.folder / "versions" / unit).exists() and bool(project.manuscript.current(project.unit(unit)))


def _rate(charges: Sequence[Charge], model: str, info: ModelInfo) -> float:
    """Return tokens a second: as measured on this model's latest calls, else as is usual."""
    timed = [c for c in charges if c.model == model and not c.error][-30:]
    if seconds := sum(charge.seconds for charge in timed):
        return sum(charge.completion_tokens + _FIRST_TOKEN_SECONDS * _HOSTED_RATE for charge in timed) / seconds
    return _LOCAL_RATE if info.local else _HOSTED_RATE

"""How much a source matters to the piece, and how far it can be relied on. Both run from 0 to 100."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from ..brain.project import Project
from ..domain.assets import asset
from ..text.terms import keywords
from .marks import marks_in
from .sources import Source, host_of

_OWN, _UNKNOWN = 100, 50
DOUBTFUL = 30


@cache
def _scores() -> dict[str, int]:
    table = tomllib.loads(asset("citations", "authority.toml").read_text(encoding="utf-8"))["scores"]
    return {name: int(score) for score, names in table.items() for name in names}


def site_authority(url: str) -> int:
    labels = host_of(url).split(".")
    return next((score for n in range(len(labels)) if (score := _scores().get(".".join(labels[n:])))), _UNKNOWN)


def authority(source: Source) -> int:
    """What the author chose ranks above anything that a search found."""
    return _OWN if source.origin == "own" else site_authority(source.url)


def citation_counts(texts: Iterable[str]) -> Counter[str]:
    """Count the citations of each id, in the order in which they first appear."""
    return Counter(name for text in texts for mark in marks_in(text) for name in mark.ids)


def influence(project: Project, sources: Mapping[str, Source], counts: Counter[str]) -> dict[str, int]:
    """Score and rank sources: four fifths for how often each is cited, one for how near its title is to the thesis."""
    subject = set(keywords(" ".join([project.plan.title, project.plan.goal, *(u.title for u in project.units)])))
    most = max([1, *(counts[name] for name in sources)])

    def score(source: Source) -> int:
        title = keywords(source.title)
        return round(80 * counts[source.id] / most + 20 * len(subject.intersection(title)) / max(1, len(title)))

    scores = {name: score(source) for name, source in sources.items()}
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], -authority(sources[pair[0]]))))

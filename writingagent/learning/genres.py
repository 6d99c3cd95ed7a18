"""Whether craft learned in one genre belongs in another."""

import tomllib
from functools import cache, lru_cache

from ..domain.assets import asset
from ..domain.book import Plan
from ..text.similarity import Embedder
from ..text.terms import keywords, terms

_SAYS_NOTHING = frozenset(
    {
        "fiction",
        "nonfiction",
        "non",
        "novel",
        "story",
        "stories",
        "book",
        "contemporary",
        "adult",
        "modern",
        "long",
        "form",
    }
)
_ALIKE = 0.6


def genre_of(plan: Plan) -> str:
    return plan.genre.lower() or ("unclassified story" if plan.fiction else "undescribed nonfiction")


@lru_cache(maxsize=4096)
def suits(tag: str, genre: str, fiction: bool, model: Embedder | None = None) -> bool:
    """Whether something tagged with a genre applies. The tags any, fiction and nonfiction mean all of their kind."""
    if tag in ("any", "fiction", "nonfiction"):
        return tag in ("any", "fiction" if fiction else "nonfiction")
    ours, theirs = _families(genre), _families(tag)
    if ours and theirs:
        return bool(ours & theirs)
    if terms(tag) == terms(genre) or set(keywords(tag)) & set(keywords(genre)) - _SAYS_NOTHING:
        return True
    return model is not None and model.similarities(genre, [tag])[0] >= _ALIKE


def _families(genre: str) -> set[str]:
    spaced = f" {' '.join(terms(genre))} "
    return {
        family
        for family, names in _genre_map().items()
        if any(f" {name} " in spaced or f" {name}s " in spaced for name in names)
    }


@cache
def _genre_map() -> dict[str, list[str]]:
    return tomllib.loads(asset("genres.toml").read_text(encoding="utf-8"))

"""Chapters that have neither numbers nor heading styles, and are known only by how their titles are set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from .labels import ends_sentence
from .lines import Line, Lines, key

_SHORTEST_SET_OFF, _SHORTEST_PLAIN = 150, 1500
_SPEECH = "\"'“‘«„—–-「『(["


def listed_titles(lines: Lines, candidates: Sequence[Line], titles: frozenset[str], after: int) -> list[Line]:
    """Return the first line that repeats each entry of the contents list."""
    found: dict[str, Line] = {}
    for line in candidates if titles else ():
        if line.at >= after and line.is_title and (name := key(line.text)) in titles:
            found.setdefault(name, line)
    return list(found.values())


def set_off_titles(lines: Lines, candidates: Sequence[Line]) -> list[Line]:
    """Return the best family of lines that are set alike, unlike the text, and each followed by a chapter's worth."""
    gaps = Counter(line.block.gap for line in lines.all if line.is_prose)
    usual = gaps.most_common(1)[0][0] if gaps else 1
    families: dict[tuple[bool, ...], list[Line]] = defaultdict(list)
    for line in candidates:
        text, block = line.text, line.block
        if not line.is_title or "\n" in text or len(text) > 90 or text[0] in _SPEECH or key(text) in ("theend", "fin"):
            continue
        if (ends_sentence(text) and not text.isupper() and block.gap <= usual) or lines[
            line.at + 1
        ].block.gap > block.gap:
            continue
        if any(lines[line.at + step].is_prose for step in (1, 2)):
            # The file's first line has no gap above it to be judged by.
            for apart in (True, False) if line.at == 0 else (block.gap > usual,):
                families[text.isupper(), block.set_off, block.text.startswith("**"), apart].append(line)

    def merit(family: tuple[bool, ...]) -> float:
        heads = families[family]
        least, shortest = (2, _SHORTEST_SET_OFF) if any(family) else (3, _SHORTEST_PLAIN)
        varied = len({head.text for head in heads}) > 1
        fit = len(heads) >= least and varied and median(lines.bodies(heads)) >= shortest
        return lines.spread(heads) * (1 + sum(family)) if fit and lines.spread(heads) >= least - 0.6 else 0

    best = max(families, key=merit, default=None)
    return families[best] if best and merit(best) else []

"""The passages that may rely on a fact that has changed, as far as code can tell."""

from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches

from ..brain.index import Hit
from ..domain.canon import Reliance
from ..text.anchors import anchor_at, anchor_within
from ..text.paragraphs import sentence_spans
from ..text.quotes import locate
from ..text.terms import stems
from .altered import Alteration
from .names import WORD, Names
from .respelling import pattern, respelled
from .search import around, paragraph_of, passages_about, passages_with
from .store import Canon

_LONGEST_SWAP, _MOST_WITH_THE_WORDS, _MOST_RELATED = 3, 500, 24


def reliances(canon: Canon, change: Alteration) -> list[Reliance]:
    """Return, in the book's order, the passages of other units that repeat the changed words or touch the fact."""
    fact = change.fact
    names = canon.names()
    numbers = canon.numbers()
    units = numbers.keys() - ({fact.unit} if not change.on_page else set())
    swaps, page = _swaps(change), names.exact(fact.entity)
    subject = stems(" ".join(page.names) if page else fact.entity)
    topic = stems(f"{fact.statement} {fact.attribute}") - subject - stems(" ".join(swaps))
    found: dict[tuple[int, int], Reliance] = {}

    def note(hit: Hit, quote: str, mended: str = "") -> None:
        number = numbers[hit.source]
        if (number, hit.position) not in found and (place := paragraph_of(canon, hit)):
            words, paragraph = anchor_within(*place, quote, hit.source), anchor_at(*place, hit.source)
            reliance = Reliance("reliance", fact.statement, words, mended, unit=number, paragraph=paragraph)
            found[number, hit.position] = reliance

    for hit in (hit for old in swaps for hit in passages_with(canon, old, _MOST_WITH_THE_WORDS) if hit.source in units):
        spans = [s for s in sentence_spans(hit.text) if _repeats(hit.text[slice(*s)], swaps, topic, fact.entity, names)]
        mended = hit.text
        for start, end in reversed(spans):
            mended = mended[:start] + respelled(mended[start:end], swaps) + mended[end:]
        if spans:
            note(hit, hit.text[slice(*spans[0])], mended)
    wanted = topic | stems(" ".join(swaps))
    for hit in passages_about(canon, f"{fact.entity} {fact.statement} {fact.quote}", _MOST_RELATED, units):
        words = stems(hit.text)
        if len(words & wanted) + bool(words & subject) >= 2:
            note(hit, around(hit.text, wanted)[1])
    return [found[place] for place in sorted(found)]


def _swaps(change: Alteration) -> dict[str, str]:
    """Map the few words of the fact that the edit replaced to those that took their place."""
    before, swaps = change.before, {}
    start, end = (0, len(before)) if change.on_page else locate(before, change.fact.quote) or (0, 0)
    sentences = [change.after[slice(*span)] for span in sentence_spans(change.after)]
    for a, b in (span for span in sentence_spans(before) if span[0] < end and start < span[1]):
        for now in get_close_matches(before[a:b], sentences, 1, 0.4):
            swaps |= dict(_replaced(before[a:b], now, start - a, end - a))
    return swaps


def _replaced(before: str, after: str, start: int, end: int) -> Iterator[tuple[str, str]]:
    old, new = list(WORD.finditer(before)), list(WORD.finditer(after))
    matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
    for step, a, b, c, d in matcher.get_opcodes() if matcher.ratio() >= 0.5 else ():
        if step == "replace" and max(b - a, d - c) <= _LONGEST_SWAP and start <= old[a].start() < end:
            words = before[old[a].start() : old[b - 1].end()]
            if stems(words) or not words.isascii():
                yield " ".join(words.split()), after[new[c].start() : new[d - 1].end()]


def _repeats(sentence: str, swaps: dict[str, str], topic: frozenset[str], entity: str, names: Names) -> bool:
    """Whether the sentence uses the old words of this fact, and not merely the same words of something else."""
    if not (found := pattern(tuple(swaps)).search(sentence)):
        return False
    page = names.find(found[0])
    if found[0][0].isupper() and not (page and page.kind == "character"):
        return True
    people = {m.entity.name for m in names.mentions(sentence) if m.entity.kind == "character"}
    return bool(stems(sentence) & topic) and (entity in people or not people)

"""English constructions that the craft metrics count, found by pattern. Speech is left alone."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..domain.anchors import Mark
from .prose import Prose


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PARTICIPLES = (
    "known|seen|given|taken|made|found|told|shown|written|held|kept|brought|built|sent|paid|sold|bought|caught|taught|"
    "thrown|drawn|driven|chosen|eaten|stolen|spoken|forgotten|beaten|struck|heard|understood|led|won|put|thought"
)
_STATES = _words(
    "tired interested surprised pleased excited worried married supposed used scared bored ashamed determined "
    "concerned satisfied disappointed frightened accustomed inclined delighted amazed astonished embarrassed confused "
    "annoyed dressed seated convinced prepared naked wicked sacred indeed hundred crowded exhausted relieved obliged"
)
_PASSIVE = re.compile(
    rf" ((?:am|is|are|was|were|be|been|being) +(?:(?:not|never|also|then|[a-z]+ly) +)?"
    rf"([a-z]{{2,}}[a-df-z]ed|used|{_PARTICIPLES}))\b(?!-)"
)
_NOT_ADVERBS = _words(
    "only early family likely unlikely reply supply apply imply comply rely multiply holy ugly silly belly jelly folly "
    "rally ally bully lily july italy lonely lovely friendly elderly daily weekly monthly yearly lively deadly costly "
    "curly chilly orderly assembly melancholy butterfly monopoly anomaly timely oily woolly ghastly sickly burly"
)
_FILTER = re.compile(
    r" ((?:saw|sees|heard|hears|felt|feels|noticed|notices|reali[sz]ed|reali[sz]es|watched|watches|wondered|sensed|"
    r"could +(?:see|hear|feel|smell|sense)))\b"
)
_PERCEIVER = re.compile(r"(?:\b(?:i|he|she|we|they|I|He|She|We|They)|\b[A-Z][a-z]+) +$")
_TAGS = (
    "exclaimed|retorted|opined|interjected|hissed|growled|snarled|barked|chuckled|breathed|purred|quipped|declared|"
    "proclaimed|intoned|gasped|spat|chirped|drawled|rasped|mused|countered|queried|sighed|grinned|smiled|laughed|smirked"
)
_BOOKISM = re.compile(rf"[,!?][\"'] +(?:[\w'.]+ +){{0,2}}?({_TAGS}|said +[a-z]{{3,}}ly)\b")
_WEAK_OPENING = re.compile(
    r"(?:in +this +(?:chapter|section|article|essay|post)|"
    r"this +(?:chapter|section|article|essay|post) +(?:will|explores|examines)|"
    r"in +today's|have +you +ever|imagine +a +world|since +the +dawn|throughout +history|in +recent +years|"
    r"it +was +a +(?:\w+,? +){1,3}(?:day|night|morning)|the +sun +(?:rose|was|shone|hung)|"
    r"(?:\w+ +){1,2}woke +(?:up|to))\b"
)
_WEAK_ENDING = re.compile(
    r"(?:in +the +next +(?:chapter|section)|as +we +(?:have +seen|will +see|shall +see)|in +the +end,|"
    r"what +do +you +think|(?:drifted +off +to|fell +a) ?sleep)\b"
)
_FIRST, _THIRD = re.compile(r"\b(?:i|me|my|myself)\b"), re.compile(r"\b(?:he|she|his|her|him)\b")
# A narrator may step in with an opinion. It is a slip only when they join the action.
_I_ACTED = re.compile(r"\bi +(?:[a-z]+[^e\W]ed|was|put|took|saw|went|felt|stood|sat|ran|came|held|got|heard|left)\b")
_PAST = re.compile(r" (?:was|were|had|said|did|went|came|took|stood|looked|turned|knew|sat|asked|walked)\b")
_PRESENT = re.compile(r" (?:is|are|am|has|says|does|goes|comes|takes|stands|looks|turns|knows|sits|asks|walks)\b")
_ACTS_NOW = re.compile(
    r"\b(?:he|she) +(?:says|goes|comes|takes|stands|looks|turns|sits|asks|walks|opens|runs|is +\w+ing)\b"
)
_ACTED = re.compile(r"\b(?:he|she) +(?:said|went|came|took|stood|looked|turned|sat|asked|walked|opened|ran)\b")
_FIRST_WORD = re.compile(r"[\w']*")
_CLEAR_MAJORITY = 6


def passives(prose: Prose) -> Iterator[Mark]:
    for found in _PASSIVE.finditer(prose.narration):
        if found[2] not in _STATES and not found[2].startswith("un"):
            yield Mark(*found.span(1), "passive", "Passive. If it matters who did it, make them the subject.")


def adverbs(prose: Prose) -> Iterator[Mark]:
    for token, start in zip(prose.tokens, prose.offsets, strict=True):
        if token[-2:] == "ly" and len(token) > 4 and token not in _NOT_ADVERBS:
            named = prose.plain[start].isupper() and prose.sentence_at(start)[0] != start
            if not named and not prose.is_quoted(start):
                yield Mark(start, start + len(token), "adverb", "An adverb. See whether a better verb would do.")


def filters(prose: Prose) -> Iterator[Mark]:
    for found in _FILTER.finditer(prose.narration):
        if _PERCEIVER.search(prose.plain, max(0, found.start() - 20), found.start(1)):
            yield Mark(*found.span(1), "filter", "A filter verb. Give the thing itself, not the perceiving of it.")


def bookisms(prose: Prose) -> Iterator[Mark]:
    for found in _BOOKISM.finditer(prose.lower):
        # After a question, a capital may begin a sentence of its own: “Is it?” He smiled.
        if found[0][0] == "," or prose.plain[found.start() + 2 : found.end()].lstrip()[0].islower():
            yield Mark(*found.span(1), "bookism", "A showy speech tag. “Said” is enough if the line does its work.")


def repeated_openings(prose: Prose) -> Iterator[Mark]:
    """Mark the third and later of sentences in a row that start with one word."""
    firsts = (found for start, _ in prose.sentences if (found := _FIRST_WORD.match(prose.narration, start)))
    for word, run in groupby(firsts, lambda found: found[0]):
        for found in list(run)[2:] if word else ():
            yield Mark(*found.span(), "opening", "Three or more sentences in a row open with this word.")


def weak_edges(prose: Prose, wrap_ups: list[Mark]) -> Iterator[Mark]:
    if not prose.sentences:
        return
    if _WEAK_OPENING.match(prose.lower, prose.sentences[0][0]):
        yield Mark(*prose.sentences[0], "weak-opening", "A stock opening. Begin with the first particular thing.")
    start, end = prose.sentences[-1]
    if _WEAK_ENDING.search(prose.lower, start, end) or any(mark.start >= start for mark in wrap_ups):
        yield Mark(start, end, "weak-ending", "A stock ending. Stop on the last thing that happens or needs saying.")


def viewpoint(prose: Prose) -> tuple[str, list[Mark]]:
    """Return the narration's person, and where an “I” acts in a third-person one. Thoughts in italics are allowed."""
    first = list(_FIRST.finditer(prose.narration))
    third = len(_THIRD.findall(prose.narration))
    if third < 2 * _CLEAR_MAJORITY * max(1, len(first)):
        return "first person" if len(first) > max(2, third / 4) else "", []
    slips = [found for found in _I_ACTED.finditer(prose.narration) if not _is_thought(prose, found.start())]
    return "third person", [Mark(*s.span(), "viewpoint", "First person, in third-person narration.") for s in slips]


def tense(prose: Prose) -> tuple[str, list[Mark]]:
    """Return the narration's tense, and the actions that are told in the other."""
    past = len(_PAST.findall(prose.narration))
    present = len(_PRESENT.findall(prose.narration))
    if max(past, present) < max(_CLEAR_MAJORITY, 3 * min(past, present)):
        return "", []
    name, other = ("past tense", _ACTS_NOW) if past > present else ("present tense", _ACTED)
    slips = [found for found in other.finditer(prose.narration) if not _is_thought(prose, found.start())]
    return name, [Mark(*slip.span(), "tense", f"This leaves the {name} of the narration.") for slip in slips]


def _is_thought(prose: Prose, offset: int) -> bool:
    start, end = prose.sentence_at(offset)
    return bool(
        re.search(
            r"[*_]|\b(?:thought|thinks|wondered)\b",
            prose.text[max(0, start - 1, offset - 300) : min(end, offset + 300)],
        )
    )

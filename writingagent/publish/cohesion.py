"""Phrasing that recurs from unit to unit, and openings that are alike. No model is used."""

import re
from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from ..brain.project import Project
from ..craft.drift import voice_drift
from ..domain.anchors import Anchor, Remark
from ..domain.views import counted
from ..text.anchors import anchor_within
from ..text.code import without_code
from ..text.counting import UNSPACED
from ..text.paragraphs import paragraphs, sentence_spans
from ..text.terms import keywords, overlap, terms
from .assembly import language_of
from .reports import Report, saved

# A word, or a mark that ends a sentence, which no phrase runs across.
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:['’][^\W_{UNSPACED}]+)*|([.!?。！？]|\n\n)")
_NOT_PROSE = re.compile(r"^(?:#|\||!\[|\[\^[^\]]*\]:).*|\[[@^][^\]]*\]|\]\([^)]*\)", re.M)
_SHORTEST, _SHORTEST_UNSPACED = 6, 10
_FEWEST_TELLING = 3
_MOST_SHOWN = 30
_OPENING_WORDS, _ALIKE = 3, 0.5


class Repeat(Struct, frozen=True):
    """`places` gives the phrase's own words in each unit that has it, in order."""

    words: int
    places: tuple[tuple[int, str], ...]


def repeated_phrases(texts: Mapping[int, str]) -> list[Repeat]:
    """Return the longest phrases that stand in more than one unit, the most noticeable first."""
    first_seen: dict[int, tuple[int, int, int]] = {}
    found: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for number, text in texts.items():
        masked = _NOT_PROSE.sub(lambda skipped: "." * len(skipped[0]), without_code(text))
        size = _SHORTEST_UNSPACED if len(re.findall(f"[{UNSPACED}]", text[:400])) > 40 else _SHORTEST
        for sentence in _sentences(masked):
            words = [token[0].lower().replace("’", "'") for token in sentence]
            run_start, origin = None, (0, 0, 0)
            for at in range(len(words) - size + 2):
                here = (number, sentence[at].start(), sentence[min(at + size, len(words)) - 1].end())
                seen = (
                    first_seen.setdefault(hash(tuple(words[at : at + size])), here) if at + size <= len(words) else here
                )
                if run_start is not None and (seen[0] != origin[0] or not origin[1] < seen[1] <= origin[2]):
                    places = found[tuple(words[run_start : at + size - 1])]
                    places.setdefault(origin[0], texts[origin[0]][origin[1] : origin[2]])
                    places.setdefault(number, text[sentence[run_start].start() : sentence[at + size - 2].end()])
                    run_start = None
                if seen[0] != number:
                    run_start, origin = (at, seen) if run_start is None else (run_start, (*origin[:2], seen[2]))
    repeats = [Repeat(len(words), tuple(places.items())) for words, places in found.items()]
    telling = [repeat for repeat in repeats if _is_telling(repeat.places[0][1])]
    return sorted(telling, key=lambda repeat: -repeat.words * (len(repeat.places) - 1))


def alike_openings(texts: Mapping[int, str]) -> list[tuple[int, int, str]]:
    """Return each unit that opens as an earlier one does, with that unit and its own first sentence."""
    by_start: dict[tuple[str, ...], int] = {}
    by_word: dict[str, list[tuple[int, set[str]]]] = defaultdict(list)
    found = []
    for number, text in texts.items():
        first = next((p for p in paragraphs(without_code(text)) if not _NOT_PROSE.match(p) and sentence_spans(p)), "")
        if not (words := terms(sentence := first[slice(*sentence_spans(first)[0])] if first else "")):
            continue
        telling = set(keywords(sentence))
        earlier = by_start.setdefault(
            tuple(words[: _OPENING_WORDS * (1 if len(words[0]) > 1 or words[0].isascii() else 2)]), number
        )
        near = (
            n
            for word in telling
            for n, other in by_word[word][-20:]
            if len(telling & other) >= 3 and overlap(telling, other) >= _ALIKE
        )
        if (earlier := min([earlier, *near])) != number:
            found.append((number, earlier, sentence))
        for word in telling:
            by_word[word].append((number, telling))
    return found


def cohesion_report(project: Project) -> Report:
    texts = {unit.number: chapter.text for unit, chapter in project.manuscript.chapters()}
    noun = project.plan.noun
    repeats, openings = repeated_phrases(texts), alike_openings(texts)
    points = []

    def first(number: int, quote: str) -> Anchor:
        """Both searches give the first copy in a unit."""
        text = texts[number]
        return anchor_within(text, (0, len(text)), quote, project.unit(number).id)

    for repeat in repeats[:_MOST_SHOWN]:
        numbers = ", ".join(str(number) for number, _ in repeat.places)
        fix = "Unless the echo is meant, cut this phrase or say the thing afresh."
        said = f"The same {repeat.words} words are in {noun}s {numbers}."
        points += [
            Remark("Repeated phrasing", said, first(number, quote), fix, unit=number)
            for number, quote in repeat.places[1:4]
        ]
    fix = "Open in a different way: on another kind of sentence, and at another moment."
    points += [
        Remark("Look-alike openings", f"It opens as {noun} {b} does.", first(a, quote), fix, unit=a)
        for a, b, quote in openings
    ]
    fix = f"Bring the sentence rhythm and diction into line with the other {noun}s, and change nothing that happens."
    drifts = [drift.unit for drift in voice_drift(texts, language_of(project)) if drift.drifts]
    points += [Remark("Voice drift", f"Its voice is unlike the other {noun}s'.", fix=fix, unit=n) for n in drifts]
    found = f"{counted(len(repeats), 'repeated phrase')} and {counted(len(openings), 'look-alike opening')}"
    summary = f"{found} in {counted(len(texts), noun)}."
    notes = (f"The {_MOST_SHOWN} most noticeable phrases are shown.",) if len(repeats) > _MOST_SHOWN else ()
    return saved(project, "cohesion", Report("Cohesion", summary, tuple(points), notes=notes))


def _sentences(text: str) -> list[list[re.Match[str]]]:
    sentences: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(text):
        if token[1]:
            sentences.append([])
        else:
            sentences[-1].append(token)
    return [sentence for sentence in sentences if len(sentence) >= _SHORTEST]


def _is_telling(phrase: str) -> bool:
    """A string of small words, or of names, recurs in any book."""
    common = " ".join(word for at, word in enumerate(phrase.split()) if not (at and word[0].isupper()))
    return sum(len(word) > 3 or " " in word for word in keywords(common)) >= _FEWEST_TELLING

"""The on-page audit: what a search engine would find in the web page, computed, with a fix for each miss."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from ..text.blocks import Block, Figure, Heading, Paragraph, leaves, plain, prose
from ..text.counting import count_words
from ..text.fitting import shortened
from ..text.paragraphs import sentence_spans
from ..text.terms import keywords, terms
from .book import Book
from .keywords import Keywords

_TITLE, _DESCRIPTION, _DENSITY = (15, 60), (120, 160), (0.3, 3.0)
_FEWEST_WORDS, _FEWEST_LINKS, _LONGEST_SENTENCES, _LONGEST_PARAGRAPH = 600, 2, 24, 200


class Check(Struct, frozen=True):
    """`unit` and `quote` say where a miss can be mended in the text."""

    name: str
    passed: bool
    found: str
    fix: str
    unit: int = 0
    quote: str = ""


def guessed_keywords(book: Book, keyword: str) -> Keywords:
    """Return a pack made with no model: the commonest pairs of telling words, those in the title first."""
    text = " ".join(prose(chapter.blocks) for chapter in book.chapters)
    telling, titled = set(keywords(text)), set(terms(book.title))
    pairs = Counter(pair for pair in pairwise(terms(text)) if telling.issuperset(pair) and min(map(len, pair)) > 3)
    ranked = sorted(pairs, key=lambda pair: -pairs[pair] * (1 + 2 * len(titled.intersection(pair))))
    phrases = list(dict.fromkeys(filter(None, [keyword, *(" ".join(pair) for pair in ranked[:5]), book.title])))
    return Keywords(phrases[0], tuple(phrases[1:5]), shortened(book.description or text, _DESCRIPTION[1]))


def audit(book: Book, pack: Keywords) -> list[Check]:
    return [*_searchable(book, pack), *_readable(book)]


def _searchable(book: Book, pack: Keywords) -> Iterator[Check]:
    phrase, wanted = f"“{pack.keyword}”", terms(pack.keyword)
    words = terms("\n".join(prose(chapter.blocks) for chapter in book.chapters))
    headings = [chapter.title for chapter in book.chapters]
    headings += [plain(block.runs) for _, block in _placed(book) if isinstance(block, Heading)]

    def uses(where: list[str]) -> int:
        return f" {'  '.join(where)} ".count(f" {'  '.join(wanted)} ") if wanted else 0

    def placement(name: str, found: int, place: str, unit: int = 0) -> Check:
        return Check(
            f"Keyword in {name}", found > 0, "there" if found else "absent", f"Work {phrase} into {place}.", unit
        )

    described = "the description in promo/keywords.md"
    yield _within("Title length", book.title, _TITLE, "the title in plan.md")
    yield _within("Description length", pack.description, _DESCRIPTION, described)
    yield placement("the title", uses(terms(book.title)), "the title in plan.md")
    yield placement("the description", uses(terms(pack.description)), described)
    yield placement("the first 100 words", uses(words[:100]), "the opening paragraph", book.chapters[0].unit)
    yield placement("a heading", sum(uses(terms(heading)) for heading in headings), "one title in outline.md")
    density, (low, high) = 100 * uses(words) * len(wanted) / max(1, len(words)), _DENSITY
    fix = f"Use {phrase} {'more' if density < low else 'less'} often: {low:g} to {high:g}% reads naturally."
    yield Check("Keyword density", low <= density <= high, f"{density:.1f}% of the words", fix)
    if not book.fiction:
        blocks = leaves(block for s in book.sections for group in (s.blocks, *s.notes) for block in group)
        links = {run.href for b in blocks if isinstance(b, Paragraph) for run in b.runs if run.href.startswith("http")}
        fix = f"Cite or link {_FEWEST_LINKS} sources or more; `sources add` takes a URL."
        yield Check("Outbound links", len(links) >= _FEWEST_LINKS, str(len(links)), fix)


def _readable(book: Book) -> Iterator[Check]:
    paragraphs = [(unit, plain(block.runs)) for unit, block in _placed(book) if isinstance(block, Paragraph)]
    words = sum(count_words(text) for _, text in paragraphs)
    yield Check("Length", words >= _FEWEST_WORDS, f"{words:,} words", f"Develop it to {_FEWEST_WORDS} words or more.")
    average = words / max(1, sum(len(sentence_spans(text)) for _, text in paragraphs))
    fix = f"Divide the longest sentences, for an average of {_LONGEST_SENTENCES} words or fewer."
    yield Check("Sentence length", average <= _LONGEST_SENTENCES, f"{average:.0f} words on average", fix)
    long = [(unit, text[:80]) for unit, text in paragraphs if count_words(text) > _LONGEST_PARAGRAPH]
    yield _none_of(
        f"Paragraphs over {_LONGEST_PARAGRAPH} words", long, "Divide this paragraph where its subject turns."
    )
    skipped = [
        (chapter.unit, plain(heading.runs))
        for chapter in book.chapters
        for above, heading in pairwise([Heading((), 0), *(b for b in chapter.blocks if isinstance(b, Heading))])
        if heading.level > above.level + 1
    ]
    yield _none_of("Headings that skip a level", skipped, "Raise this heading by a level.")
    bare = [(unit, "![](") for unit, block in _placed(book) if isinstance(block, Figure) and not block.alt]
    yield _none_of(
        "Pictures with no description", bare, "Describe the picture between the square brackets of its line."
    )


def _placed(book: Book) -> Iterator[tuple[int, Block]]:
    return ((chapter.unit, block) for chapter in book.chapters for block in leaves(chapter.blocks))


def _none_of(name: str, faults: list[tuple[int, str]], fix: str) -> Check:
    unit, quote = faults[0] if faults else (0, "")
    return Check(name, not faults, str(len(faults)), fix, unit, quote)


def _within(name: str, text: str, bounds: tuple[int, int], what: str) -> Check:
    fix = f"Make {what} {bounds[0]} to {bounds[1]} characters long."
    return Check(name, bounds[0] <= len(text) <= bounds[1], f"{len(text)} characters", fix)

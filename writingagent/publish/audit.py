"""The on-page audit: what a search engine would find in the web page, computed, with a fix for each miss."""

from collections import Counter
from itertools import pairwise

from msgspec import Struct

from ..text.blocks import Figure, Heading, Paragraph, leaves, plain, prose
from ..text.counting import count_words
from ..text.paragraphs import one_line, sentence_spans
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


def shortened(text: str, most: int) -> str:
    text = one_line(text[: most * 4])
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def audit(book: Book, pack: Keywords) -> list[Check]:
    phrase, first = pack.keyword, book.chapters[0]
    placed = [(chapter.unit, block) for chapter in book.chapters for block in leaves(chapter.blocks)]
    paragraphs = [(unit, plain(block.runs)) for unit, block in placed if isinstance(block, Paragraph)]
    text = "\n\n".join(words for _, words in paragraphs)
    words, wanted = terms(text), terms(phrase)

    def uses(where: list[str]) -> int:
        return f" {'  '.join(where)} ".count(f" {'  '.join(wanted)} ") if wanted else 0

    def placement(name: str, where: list[str], fix: str, unit: int = 0) -> Check:
        return Check(f"Keyword in {name}", uses(where) > 0, "there" if uses(where) else "absent", fix, unit)

    headings = [chapter.title for chapter in book.chapters] + [
        plain(b.runs) for _, b in placed if isinstance(b, Heading)
    ]
    density = 100 * uses(words) * len(wanted) / max(1, len(words))
    sentence = count_words(text) / max(1, len(sentence_spans(text)))
    long_unit, longest = max(paragraphs, key=lambda pair: count_words(pair[1]), default=(0, ""))
    bare = [(unit, block) for unit, block in placed if isinstance(block, Figure) and not block.alt]
    skipped = [
        (chapter.unit, heading)
        for chapter in book.chapters
        for above, heading in pairwise([Heading((), 0), *(b for b in chapter.blocks if isinstance(b, Heading))])
        if heading.level > above.level + 1
    ]
    blocks = leaves(block for section in book.sections for group in (section.blocks, *section.notes) for block in group)
    links = {run.href for b in blocks if isinstance(b, Paragraph) for run in b.runs if run.href.startswith("http")}
    checks = [
        _within("Title length", len(book.title), _TITLE, "characters", "Change the title in plan.md to"),
        placement("the title", terms(book.title), f"Work “{phrase}” into the title in plan.md."),
        _within("Description length", len(pack.description), _DESCRIPTION, "characters", "Make the description in promo/keywords.md"),
        placement("the description", terms(pack.description), f"Use “{phrase}” in the description in promo/keywords.md."),
        placement("the first 100 words", words[:100], f"Use “{phrase}” once, naturally, in the opening paragraph.", first.unit),
        placement("a heading", terms(" 0 ".join(headings)), f"Use “{phrase}” in one title in outline.md."),
        Check("Keyword density", _DENSITY[0] <= density <= _DENSITY[1], f"{density:.1f}% of the words",
              f"Use “{phrase}” {'more' if density < _DENSITY[0] else 'less'} often: {_DENSITY[0]} to {_DENSITY[1]:g}% reads naturally."),
        Check("Length", len(words) >= _FEWEST_WORDS, f"{len(words):,} words", f"Develop it to {_FEWEST_WORDS} words or more."),
        Check("Heading order", not skipped, f"{len(skipped)} skip a level", "Raise this heading by a level.",
              *(skipped and (skipped[0][0], plain(skipped[0][1].runs)))),
        Check("Sentence length", sentence <= _LONGEST_SENTENCES, f"{sentence:.0f} words on average",
              f"Divide the longest sentences, for an average of {_LONGEST_SENTENCES} words or fewer."),
        Check("Paragraph length", count_words(longest) <= _LONGEST_PARAGRAPH, f"the longest has {count_words(longest)} words",
              "Divide this paragraph where its subject turns.", long_unit, longest[:80]),
        Check("Picture descriptions", not bare, f"{len(bare)} missing",
              "Describe each picture between the square brackets of its line.", bare[0][0] if bare else 0),
    ]  # fmt: skip
    fix = f"Cite or link {_FEWEST_LINKS} sources or more; `sources add` takes a URL."
    return checks + [Check("Outbound links", len(links) >= _FEWEST_LINKS, str(len(links)), fix)] * (not book.fiction)


def _within(name: str, size: int, bounds: tuple[int, int], unit: str, fix: str) -> Check:
    return Check(name, bounds[0] <= size <= bounds[1], f"{size} {unit}", f"{fix} {bounds[0]} to {bounds[1]} {unit}.")

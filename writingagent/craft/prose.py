"""A text as the checks read it. Every view of it keeps the text's own offsets, so a match can be highlighted."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import sqrt
from statistics import fmean

from ..text.counting import count_words
from ..text.language import detect
from ..text.paragraphs import sentence_spans
from ..text.quotes import Span

CODE = r"^ {0,3}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]+`"
CITATION = r"\[[@^][^\[\]\n]{1,200}\]"
_NOT_PROSE = re.compile(
    rf"\A---[ \t]*\n\w+:(?s:.*?)^---|{CODE}|{CITATION}|^ {{0,3}}(?:#{{1,6}} |\|).*|^(?:[-*_] ?){{3,}}$|!\[[^\[\]\n]*\]|(?<=\])\([^()\n]*\)|https?://\S+",
    re.M,
)
_MARKER = re.compile(r"^ *(?:[-*+>]|\d{1,2}[.)]) +", re.M)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LINE_BREAK = re.compile(r"\n\s*")
_PLAIN = {"’": "'", "‘": "'", "“": '"', "”": '"', "--": "— ", "–": "—", "İ": "I"} | dict.fromkeys("*_\t\xa0\\", " ")
_TOKEN = re.compile(r"\w+(?:['-]\w+)*|[,.;:!?—\"\n]")
_DOUBLE_QUOTED = re.compile(r'"[^"\n]*"?')
_SINGLE_QUOTED = re.compile(r"(?<![^\s(—])'(?=\w)(?:[^'\n]|'(?=\w))*'?")
_ENGLISH = re.compile(r"\b(?:the|and|of|that|with|was|it|he|she|you|this|are|his|her|by|when|they|but|not|from)\b")
_SAMPLE = 12_000
_PARAGRAPH = re.compile(r"\S(?:[^\n]*\S)?")


class Prose:
    """`plain` has code, headings and citations blanked, straight quotation marks, and each paragraph on one line."""

    def __init__(self, text: str) -> None:
        self.text = text
        plain = _NOT_PROSE.sub(_blank, text.replace("\r", " "))
        plain = _MARKER.sub(lambda found: _blank(found, " " if ">" in found[0] else "\n"), plain)
        for mark, simple in _PLAIN.items():
            plain = plain.replace(mark, simple)
        # A lone line break is only wrapping, unless no line is blank and they are too long to have been wrapped.
        by_line = not _BLANK_LINE.search(text.strip()) and any(len(line) > 200 for line in text.split("\n"))
        self.plain = _LINE_BREAK.sub(lambda m: _blank(m, "\n" if by_line or m[0].count("\n") > 1 else " "), plain)
        self.lower = self.plain.lower()

    @cached_property
    def words(self) -> int:
        return count_words(self.plain)

    @cached_property
    def tokens(self) -> list[str]:
        """Words in lower case, and punctuation."""
        return _TOKEN.findall(self.lower)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each token starts."""
        return [found.start() for found in _TOKEN.finditer(self.lower)]

    @cached_property
    def paragraphs(self) -> list[Span]:
        return [found.span() for found in _PARAGRAPH.finditer(self.plain)]

    @cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.plain)

    @cached_property
    def lengths(self) -> list[int]:
        """The words in each sentence."""
        spaced = self.words <= 1.1 * self.plain.count(" ") + len(self.paragraphs)
        pieces = (self.plain[start:end] for start, end in self.sentences)
        return [len(piece.split()) if spaced else count_words(piece) for piece in pieces]

    @cached_property
    def narration(self) -> str:
        """`lower`, with quoted speech filled with quotation marks."""
        british = len(re.findall(r"[,.!?]'(?!\w)", self.plain)) > self.plain.count('"') / 2
        return (_SINGLE_QUOTED if british else _DOUBLE_QUOTED).sub(lambda found: _blank(found, '"'), self.lower)

    @cached_property
    def language(self) -> str:
        """A guess, for a text with no plan. It is `und` for a language that is not English and not known here."""
        words = self.lower[:_SAMPLE].split()
        english = len(_ENGLISH.findall(self.lower, 0, _SAMPLE)) > max(len(words), len(self.lower[:_SAMPLE]) / 12) / 20
        return detect(self.plain) or ("en" if english or (len(words) < 30 and self.plain.isascii()) else "und")

    @cached_property
    def is_story(self) -> bool:
        """A guess, for a text with no plan: stories tell what people did, and seldom deal in abstractions."""
        told = Counter(re.findall(r"[a-z]+", self.narration[:_SAMPLE]))
        persons = sum(told[word] for word in ("he", "she", "his", "her", "him", "was", "had", "my", "me"))
        reasons = sum(told[word] for word in ("is", "are", "has", "have", "can", "will", "be", "we", "you"))
        reasons += sum(count for word, count in told.items() if word.endswith(("tion", "tions", "ment", "ity")))
        return persons > 1.2 * reasons

    def is_quoted(self, offset: int) -> bool:
        return self.narration[offset] == '"'

    def sentence_at(self, offset: int) -> Span:
        return self.sentences[max(0, bisect_right(self.sentences, (offset, len(self.text))) - 1)]

    def rate(self, count: float) -> float:
        """Return a count as so many in 1,000 words. A very short text counts as 200, so one slip is not a habit."""
        return 1000 * count / max(200, self.words)


def _blank(found: re.Match[str], filler: str = " ") -> str:
    return filler * len(found[0])


def variation(sizes: Sequence[float]) -> float:
    """Return the standard deviation as a share of the mean."""
    mean = fmean(sizes)
    return sqrt(fmean((size - mean) ** 2 for size in sizes)) / mean if mean else 0.0

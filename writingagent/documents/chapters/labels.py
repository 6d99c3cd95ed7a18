"""Reading one line as a heading: "Chapter 12. The Ship", "XII", "Zweites Kapitel", "第十二回", "Epilogue"."""

import re
from typing import Literal

from msgspec import Struct

from . import vocabulary as known
from .numerals import HAN, figure, folded, han, spelled

LONGEST = 260
Rank = Literal["chapter", "part", "other"]

_ORNAMENT = " \t\n\u3000*_#=~-–—•·§◆◇■●☆★|"
_PARTING = " \t\n\u3000.:,;)]】-–—、：．。·|*_"
_WORD = re.compile(r"[^\W\d_]{4,}(?=\d)|[^\s.:,;()\[\]\-–—、：．。|*_#]+")
# The notes by which Aozora Bunko marks indents and headings.
_TYPESETTING = re.compile("［＃[^］]*］")
_NUMBER = rf"[{HAN}\d]{{1,8}}"
_HAN_LABEL = re.compile(
    rf"(?:[^\W\d第]{{2,10}}\s+(?=第))?[【\[]?(?:[第제]\s*({_NUMBER})\s*([{known.HAN_CHAPTER}{known.HAN_PART}{known.HAN_SECTION}])"
    rf"|([卷巻])[之第]?({_NUMBER})(?=\s|$)|[（(]?([{HAN}]{{1,5}})(?:[)）]|(?=[\s、．.]|$)))"
)
_SENTENCE_END = re.compile(r"""[.!?…。！？:：]["'”’»«」』）)\]*_]*\s*$""")
_NAME_END = re.compile(
    r"\s*[.:：\n(—–]|\s+-\s|\u3000|(?<=[\u3040-\u9fff]) |\s+(?:[A-Z]|[IVX]+|\d+)(?:$|(?=[.:]))| (?i:to the .*edition)"
)
_OPENS_SPEECH = "\"'“‘«„—–-「『("


class Label(Struct, frozen=True):
    """Headings of one series share a `style`. `number` is None where it is in words that are not known here."""

    rank: Rank
    style: str
    number: int | None
    text: str
    title: str


def bare(line: str) -> str:
    """Return a line without the ornaments around it."""
    line = (_TYPESETTING.sub("", line) if "［＃" in line else line).strip(_ORNAMENT)
    return line[1:-1].strip() if line[:1] == "[" and line.find("]") == len(line) - 1 else line


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def looks_like_title(line: str) -> bool:
    """Whether a line is set as titles are: short, and either capitalised or with no closing punctuation."""
    line = bare(line)
    words = [word for word in re.findall(r"[^\W\d_]+", line) if len(word) > 3]
    if len(line) > LONGEST or not any(map(str.isalpha, line)) or line[0].islower() or line[-1] in ",;:，；：":
        return False
    if line.isupper():
        return True
    if len(line) <= 90 and not ends_sentence(line) and line[-1] not in "—–-":
        return True
    capitalised = sum(word[0].isupper() for word in words) > 0.7 * len(words) and not line.split()[-1].islower()
    return capitalised and len(line) <= 120 and line[0] not in _OPENS_SPEECH


def section_name(line: str) -> str:
    """Return "unnumbered" for a prologue or the like, the kind of matter for a preface or the like, else nothing."""
    if len(line) > 120:
        return ""
    name = folded(_NAME_END.split(bare(line).replace("’", "'"), maxsplit=1)[0]).strip()
    name = name.removeprefix("the ") if name in ("the prologue", "the epilogue", "the preface") else name
    name = name if name.isascii() or len(name) > 4 else name.replace(" ", "")
    return "unnumbered" if name in known.UNNUMBERED else known.MATTER.get(name, "")


def is_only_a_label(title: str) -> bool:
    """Whether a title is nothing but a chapter's number, so that printing the number again would repeat it."""
    label = read_label(title)
    if label is None or label.title or (label.number is None and label.rank != "chapter"):
        return False
    return label.rank != "other" or label.style.startswith("bare")


def read_label(line: str) -> Label | None:
    """Return the line's number and title, if it opens as a numbered heading does."""
    if len(line) > LONGEST or not (line := bare(line)):
        return None
    if found := _HAN_LABEL.match(line):
        word, number = found[2] or found[3] or "", han(found[1] or found[4] or found[5])
        rank = "other" if not word or word in known.HAN_SECTION else "chapter" if word in known.HAN_CHAPTER else "part"
        label = _label(line, found.end(), rank, word or "bare han", number)
        runs_on = line[found.end() : found.end() + 1].isalpha() and re.search("[，。；]", line)
        return None if runs_on or len(line) > 80 else label
    spans = list(_WORD.finditer(line[:80]))[:8]
    if not spans or line[: spans[0].start()] not in ("", "("):
        return None
    return _word_first(line, spans) or _number_first(line, spans) or _own_word(line, spans)


def _rank(word: str) -> Rank:
    word = folded(word)
    return "chapter" if word in known.CHAPTER else "part" if word in known.PART else "other"


def _number(spans: list[re.Match[str]]) -> tuple[int, int, str]:
    """Return the number that the words open with, how many of them it takes, and how it is written."""
    if spans and (value := figure(spans[0][0])) is not None:
        return value, 1, "digits" if spans[0][0][0].isdigit() else "roman"
    joined = 1
    while joined < len(spans) and spans[0].string[spans[joined - 1].end() : spans[joined].start()] in (" ", "-"):
        joined += 1
    return *spelled([span[0] for span in spans[:joined]]), "words"


def _word_first(line: str, spans: list[re.Match[str]]) -> Label | None:
    if (rank := _rank(spans[0][0])) == "other" or len(spans) < 2:
        return None
    style = "chapter" if rank == "chapter" else folded(spans[0][0])
    number, taken, _ = _number(spans[1:])
    if taken:
        return _label(line, spans[taken].end(), rank, style, number)
    name = re.split(r"[.:\n—–]", line, maxsplit=1)[0]
    unknown = (
        len(name.split()) in (2, 3) and len(spans[0][0]) > 3 and (name.isupper() or name == line or name.istitle())
    )
    return _label(line, len(name), rank, style, None) if unknown and not line[0].islower() else None


def _number_first(line: str, spans: list[re.Match[str]]) -> Label | None:
    number, taken, written = _number(spans)
    if not taken:
        named_last = len(spans) == 2 and (rank := _rank(spans[1][0])) == "chapter" and not line[0].islower()
        return _label(line, spans[1].end(), "chapter", "chapter", None) if named_last and len(spans[1][0]) > 3 else None
    if taken < len(spans) and (rank := _rank(spans[taken][0])) != "other":
        rest = line[spans[taken].end() :]
        if rest[:1] != " " or rest.lstrip()[:1] in "-–—" or line.isupper():
            style = "chapter" if rank == "chapter" else folded(spans[taken][0])
            return _label(line, spans[taken].end(), rank, style, number)
    end = spans[taken - 1].end()
    label = _label(line, end, "other", f"bare {written}", number)
    parted = line[end : end + 2].strip()[:1] in ".:)-–—、．" or line[end] == "\n"
    if label is None or line[0].islower() or re.match(r"[.:,]\d|-\w", line[end:]):
        return None
    if label.title and not (looks_like_title(label.title) and (parted or written != "words")):
        # "IV. In which we meet him." is a heading, and "I met him." is not.
        return label if parted and written == "roman" and len(line) < 160 else None
    return label


def _own_word(line: str, spans: list[re.Match[str]]) -> Label | None:
    """A series that the author named, such as "Letter 4", "Day Three" or "FEDERALIST No. 10"."""
    for at in range(1, min(4, len(spans))):
        number, taken, _ = _number(spans[at:])
        if taken and line[0].isupper():
            end = spans[at + taken - 1].end()
            if line[end : end + 2].strip()[:1] in ".:-–—" or line[end] == "\n":
                return _label(line, end, "other", folded(" ".join(span[0] for span in spans[:at])), number)
    return None


def _label(line: str, end: int, rank: Rank, style: str, number: int | None) -> Label | None:
    title = " ".join(line[end:].lstrip(_PARTING).replace("\n", " ").split(" ")).strip()
    if title[:1].islower() and line[end] in " ,":
        return None
    return Label(rank, style, number, line[:end].strip("([【"), title)

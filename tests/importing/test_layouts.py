"""Layouts that printed books and their transcriptions use, each with the titles that should come of it."""
# ruff: noqa: E501

import textwrap

import pytest

from bench.standin.answers import filler
from tests.importing.test_detection import sections

ROMAN = ("I", "II", "III", "IV")
SYNOPSIS = "The Ferry Is Late.--A Quarrel.--What the Keeper Saw.--Supper at the Inn.--An Unwelcome Letter.--Bed at Last"


def text(*pieces):
    """Join the pieces, with a chapter's worth of wrapped prose in place of each `...`."""
    prose = ("\n\n".join(textwrap.fill(p, 70) for p in filler(2000, n)) + "\n\n" for n in range(len(pieces)))
    return "\n\n".join(next(prose) if piece is ... else piece for piece in pieces)


def each(pattern, numbers=ROMAN):
    return [piece for number in numbers for piece in (pattern.format(number), ...)]


def listing(pattern, between="\n\n", numbers=ROMAN):
    return between.join(map(pattern.format, numbers))


LAYOUTS = {
    "synopses in the contents": (
        text("CONTENTS.", listing("CHAPTER {}.\n" + textwrap.fill(SYNOPSIS, 70)), "NOTICE.", "Read it at your own risk, the author says.", *each("CHAPTER {}.")),
        [f"CHAPTER {n}" for n in ROMAN],
    ),
    "synopses on the entry's line": (
        text("CONTENTS", "\n\n".join(textwrap.fill(f"CHAPTER {n}. {SYNOPSIS}", 70) for n in ROMAN), "PREFACE", ..., *each("CHAPTER {}"), "CONCLUSION", ...),
        [*(f"CHAPTER {n}" for n in ROMAN), "CONCLUSION"],
    ),
    "page numbers in the contents": (
        text("CONTENTS", "CHAPTER                PAGE", listing("  {}. The Tide . . . . . 12", "\n"), *each("{}\n\nTHE TIDE")),
        ["THE TIDE"] * 4,
    ),
    "a first heading inside a picture's caption": (
        text("[Illustration: The bay\n\nChapter I.]", ..., *each("CHAPTER {}.", ROMAN[1:])),
        ["Chapter I", "CHAPTER II", "CHAPTER III", "CHAPTER IV"],
    ),
    "books named by ordinals": (
        text("Book the First--The Sea", *each("{}. The Ebb", ROMAN[:2]), "Book the Second--The Land", *each("{}. The Road")),
        ["The Ebb"] * 2 + ["The Road"] * 4,
    ),
    "a part of one chapter": (
        text("PART I", *each("CHAPTER {}", ROMAN[:3]), "PART II", *each("CHAPTER {}", ROMAN[:1]), "PART III", *each("CHAPTER {}", ROMAN[:2]), "EPILOGUE", *each("{}", ROMAN[:2])),
        [*(f"CHAPTER {n}" for n in (*ROMAN[:3], "I", "I", "II")), "EPILOGUE"],
    ),
    "titles known from the contents": (
        text("Contents", "THE DOOR\n\nTHE SEARCH\n\nTHE LAST NIGHT\n\n", "THE DOOR", ..., "KEEP OUT", ..., "THE SEARCH", ..., "THE LAST NIGHT", ...),
        ["THE DOOR", "THE SEARCH", "THE LAST NIGHT"],
    ),
    "long titles that wrap": (
        text(*each("Capítulo {}. Que trata de la llegada del barquero al puerto, y de otras\ncosas dignas de contarse", ("primero", "II", "III"))),
        ["Que trata de la llegada del barquero al puerto, y de otras cosas dignas de contarse"] * 3,
    ),
    "compound ordinals": (
        text("ЧАСТЬ ПЕРВАЯ", *each("Глава {}", ("девятнадцатая", "двадцатая", "двадцать первая"))),
        ["Глава девятнадцатая", "Глава двадцатая", "Глава двадцать первая"],
    ),
    "notes by chapter at the end": (
        text(*each("CHAPTER {}"), "NOTES", *(f"CHAPTER {n}\n\nThe ferry ran until the bridge was built." for n in ROMAN)),
        [f"CHAPTER {n}" for n in ROMAN],
    ),
    "one very short part": (
        text("PART I", *each("CHAPTER {}"), "PART II", *(f"CHAPTER {n}\n\n{filler(60, n)[0]}" for n in ROMAN), "PART III", *each("CHAPTER {}")),
        [f"CHAPTER {n}" for n in ROMAN] * 3,
    ),
    "a preface in numbered sections": (
        text("PREFACE", *each("{}.", "12"), *each("Chapter {}", "123")),
        ["Chapter 1", "Chapter 2", "Chapter 3"],
    ),
    "typesetting notes around Japanese numbers": (
        text(*each("［＃８字下げ］{0}［＃「{0}」は中見出し］", "一二三")),
        ["一", "二", "三"],
    ),
    "a volume's name before the number": (
        text(*each("港灣記 第{}回　風起", "一二三")),
        ["風起"] * 3,
    ),
    "contents that say chapter, over a text that does not": (text(listing("CHAPTER {}"), *each("{}")), list(ROMAN)),
    "a heading that is printed twice": (text(*each("CHAPTER {0}\n\nCHAPTER {0}")), [f"CHAPTER {n}" for n in ROMAN]),
    "chapters of another book, quoted": (
        text(*each("{}", "12345"), "Chapter 8", ..., *each("{}", "67"), "Chapter 9", ..., *each("{}", "89")),
        list("123456789"),
    ),
    "a long Chinese heading with no blank line under it": (
        "\n".join(f"第{n}回　{'風起雲湧' * 3}　{'潮落月明' * 3}\n" + "\n".join(textwrap.wrap("港口的燈還亮著，她沿著碼頭走了很久" * 50 + "。", 35)) for n in "一二三"),
        [f"{'風起雲湧' * 3}　{'潮落月明' * 3}"] * 3,
    ),
    "a full stop after the word": (text(*each("CHAPTER. {}.")), [f"CHAPTER. {n}" for n in ROMAN]),
    "no space before the number": (text(*each("Chapter{}", "123")), ["Chapter1", "Chapter2", "Chapter3"]),
    "a title in lower case": (text(*each("Chapter {}: in which it rains", "123")), ["in which it rains"] * 3),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_units_of_a_layout(name):
    manuscript, expected = LAYOUTS[name]
    assert [section.mark.title for section in sections(manuscript) if section.is_unit] == expected

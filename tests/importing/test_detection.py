import random
import re
import textwrap
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.standin.answers import filler
from writingagent.documents.chapters.detection import detect_chapters
from writingagent.documents.chapters.sections import cut
from writingagent.documents.document import Document, Gallery
from writingagent.documents.marked import read_markdown
from writingagent.documents.plain import plain_blocks

ROMAN = "I II III IV V VI VII VIII IX X XI XII".split()  # noqa: SIM905
WORDS = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve".split()  # noqa: SIM905
HAN = "一 二 三 四 五 六 七 八 九 十 十一 一二".split()  # noqa: SIM905
GERMAN = "Erstes Zweites Drittes Viertes Fünftes Sechstes Siebentes Achtes Neuntes Zehntes Elftes Zwölftes".split()  # noqa: SIM905
FINNISH = "Ensimmäinen Toinen Kolmas Neljäs Viides Kuudes Seitsemäs Kahdeksas Yhdeksäs Kymmenes Yhdestoista Kahdestoista".split()  # noqa: SIM905, E501
TITLES = [f"The {name}" for name in "Ferry Toll Gate Lamp Storm Debt Wake Pier Bell Map Net Tide".split()]  # noqa: SIM905
STYLES = {
    "arabic": lambda n, t: f"Chapter {n + 1}",
    "titled": lambda n, t: f"CHAPTER {ROMAN[n]}. {t}.",
    "title below": lambda n, t: f"CHAPTER {ROMAN[n]}.\n{t}",
    "words": lambda n, t: f"Chapter {WORDS[n]}: {t}",
    "bare words": lambda n, t: WORDS[n].upper(),
    "bare roman": lambda n, t: f"     {ROMAN[n]}\n\n     {t.upper()}",
    "bare digits": lambda n, t: f"{n + 1}",
    "dotted": lambda n, t: f"{n + 1}. {t}",
    "roman titled": lambda n, t: f"{ROMAN[n]}. {t.upper()}",
    "ornamented": lambda n, t: f"-- {n + 1} --",
    "french": lambda n, t: f"Chapitre {ROMAN[n] if n else 'premier'}",
    "german": lambda n, t: f"{GERMAN[n]} Kapitel.",
    "hungarian": lambda n, t: f"{ROMAN[n]}. FEJEZET.",
    "finnish": lambda n, t: f"{FINNISH[n].upper()} LUKU.",
    "russian": lambda n, t: f"ГЛАВА {ROMAN[n].replace('X', 'Х')}.",
    "chinese": lambda n, t: f"第{HAN[n]}回　風起雲湧",
    "japanese": lambda n, t: f"　　{HAN[n]}",
    "own word": lambda n, t: f"LETTER {ROMAN[n]}",
    "books": lambda n, t: f"BOOK {ROMAN[n]}",
    "capitals": lambda n, t: t.upper(),
}
DECOYS = (
    "“Chapter 3 was the worst of them,” she said.",
    "I.",
    "* * *",
    "Chapter and verse were all he knew.",
    "1. Rope\n2. Tar",
)


def prose(seed=0, words=120):
    return "\n\n".join(filler(words, seed))


def sections(text, markdown=False, tmp=None):
    document = read_markdown(text, tmp, tmp, Gallery()) if markdown else Document(tuple(plain_blocks(text)))
    return cut(document.blocks, detect_chapters(document).marks)


def units(text, markdown=False):
    return [(s.mark.title, s.mark.kind, s.part) for s in sections(text, markdown) if s.is_unit]


def titles(text, markdown=False):
    return [title for title, _, _ in units(text, markdown)]


def book(*headings):
    return "\n\n\n".join(f"{heading}\n\n{prose(n)}" for n, heading in enumerate(headings))


@pytest.mark.parametrize("style", STYLES)
def test_every_chapter_is_found_in_any_layout(style):
    for seed in range(12):
        dice = random.Random(f"{style}{seed}")
        count, wrapped = dice.randint(3, 12), dice.random() < 0.6
        headings = [STYLES[style](n, TITLES[n]) for n in range(count)]
        pieces = ["THE HARBOUR\n\nby the Author"] * (dice.random() < 0.7 and style != "capitals")
        if dice.random() < 0.5:
            entries = [" ".join(heading.split()) for heading in headings]
            pieces.append("CONTENTS\n\n" + dice.choice(["\n", "\n\n"]).join(entries))
        for n, heading in enumerate(headings):
            body = [f"Marker m{n}x opens this one, as it must.", *filler(dice.randint(90, 400), (seed, n).__repr__())]
            body.insert(2, dice.choice(DECOYS)) if len(body) > 2 and dice.random() < 0.4 else None
            body = [textwrap.fill(p, 70) if wrapped and "\n" not in p else p for p in body]
            pieces.append(heading + "\n\n" + "\n\n".join(body))
        found = [s for s in sections("\n\n\n\n".join(pieces)) if s.is_unit]
        assert [re.findall(r"m\d+x", s.text) for s in found] == [[f"m{n}x"] for n in range(count)], seed


@given(
    st.lists(
        st.sampled_from(
            [*DECOYS, "Chapter 1", "Chapter 2. Rain", "II", "3", "PART TWO", "Contents", "Preface", "Epilogue", "Notes",
             "A TITLE", "# Big", "## Small", "## Chapter 4", "# Part 1", "Plain words follow here.", prose(words=70)]
        ),
        min_size=1, max_size=25,
    ),
    st.booleans(),
)  # fmt: skip
def test_no_arrangement_of_headings_loses_text(pieces, markdown):
    text = "\n\n".join(f"{piece}\n\nKept k{n}x here." if n % 3 == 0 else piece for n, piece in enumerate(pieces))
    kept = " ".join(f"{s.part} {s.mark.title} {s.text}" for s in sections(text, markdown))
    assert Counter(re.findall(r"k\d+x", kept)) >= Counter(re.findall(r"k\d+x", text))
    assert kept.count(prose(words=70)[:60]) >= text.count(prose(words=70)[:60])


def test_numbers_start_again_in_each_part_and_the_ends_are_unnumbered():
    text = book("Prologue", "PART ONE\n\nThe Sea\n\nI", "II", "PART TWO\n\nI", "II", "EPILOGUE")
    assert units(text) == [
        ("Prologue", "unnumbered", ""),
        *[(n, "chapter", part) for part in ("PART ONE: The Sea", "PART TWO") for n in ("I", "II")],
        ("EPILOGUE", "unnumbered", ""),
    ]


def test_numbered_scenes_stay_inside_their_chapters():
    assert titles(book("Chapter 1\n\nI", "II", "III", "Chapter 2\n\nI", "II")) == ["Chapter 1", "Chapter 2"]
    assert titles(book("I. THE FERRY\n\nI.", "II.", "III.", "II. THE TOLL", "III. THE GATE", "IV. THE MAP")) == [
        "THE FERRY", "THE TOLL", "THE GATE", "THE MAP",
    ]  # fmt: skip


def test_letters_before_the_chapters_are_units():
    assert titles(book("Letter 1", "Letter 2", "Chapter 1", "Chapter 2", "Chapter 3"))[:3] == [
        "Letter 1",
        "Letter 2",
        "Chapter 1",
    ]


def test_a_heading_in_another_style_fills_its_gap():
    assert len(titles(book("Chapter 1", "Chapter 2", "III", "Chapter 4", "CHAPTER THE LAST"))) == 5


def test_a_contents_list_with_no_heading_or_at_the_end_adds_no_chapters():
    listing, text = "Chapter 1\n\nChapter 2\n\nChapter 3", book("Chapter 1", "Chapter 2", "Chapter 3")
    assert len(titles(f"{listing}\n\n{text}")) == len(titles(f"{text}\n\nTable des matières\n\n{listing}")) == 3


def test_headings_need_no_blank_lines_or_long_chapters():
    assert titles("Chapter 1\nIt rained.\nShe left.\nChapter 2\nIt stopped.") == ["Chapter 1", "Chapter 2"]


def test_a_story_with_a_list_and_a_sign_is_one_unit():
    assert len(units(f"{prose(1)}\n\n1. Rope\n\n2. Tar\n\n3. Nails\n\n{prose(2)}\n\nKEEP OUT\n\n{prose(3)}")) == 1


def test_a_skipped_number_is_reported():
    document = Document(tuple(plain_blocks(book("Chapter 1", "Chapter 2", "Chapter 4"))))
    assert "from “Chapter 2” to “Chapter 4”" in detect_chapters(document).notices[0]


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (("# Book\n\n## Rain", "### Scene", "## Sun"), ["Rain", "Sun"]),
        (("# Rain", "## Scene", "# Sun", "# Acknowledgments"), ["Rain", "Sun"]),
        (("# Part One\n\n## Rain", "## Sun", "# Part Two\n\n## Fog"), ["Rain", "Sun", "Fog"]),
        (("## Chapter 1\n\n### Rain", "## Chapter 2\n\n### Sun"), ["Rain", "Sun"]),
        (("Rain\n====", "```\n# not a heading\n```", "Sun\n===="), ["Rain", "Sun"]),
        (("# Book\n\n**Chapter 1**", "**Chapter 2**"), ["Chapter 1", "Chapter 2"]),
        (("# Chapter 1", "Chapter 2", "# Chapter 3"), ["Chapter 1", "Chapter 2", "Chapter 3"]),
        (
            ("# 1984", "# Rain", "# Notes", "# Part of the Problem", "# Sun"),
            ["1984", "Rain", "Notes", "Part of the Problem", "Sun"],
        ),
        (
            ("# Book Club", "# Chapter and Verse", "# Dedication", "# Sun"),
            ["Book Club", "Chapter and Verse", "Dedication", "Sun"],
        ),
    ],
)
def test_marked_headings_decide(headings, expected):
    assert titles(book(*headings), markdown=True) == expected


def test_a_closing_word_that_is_a_number_is_not_taken_for_the_next_chapters():
    found = sections("# Rain\n\nHow many?\n\nThree.\n\n# Sun\n\nIt shone.", markdown=True)
    assert [(s.mark.title, s.text) for s in found] == [("Rain", "How many?\n\nThree."), ("Sun", "It shone.")]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from writingagent.text.counting import count_words
from writingagent.text.diff import word_runs
from writingagent.text.language import strays_from
from writingagent.text.names import slug
from writingagent.text.paragraphs import joined
from writingagent.text.quotes import apply_edits, locate
from writingagent.text.trace import spliced, traced

paragraph = st.lists(
    st.sampled_from(["a", "the", "ship", "sank", "rose", "船", "she", "said"]), min_size=1, max_size=6
).map(" ".join)
text = st.lists(paragraph, max_size=7).map(joined)


@pytest.mark.parametrize(
    ("sample", "words"), [("It was — they said — * * * cold.", 5), ("他说：“你好”。", 4), ("Он пришёл домой", 3)]
)
def test_counting(sample, words):
    assert count_words(sample) == words


def test_names_stay_readable_and_distinct():
    assert [slug(name) for name in ("Маша", "Даша", "../孫悟空", "CON")] == ["маша", "даша", "孫悟空", "con-page"]


def test_a_quote_is_found_whatever_its_spaces_and_marks():
    assert locate("So “it’s\n  late,” she said.", '"it\'s late,"') == (3, 17)


def test_a_patch_refuses_what_is_missing_repeated_or_overlapping():
    edits = [("sank", "x"), ("It sunk", "x"), ("She wept.", ""), ("wept", "x")]
    assert apply_edits("It sank. She wept. All sank.", edits) == ("It sank. All sank.", [edits[0], edits[1], edits[3]])


def test_a_text_in_the_wrong_language_is_noticed():
    english = "It was the end of the day and she had the boat with her. " * 5
    assert [strays_from(english, code) for code in ("en-GB", "fr", "ru")] == ["", "en", "en"]


@given(text, text)
def test_all_the_edits_between_two_texts_give_the_second(before, after):
    assert spliced(before, traced(before, after).edits) == after


@given(paragraph, paragraph)
def test_word_runs_spell_both_sides(before, after):
    runs = word_runs(before, after)
    assert ["".join(run for kind, run in runs if kind != other) for other in ("added", "removed")] == [before, after]


@given(text, text, st.integers(0, 200), st.integers(1, 30))
def test_a_span_is_carried_only_to_the_same_words(before, after, start, size):
    end = min(len(before), start + size)
    if start < end and (carried := traced(before, after).carry(start, end)):
        assert after[slice(*carried)] == before[start:end]


@given(st.text(max_size=60), st.lists(st.tuples(st.text(max_size=5), st.text(max_size=5)), max_size=3))
def test_refused_edits_change_nothing(sample, edits):
    assert apply_edits(sample, [edit for edit in edits if locate(sample, edit[0]) is None])[0] == sample

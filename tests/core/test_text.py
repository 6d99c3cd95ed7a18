import pytest
from hypothesis import given
from hypothesis import strategies as st

from writingagent.text.counting import count_words
from writingagent.text.diff import hunks, with_hunks, word_runs
from writingagent.text.language import strays_from
from writingagent.text.merge import merge
from writingagent.text.names import slug
from writingagent.text.paragraphs import joined, paragraphs
from writingagent.text.quotes import apply_edits, locate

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
def test_all_hunks_give_the_new_text_and_none_the_old(before, after):
    assert with_hunks(before, after, range(1, len(hunks(before, after)) + 1)) == after
    assert with_hunks(before, after, ()) == before


@given(paragraph, paragraph)
def test_word_runs_spell_both_sides(before, after):
    runs = word_runs(before, after)
    assert ["".join(run for kind, run in runs if kind != other) for other in ("added", "removed")] == [before, after]


@given(text, text, text)
def test_a_merge_never_drops_a_paragraph_that_either_side_wrote(base, mine, theirs):
    merged = merge(base, mine, theirs)
    assert set(paragraphs(mine)) - set(paragraphs(base)) <= set(paragraphs(merged.text))
    assert set(paragraphs(theirs)) - set(paragraphs(base)) <= set(paragraphs(merged.theirs))


@given(st.text(max_size=60), st.lists(st.tuples(st.text(max_size=5), st.text(max_size=5)), max_size=3))
def test_refused_edits_change_nothing(sample, edits):
    assert apply_edits(sample, [edit for edit in edits if locate(sample, edit[0]) is None])[0] == sample

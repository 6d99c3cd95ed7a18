from bench.standin.answers import filler
from tests.canon.records import fact, reads
from writingagent.canon.lookup import look_up
from writingagent.canon.passages import related
from writingagent.canon.store import Canon
from writingagent.text.counting import count_tokens

STAIRS = "The belfry had thirty rungs."
CLIMB = "She climbed the nine rungs of the belfry."
LAME = fact("Tom Ash", "Tom Ash was lame.")
SAILS = fact("Tom Ash", "Tom Ash sailed for Riga.", "event")


def among_filler(sentence, seed):
    return "\n\n".join([*filler(200, seed), sentence, *filler(200, -seed)])


def test_the_rarest_shared_thing_comes_first_and_the_budget_holds():
    book = {n: among_filler(STAIRS if n == 3 else "Rain fell.", n) for n in range(1, 9)}
    found = related(among_filler(CLIMB, 20), book, 12)
    assert [(passage.unit, passage.text) for passage in found] == [(3, STAIRS)]
    assert related(CLIMB, book, 0) == []


def test_a_common_word_is_found_where_it_names_a_thing():
    book = {1: " ".join(f"It went well for {n} days." for n in range(80)), 2: "The well was dry."}
    assert [passage.unit for passage in related("She drank from the well.", book, 100)] == [2]


def test_a_sentence_model_adds_what_shares_no_word():
    class Meaning:
        def nearest(self, queries, texts, count, store):
            return [[(texts.index("She was a widow."), 0.6), (0, 0.1)]]

    book = {1: "Rain fell. She was a widow."}
    assert related("Her husband came home.", book, 100) == []
    assert [passage.text for passage in related("Her husband came home.", book, 100, Meaning())] == ["She was a widow."]


async def test_the_named_have_their_facts_and_what_is_later_comes_only_on_request(writer, host):
    reads(host, LAME, SAILS)
    canon = Canon(writer.book(f"{LAME['quote']} {STAIRS}", "Calm.", f"{SAILS['quote']} The belfry fell."))
    await writer.do("sync")
    text = f"Tom ran. {CLIMB}"
    before = "\n".join(map(str, look_up(canon, text, 2, 400).sections("chapter")))
    assert "Tom Ash:\n- Tom Ash was lame. (chapter 1)" in before
    assert STAIRS in before
    assert "Riga" not in before
    sections = look_up(canon, text, 2, 400, later=True).sections("chapter")
    later = "\n".join(section.text for section in sections if "LATER" in section.heading)
    assert ("Riga. (chapter 3)" in later, "The belfry fell." in later, "lame" in later) == (True, True, False)
    assert sum(count_tokens(str(section)) for section in sections) <= 400

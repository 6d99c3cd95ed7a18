import pytest

from writingagent.research.claims import claims_in
from writingagent.research.inventions import is_scene, needs_source
from writingagent.research.specifics import is_reversed, numbers_missing, quotations_missing


@pytest.mark.parametrize(
    ("claim", "quote", "missing"),
    [
        ("It lost 21%.", "It lost 12%.", ["21%"]),
        ("It lost twelve per cent.", "It lost 12 %.", []),
        ("It lost 12%.", "It lost 12 metres.", ["12%"]),
        ("It cost £4.2 billion.", "It cost £4.2m.", ["£4.2 billion"]),
        ("It cost $4.2 million.", "It cost £4.2m.", ["$4.2 million"]),
        ("It cost 4,200,000 pounds.", "It cost £4.2 million.", []),
        ("It is 1.2 metres.", "It is 1,200 metres.", ["1.2"]),
        ("Es sind 3,5 Prozent von 1.200.", "It is 3.5% of 1,200.", []),
        ("About 40% left.", "39.6% left.", []),
        ("40% left.", "39.6% left.", ["40%"]),
        ("More than 40% left.", "39.6% left.", ["40%"]),
        ("Between 10% and 20% left.", "10-20% left.", []),
        ("It fell to -5 degrees.", "It fell to 5 degrees.", ["-5"]),
        ("Five ships sank.", "Three ships sank.", ["Five"]),
        ("For two reasons, one ship sank in 1990.", "A ship sank in 1990.", []),
        ("Two hundred and six died.", "206 died.", []),
        ("It opened in 1991.", "It opened in 1990.", ["1991"]),
        ("It is 12 km long.", "It is 12 miles long.", ["12"]),
        ("Half of them left.", "A third of them left.", ["Half"]),
        ("It took six years.", "It took four years.", ["six"]),
        ("In 1990-95 it cost $5B, or 0.5%.", "From 1990 to 1995 it cost $5 billion, or .5%.", []),
        ("It silted up in the 19th century.", "It silted up in the nineteenth century.", []),
        ("有4万人。", "有40000人。", []),
    ],
)
def test_numbers_are_compared_by_value(claim, quote, missing):
    assert numbers_missing(claim, quote, "A report of 1991.") == missing


@pytest.mark.parametrize(
    ("claim", "sound"),
    [
        ('She wrote, "The sea gives nothing back."', True),
        ('"[T]he sea gives … for free," she wrote.', True),
        ('She wrote that "the sea gives little back".', False),
        ("She wrote that 'the ocean gives nothing back'.", False),
        ('"For free … the sea gives," she wrote.', False),
        ("> The sea gives everything back.", False),
        ("> The sea gives nothing back. > — The keeper", True),
        ("The pilots' and the keepers' \"free\" labour isn't.", True),
    ],
)
def test_quotations_are_compared_word_for_word(claim, sound):
    assert (not quotations_missing(claim, ["In short, the sea gives *nothing* back for free."])) == sound


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Some 73% of ports silt up.", "statistic"),
        ("Forty per cent of ports silt up.", "statistic"),
        ("One in five workers left.", "statistic"),
        ("A 2019 Harvard study found the opposite.", "study"),
        ("Researchers at the Institute showed that it works.", "study"),
        ("Dredging fails (Quill, 2004).", "study"),
        ('As Mara Quill put it, "a harbour is a promise to the sea."', "quotation"),
        ('"A harbour is a promise to the sea," said Mara Quill.', "quotation"),
        ("In all, 9 out of 10 pilots agree.", "statistic"),
        ('Quill said, "A harbour is a promise to the sea."', "quotation"),
        ("Suppose that 10% of the silt stays.", ""),
        ("She had twelve thousand pounds in 1878, and 3 sons.", ""),
        ('"I get 5% on every pound of it," said Mr. Reed.', ""),
        ('"I shall not go down there tonight," said Mara.', ""),
        ("He sat in the study and found that the fire was out.", ""),
    ],
)
def test_only_statistics_studies_and_attributed_quotations_need_a_source(sentence, kind):
    assert needs_source(sentence) == kind


def test_speech_in_a_scene_is_not_an_attributed_quotation():
    line = '"I shall not go down there tonight," said Mara Quill.'
    assert not needs_source(line, scene=is_scene(f'"Go," he said. "Why?" she asked. "Now!" cried Jonas. {line}'))
    assert needs_source(line, scene=is_scene(line))


def test_each_mark_belongs_to_the_sentence_before_it():
    text = 'One [@a]. Two.[@b; @C] J. Reed said "Stop. Go back." [@d, p. 4] Four `[@e]`.\n\n'
    text += "- Five\n- Six [@f]\n\n~~~\nx[@g]\n~~~"
    assert [(claim.text, claim.ids) for claim in claims_in(text)] == [
        ("One [@a].", ("a",)), ("Two.[@b; @C]", ("b", "c")), ('J. Reed said "Stop. Go back." [@d, p. 4]', ("d",)),
        ("Four `[@e]`.", ()), ("- Five", ()), ("- Six [@f]", ("f",)),
    ]  # fmt: skip


def test_a_block_quotation_is_attributed_by_its_lead_in():
    _, quoted = claims_in("As Mara Quill wrote:\n\n> A harbour is a promise to the sea.")
    assert needs_source(quoted.bare, lead=quoted.lead) == "quotation"
    assert not needs_source(quoted.bare)


def test_a_change_keeps_its_direction():
    said = "Its depth went from 12 metres in 1990 to 9 metres."
    assert is_reversed("It went from 9 to 12 metres.", said)
    assert not is_reversed("It went from twelve to nine metres.", said)

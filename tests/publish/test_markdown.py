import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from writingagent.publish.formats.markdown import Markdown
from writingagent.publish.typography import Typography
from writingagent.text.blocks import CODE, ITALIC, Code, Paragraph, Run, SceneBreak, leaves, paragraph, plain
from writingagent.text.markdown import parse

PIECES = [
    "word", "snake_case", " ", " ", "*", "**", "_", "*it*", "_it_", "**b**", "\n", "\n\n", "\n\n", "* * *", "```", "`",
    "> ", "- ", "1. ", "    ", "# ", '"', ",", "—", "(", ")", "\\", "&amp;", "<b>", "é", "[a]",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def styled_letters(blocks):
    return [
        (letter, run.style)
        for block in leaves(blocks)
        for run in ([Run(block.text, CODE)] if isinstance(block, Code) else getattr(block, "runs", ()))
        for letter in "".join(run.text.split())
    ]


@given(texts)
@settings(max_examples=400)
def test_the_quick_path_reads_as_commonmark_does(text):
    wanted, styles = [], [0]
    for block in MarkdownIt("commonmark", {"html": False}).parse(text):
        for token in block.children or [block]:
            if token.tag in ("em", "strong"):
                styles = [*styles, styles[-1] | (1 if token.tag == "em" else 2)] if token.nesting > 0 else styles[:-1]
            wanted += [(c, styles[-1] | CODE * (token.tag == "code")) for c in "".join(token.content.split())]
    assert styled_letters(parse(text).blocks) == wanted


@given(texts)
@settings(max_examples=300)
def test_exported_markdown_says_what_its_source_said(text):
    blocks = parse(text).blocks
    assert styled_letters(parse(Markdown({}, "").blocks(blocks)).blocks) == styled_letters(blocks)


def test_a_rule_straight_under_a_paragraph_is_a_scene_break():
    assert parse("She left.\n---\nMorning.").blocks == (paragraph("She left."), SceneBreak(), paragraph("Morning."))


def test_comments_go_except_in_code():
    parsed = parse("A <!-- x\n\ny --> b `<!-- c -->`\n\n```\n<!-- d -->\n```")
    assert parsed.blocks == (Paragraph((Run("A  b "), Run("<!-- c -->", CODE))), Code("<!-- d -->"))


def test_broken_notes_are_reported():
    parsed = parse("One[^a] two[^b]\n\n[^a]: Here.\n\n[^c]: Spare.")
    assert plain(parsed.blocks[0].runs) == "One two[^b]" and len(parsed.notes) == 1
    assert ["[^b]" in parsed.problems[0], "[^c]" in parsed.problems[1]] == [True, True]


@pytest.mark.parametrize(
    ("language", "typed", "wanted"),
    [
        ("en", "\"'Tis the dogs' 'day,'\" he said in '09.", "“’Tis the dogs’ ‘day,’” he said in ’09."),
        ("en", '"Wait—" she began. He said—"no."', "“Wait—” she began. He said—“no.”"),
        ("en", "'I don't,' she said. 'Rock 'n' roll.'", "‘I don’t,’ she said. ‘Rock ’n’ roll.’"),
        ("en", "\"'Go,' he said.\"", "“‘Go,’ he said.”"),
        ("en", '"A speech that goes on', "“A speech that goes on"),
        ("en", 'A 3" nail', 'A 3" nail'),
        ("de", "\"Geht's 'gut'?\"", "„Geht’s ‚gut‘?“"),
        ("fr", '" Oui ! " dit-elle, « non »', "«\xa0Oui\xa0!\xa0» dit-elle, «\xa0non\xa0»"),
        ("ja", '彼は"はい"と言った', "彼は「はい」と言った"),
        ("zh", "他说\"她叫'阿梅'吧\"。", "他说“她叫‘阿梅’吧”。"),
    ],
)
def test_quotation_marks_follow_the_language(language, typed, wanted):
    assert Typography(language).text(typed) == wanted


def test_a_quotation_spans_runs_and_passes_over_code():
    runs = Typography("en").runs((Run('"'), Run("Now", ITALIC), Run('" '), Run('"x"', CODE), Run("'s")))
    assert plain(runs) == '“Now” "x"’s'

import pytest
from markdown_it import MarkdownIt

from writingagent.domain.errors import BadInput
from writingagent.research.citations import cite
from writingagent.research.ranking import site_authority
from writingagent.research.sources import Library, Source

TEXTS = ["First [@ports]. Then [@tides; @ports].", "Again [@tides]. And [@tides, p. 4]. Last [@notes]."]


@pytest.fixture
def project(writer):
    project = writer.book("Text.", fiction=False)
    Library(project).add(
        Source("Ports", "Mara Quill", "1999", file="ports.pdf", text="A port."),
        Source("Tides", date="2020-03-04", site="Harbour Board", url="https://example.org/a_b", text="A tide."),
        Source("Notes", file="notes.md", text="A note."),
        Source("Uncited", file="uncited.md", text="Nothing."),
    )
    return project


def read(markdown):
    return MarkdownIt().renderInline(markdown)


@pytest.mark.parametrize(
    ("style", "first", "entry"),
    [
        ("numeric", "First [1]. Then [1, 2].", "[1] Mara Quill. <em>Ports</em>. 1999."),
        ("influence", "First [2]. Then [1, 2].", "[2] Mara Quill. <em>Ports</em>. 1999. Influence: 53."),
        ("apa", "First (Quill, 1999). Then (Harbour Board, 2020; Quill, 1999).", "Quill, M. (1999). <em>Ports</em>."),
        ("mla", "First (Quill). Then (Harbour Board; Quill).", "Quill, Mara. <em>Ports</em>. 1999."),
        ("chicago", "First (Quill 1999). Then (Harbour Board 2020; Quill 1999).", "Quill, Mara. 1999. <em>Ports</em>."),
        (
            "ap", "First (according to Mara Quill). Then (according to Harbour Board and Mara Quill).",
            "Mara Quill. <em>Ports</em>. 1999.",
        ),
    ],
)  # fmt: skip
def test_each_style_lists_only_what_is_cited(project, style, first, entry):
    cited = cite(project, TEXTS, style)
    entries = [read(line) for line in cited.bibliography]
    assert read(cited.texts[0]) == first
    assert entry in entries
    assert len(entries) == 3
    assert "".join(entries).count("Notes") == 1
    assert 'href="https://example.org/a_b"' in "".join(entries)
    assert style == "ap" or ", p. 4" in cited.texts[1]


def test_numbers_follow_the_order_at_export(project):
    assert read(cite(project, TEXTS[::-1]).texts[1]) == "First [3]. Then [1, 3]."


@pytest.mark.parametrize(
    ("style", "shown"), [("apa", ["1999a", "1999b"]), ("chicago", ["1999a", "1999b"]), ("mla", ["Docks", "Ports"])]
)
def test_one_authors_works_are_told_apart(project, style, shown):
    Library(project).add(Source("Docks", "Mara Quill", "1999", file="docks.pdf", text="A dock."))
    texts = cite(project, ["[@docks]", "[@ports]"], style).texts
    assert [word in text for word, text in zip(shown, texts, strict=True)] == [True, True]


def test_stripping_marks_leaves_code_and_links_alone(project):
    code = "`m[@ports]` and [@ports](https://example.org)\n\n```\narr[0] + m[1][2] [@ports]\n```"
    cited = cite(project, [f"So [@ports]. {code}"], "none")
    assert (cited.texts, cited.bibliography) == ((f"So. {code}",), ())


@pytest.mark.parametrize("style", ["numeric", "apa"])
def test_a_title_stays_text(project, style):
    (source,) = Library(project).add(Source("a *b* <i> [c](d)", "Mara Quill", file="x", text="Text."))
    assert "a *b* &lt;i&gt; [c](d)" in read(cite(project, [f"[@{source.id}]"], style).bibliography[0]).lower()


@pytest.mark.parametrize("style", ["numeric", "apa", "none"])
def test_what_cannot_be_traced_is_reported(project, style):
    (project.folder / "sources" / "Unread book.md").write_text("---\nauthor: Jonas Reed\n---\n")
    Library(project).add(Source("Glimpse", url="https://example.org/g", origin="web", read="snippet", text="A bit."))
    cited = cite(project, ["One [@ghost; @ports]. Two [@unread-book]. Three [@glimpse]. Four [7]."], style)
    for words in ("[7] looks like", "no such source", "never read", "only a search snippet", "Not checked"):
        assert sum(words in problem for problem in cited.problems) == 1
    assert ("[no source: ghost]" in read(cited.texts[0])) == (style != "none")
    assert "Reed" not in "".join(cited.bibliography)


def test_an_unknown_style_is_refused(project):
    with pytest.raises(BadInput, match="numeric, apa"):
        cite(project, TEXTS, "harvard")


def test_authority_goes_by_the_real_domain():
    urls = ["https://www.noaa.gov/x", "https://gov.example.com/nature.com", "https://me.medium.com/x"]
    assert list(map(site_authority, urls)) == [90, 50, 25]


def test_a_handle_in_a_story_is_left_as_written(writer):
    assert cite(writer.book("Text."), ["[@mara] was typing."]).texts == ("[@mara] was typing.",)

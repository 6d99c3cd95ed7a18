import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from bench.standin.server import Raw
from tests.publish.conftest import exported
from tests.support import Writer
from writingagent.publish.posts import thread, x_length

PACK = {
    "keyword": "tide tables",
    "description": "Why tide tables go wrong. " * 5,
    "x_hashtags": ["tide tables", "#Sea"],
}
POSTS = {"thread": ["1/ The tables lie.", "A long point. " * 40], "takeaways": ["Tables age."]}


def test_x_counts_wide_letters_twice_and_a_link_as_23():
    assert [x_length(text) for text in ("abc", "море", "潮水", "https://example.org/" + "a" * 50)] == [3, 4, 4, 23]


@given(
    st.lists(
        st.lists(st.sampled_from(["word ", "潮水", "。", "End. ", "x" * 300, "é\n"]), max_size=120).map("".join),
        min_size=1,
        max_size=3,
    )
)
def test_every_post_of_a_thread_fits_and_nothing_is_lost(posts):
    made = thread(posts, ["#Sea"])
    assert all(x_length(post) <= 280 for post in made)
    assert "".join("".join(post.split()[1:]) for post in made) == "".join("".join(posts).split()) + "{LINK}#Sea"


async def test_the_audit_has_a_fix_for_each_miss_and_the_pack_reaches_the_web_page(writer, host, everything):
    host.once("keywords", PACK)
    report = await writer.do("seo")
    missed, passed = (" ".join(point.text for point in report.groups[kind]) for kind in ("To mend", "In order"))
    assert "Keyword in the title" in missed and "Keyword in the first 100 words" in passed
    assert all(point.fix for point in report.groups["To mend"]) and "#TideTables #Sea" in report.metrics["Hashtags"]
    page = html.parse(str((await exported(writer, "html"))["html"]))
    assert page.xpath("//meta[@property='og:description']/@content") == [PACK["description"].strip()]


async def test_the_audit_needs_no_host(tmp_path):
    writer = Writer({"WRITINGAGENT_HOME": str(tmp_path)})
    writer.book("The harbour dues rose. Harbour dues always rise.")
    assert (await writer.do("seo")).metrics["Keyword"] == "harbour dues"


async def test_a_keyword_set_before_writing_reaches_the_drafts_and_the_pack(writer, host):
    await writer.write(command="new", chapters=1)
    await writer.do("seo", keyword="harbour dues")
    await writer.do("run", autonomous=True)
    assert "harbour dues" in host.calls("draft")[0].text
    assert (await writer.do("seo")).metrics["Keyword"] == "harbour dues"


async def test_promote_writes_local_files_and_keeps_the_authors_edits(writer, host, everything):
    host.once("keywords", PACK)
    host.once("promote", POSTS)
    before, made = writer.text(1), await writer.do("promote")
    posts = made.texts["x-thread"].split("\n\n---\n\n")
    assert posts[0] == f"1/{len(posts)} The tables lie." and posts[-1].endswith("{LINK} #TideTables #Sea")
    assert len(made.texts["headlines"].splitlines()) == 5 and {"blurb", "synopsis", "linkedin", "tldr"} <= set(
        made.files
    )
    medium = html.parse(made.files["medium"])
    assert not medium.xpath("//table | //h4 | //img") and re.search(
        r"Toll bridge +11.75", medium.xpath("string(//pre)")
    )
    (edited := Path(made.files["linkedin"])).write_text("Mine.")
    again = await writer.do("promote", to=["linkedin"])
    assert (edited.read_text(), Path(again.files["linkedin"]).name, writer.text(1)) == (
        "Mine.",
        "linkedin-new.md",
        before,
    )


async def test_write_promotes_unless_told_not_to_and_a_failure_there_keeps_the_export(writer, host):
    await writer.write(chapters=1)
    assert not (writer.project.folder / "promo").exists()
    writer.set(auto_promote=True)
    await writer.write(chapters=1, mode="article")
    made = {path.stem for path in (writer.project.folder / "promo").iterdir()}
    assert {"keywords", "linkedin", "substack"} <= made and "blurb" not in made
    assert (writer.project.folder / "reports" / "seo.md").exists()
    host.always("keywords", Raw(status=401, body={"error": {"message": "No."}}))
    assert all(map(Path.exists, map(Path, (status := await writer.write(chapters=1)).files))) and status.files
    assert any("`promote` tries again" in event.sentence() for event in writer.events)

import pytest

from tests.canon.records import fact, page, reads, statements
from tests.support import typed
from writingagent.canon.store import Canon


def pages(writer):
    return {frozenset(entity.names) for entity in Canon(writer.project).entities()}


async def read(writer, host, names, **more):
    reads(host, *(fact(name, f"{name} is number {n}.") for n, name in enumerate(names)), **more)
    writer.book(" ".join(f"{name} is number {n}." for n, name in enumerate(names)))
    await writer.do("sync")


@pytest.mark.parametrize(
    "people",
    [
        [["Mr. Bennet"], ["Mrs. Bennet"], ["Elizabeth Bennet", "Elizabeth"], ["Jane Bennet"], ["Bennet"]],
        [["Bingley", "Mr. Bingley"], ["Miss Bingley"]],
        [["Dr. James Mortimer", "Dr. Mortimer"], ["Holmes", "Sherlock Holmes", "Mr. Sherlock Holmes"]],
        [["Mara"], ["Mara's father"], ["John Smith"], ["John Smith Jr."]],
        [["Андрей Дубровский"], ["Владимир Дубровский", "Владимир"], ["孫悟空"], ["孫"]],
    ],
)
async def test_one_persons_names_share_a_page_and_relatives_do_not(writer, host, people):
    await read(writer, host, [name for names in people for name in names])
    assert pages(writer) == set(map(frozenset, people))


async def test_a_readers_alias_merges_pages_but_never_a_husband_and_wife(writer, host):
    aliases = [("Elizabeth", "Lizzy"), ("Mr. Bennet", "Mrs. Bennet"), ("Elizabeth", "number")]
    await read(writer, host, ["Elizabeth", "Lizzy", "Mr. Bennet", "Mrs. Bennet"], aliases=aliases)
    assert pages(writer) == {frozenset(names) for names in (["Elizabeth", "Lizzy"], ["Mr. Bennet"], ["Mrs. Bennet"])}


async def test_the_author_merges_and_splits_and_nothing_is_lost(writer, host):
    await read(writer, host, ["Elizabeth", "Lizzy"])
    path = page(writer, "Lizzy")
    path.write_text(path.read_text().replace("aliases:", "age: 20\naliases:") + "\nShe walks everywhere.\n")
    await writer.do("canon add", name="Jane", statement="Sister of [[lizzy|Lizzy]].")
    before = set(await statements(writer))
    await writer.do("canon merge", name="Elizabeth", other="Lizzy")
    assert set(await statements(writer)) == before
    assert not path.exists()
    assert "[[elizabeth|Lizzy]]" in page(writer, "Jane").read_text()
    await writer.do("canon split", name="Elizabeth", other="Lizzy")
    assert set(await statements(writer)) == before
    assert [f.statement for f in (await writer.do("canon show", name="Lizzy")).facts] == ["Lizzy is number 1."]
    reads(host, aliases=[("Elizabeth", "Lizzy")])
    typed(writer.project, writer.project.unit(1), writer.text(1) + "\n\nMore.")
    await writer.do("sync")
    assert frozenset(["Lizzy"]) in pages(writer)


async def test_mentions_take_the_longest_name_and_follow_russian_endings(writer, host):
    await read(writer, host, ["Mr. Bennet", "Will Reed", "Дубровский", "悟空"])
    text = "Mrs. Bennet will see Mr. Bennet, Reed and Will. Он видел Дубровского. 那悟空道"
    found = [text[m.start : m.end] for m in Canon(writer.project).names().mentions(text)]
    assert found == ["Mr. Bennet", "Reed", "Will", "Дубровского", "悟空"]

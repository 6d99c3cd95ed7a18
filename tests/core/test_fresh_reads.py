"""What is remembered for speed never outlives the files that it came from."""

from bench.standin.answers import fact


def test_a_chapter_follows_its_file_through_a_rename_a_rival_and_a_deletion(writer):
    writer.book("First.", "Second.")
    manuscript, unit = writer.project.manuscript, writer.project.units[0]
    renamed = manuscript.chapter(unit).path.rename(manuscript.folder / f"{unit.id}-another-name.md")
    assert manuscript.chapter(unit).path == renamed
    rival = manuscript.folder / f"{unit.id}.md"
    rival.write_text("A rival.", encoding="utf-8")
    assert manuscript.chapters()[0][1].text == manuscript.chapter(unit).text == "First."
    rival.unlink()
    renamed.unlink()
    assert manuscript.chapter(unit) is None


async def test_a_chapter_moved_forward_is_flagged_only_for_those_it_now_introduces(writer):
    writer.book(*map(fact, range(1, 6)), by="engine")
    await writer.do("sync")
    moved = await writer.do("chapter move", chapter=5, to=2)
    assert [(flag.unit, flag.text) for flag in moved.flags if "first met" in flag.text] == [
        (2, "Jonas Reed is now first met here, but was introduced in “Day 2”.")
    ]

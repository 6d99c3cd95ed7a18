import shutil
from pathlib import Path

from bench.standin.answers import MENDED, ending, fact

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "brain-1"


async def test_a_brain_of_format_1_opens_whole_and_carries_on(writer, host, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "home" / "brain", dirs_exist_ok=True)
    status = await writer.do("status")
    assert [unit.state for unit in status.units] == ["committed", "committed", "review"]
    assert [review.kind for review in status.reviews] == ["contradiction"] and status.usd > 0
    assert [version.by for version in (await writer.do("versions", chapter=2)).versions] == ["engine", "author"]
    assert [remembered.statement for remembered in (await writer.do("memory")).facts] == [fact(1), fact(2)]
    assert [correction.words for correction in (await writer.do("skill", name="plain-weather")).evidence] == [
        "Less weather."
    ]
    assert (await writer.do("lessons")).preferences == {"_global": ["No semicolons."]}
    await writer.do("review", fix=True)
    assert (await writer.do("run")).phase == "done"
    assert host.calls("draft") == [] and MENDED in writer.text(3) and ending(3) in writer.text(3)
    assert writer.text(2).startswith("A line of my own.")
    assert not list((tmp_path / "home").rglob("*.damaged"))


def test_the_generated_references_are_current():
    from docs.generate import pages

    docs = Path(__file__).parents[2] / "docs"
    assert [name for name, text in pages().items() if (docs / name).read_text(encoding="utf-8") != text] == []

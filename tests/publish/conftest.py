from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from writingagent.brain.profile import update_profile

EVERYTHING = Path(__file__).with_name("everything.md").read_text(encoding="utf-8")


@pytest.fixture
def everything(writer):
    """A nonfiction book whose first chapter uses every construct."""
    project = writer.book(EVERYTHING, "The second day was calm.[^1]\n\n[^1]: Mostly.", fiction=False)
    update_profile(writer.home, {"name": "Mara Quill"})
    chart = Image.new("RGB", (900, 500), "#dde8ee")
    ImageDraw.Draw(chart).line([(0, 400), (300, 180), (600, 300), (900, 80)], "#17303f", 6)
    (project.folder / "images").mkdir()
    chart.save(project.folder / "images" / "chart.png")
    return project


async def exported(writer, *formats, **options):
    result = await writer.do("export", formats=list(formats), **options)
    assert result.failures == {}
    return {name: Path(path) for name, path in result.files.items()}

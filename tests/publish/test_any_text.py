"""Whatever is in a chapter, every format is made and is well formed."""

import random
from zipfile import ZipFile

from lxml import etree

from tests.publish.conftest import exported
from writingagent.domain.book import Unit

PIECES = [
    "word ", "extraordinarily ", "码头", "*", "**", "~~", "`", "\n", "\n\n", "\n\n", "\\\n", "> ", "- ", "7. ",
    "    ", "\t", "## ", "#### ", "---", "```", '"', "'", "<br>", "<b>", "&#1;", "&nbsp;",
    "\x0c", "\u200b", "\uffff", "[^1]", "[^1]: ",
    "\n\n[^1]: ", "[a](#day-1)", "[*b* `c`](https://example.org/a_(b))", "[](https://example.org)", "<!--", "-->",
    "![](images/chart.png)", '![x](images/chart.png "a <b>")', "\n\n|a|b|\n|-|-|\n|", "|", "  \n", "]]>",
]  # fmt: skip


async def test_random_markup_never_breaks_an_export(writer, everything):
    dice = random.Random(5)
    everything.change_outline(lambda units: [*units, *[Unit("", "")] * 120])
    for unit in everything.units[2:]:
        text = "".join(dice.choices(PIECES, k=dice.randint(1, 30)))
        everything.manuscript.usual_path(unit).write_text(text, encoding="utf-8")
    paths = await exported(writer, "all")
    for name in ("epub", "docx"):
        with ZipFile(paths[name]) as archive:
            parts = [part for part in archive.namelist() if part.endswith(("xml", "xhtml", "opf", "ncx", "rels"))]
            assert all(len(etree.fromstring(archive.read(part))) or "rels" in part for part in parts)

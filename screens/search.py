"""Search across prose and canon, as you type."""

from rich.text import Text

from writingagent.commands import commands
from writingagent.domain.views import Item

from ..widgets.blocks import view_rows
from ..widgets.frame import frame_of
from ..widgets.layout import Row, paragraph, plain
from .finder import Finder
from .jobs import offstage


class Search(Finder[Item]):
    HINTS = (("enter", "go there"),)

    def __init__(self) -> None:
        super().__init__("Search", "Words from the prose or the canon", "-large")
        self.answered = ""

    def narrow(self, *, keep: bool = False) -> None:
        frame_of(self).attempt(self._find(self.field.value.strip()), "search")

    async def _find(self, query: str) -> None:
        rows = [paragraph(plain("Results come as you type.", "muted"))]
        if query:
            result = await offstage(commands()["search"].invoke(frame_of(self).session, {"query": query}))
            rows = [_lit(row, query.split()) for row in view_rows(result.view())]
        if self.is_attached:
            self.sheet.show(rows)
            self.answered = query


def _lit(row: Row, words: list[str]) -> Row:
    def lay(width: int) -> list[Text]:
        lines = row.lay(width)
        for line in lines if row.value else ():
            line.highlight_words(words, "key", case_sensitive=False)
        return lines

    return Row(lay, row.value)

"""Two texts as their word-level differences, side by side or inline."""

from collections.abc import Callable
from functools import cache
from itertools import groupby

from rich.text import Text

from writingagent.domain.views import counted
from writingagent.text.diff import Pair, aligned, word_runs
from writingagent.text.harmless import harmless

from .layout import BLANK, Row, columns, paragraph, plain, spread, wrapped

# Below this, two columns of prose are too narrow to read.
WIDE = 100


def change_rows(
    before: str,
    after: str,
    *,
    beside: bool | None = None,
    whole: bool = False,
    verdict: Callable[[int], Text] | None = None,
) -> list[Row]:
    """Return a row for each hunk. With a `verdict` to show on each, the row's value is the hunk's number."""
    rows, number = [], 0
    for changed, run in groupby(aligned(harmless(before), harmless(after)), lambda pair: pair.changed):
        pairs = list(run)
        if changed:
            for pair in pairs:
                number += 1
                rows += [_hunk(pair, number, beside, verdict), BLANK]
        elif whole:
            rows += [row for pair in pairs for row in (paragraph(plain(pair.after)), BLANK)]
        else:
            rows += [paragraph(plain(f"… {counted(len(pairs), 'paragraph')} unchanged", "muted")), BLANK]
    return rows[:-1] if number or whole else [paragraph(plain("The two texts are the same.", "muted"))]


def _hunk(pair: Pair, number: int, beside: bool | None, verdict: Callable[[int], Text] | None) -> Row:
    runs = cache(lambda: word_runs(pair.before, pair.after))

    def side(*kinds: str) -> Text:
        return Text.assemble(*((words, kind if kind != "same" else "") for kind, words in runs() if kind in kinds))

    def lay(width: int) -> list[Text]:
        what = "added" if not pair.before else "removed" if not pair.after else "changed"
        title = Text.assemble((f"Change {number}", "heading"), (f"  paragraph {pair.number}, {what}", "muted"))
        head = spread(title, verdict(number) if verdict else Text(), width)
        if not (width >= WIDE if beside is None else beside):
            return [head, *wrapped(side("same", "removed", "added"), width)]
        half = (width - 3) // 2
        sides = wrapped(side("same", "removed"), half), wrapped(side("same", "added"), half)
        return [head, *columns(sides, (half, half), plain(" │ ", "rule"))]

    return Row(lay, number if verdict else None)

"""Two texts as their word-level differences, side by side or inline."""

from collections.abc import Callable
from functools import cache
from itertools import groupby

from rich.text import Text

from writingagent.domain.views import Changes, Hunk, counted
from writingagent.text.diff import Pair, aligned, word_runs
from writingagent.text.excerpts import numbered
from writingagent.text.harmless import harmless

from .layout import BLANK, Row, columns, paragraph, plain, spread, wrapped

# Below this, two columns of prose are too narrow to read.
WIDE = 100
_SAME = paragraph(plain("The two texts are the same.", "muted"))


def change_rows(before: str, after: str, *, beside: bool | None = None, whole: bool = False) -> list[Row]:
    """Compare two texts paragraph by paragraph, for reading."""
    rows, same = [], True
    for changed, run in groupby(aligned(harmless(before), harmless(after)), lambda pair: pair.changed):
        pairs = list(run)
        if changed:
            same = False
            rows += [row for pair in pairs for row in (_pair(pair, beside), BLANK)]
        elif whole:
            rows += [row for pair in pairs for row in (paragraph(plain(pair.after)), BLANK)]
        else:
            rows += [paragraph(plain(f"… {counted(len(pairs), 'paragraph')} unchanged", "muted")), BLANK]
    return [_SAME] if same and not whole else rows[:-1]


def edit_rows(
    changes: Changes, *, beside: bool | None = None, verdict: Callable[[int], Text] | None = None
) -> list[Row]:
    """Return a row for each edit. With a `verdict` to show on each, the row's value is the edit's number."""
    rows = []
    for hunk, shown in numbered(changes):
        pair = Pair(shown.number, harmless(shown.before), harmless(shown.after))
        rows += [_pair(pair, beside, hunk, verdict), BLANK]
    return rows[:-1] or [_SAME]


def _pair(
    pair: Pair, beside: bool | None, hunk: Hunk | None = None, verdict: Callable[[int], Text] | None = None
) -> Row:
    runs = cache(lambda: word_runs(pair.before, pair.after))

    def side(*kinds: str) -> Text:
        text, last = Text(), ""
        for kind, words in (run for run in runs() if run[0] in kinds):
            text.append(" " * ((last, kind) == ("removed", "added"))).append(words, "" if kind == "same" else kind)
            last = kind
        return text

    def lay(width: int) -> list[Text]:
        what = "added" if not pair.before else "removed" if not pair.after else "changed"
        place = (f"Change {hunk.number}", f"  paragraph {pair.number}") if hunk else (f"Paragraph {pair.number}", "")
        title = Text.assemble((place[0], "heading"), (f"{place[1]}, {what}", "muted"))
        head = [spread(title, verdict(hunk.number) if verdict and hunk else Text(), width)]
        head += wrapped(plain(f"In doubt: {hunk.doubt}", "warn"), width) if hunk and hunk.doubt else []
        if not (width >= WIDE if beside is None else beside):
            return [*head, *wrapped(side("same", "removed", "added"), width)]
        half = (width - 3) // 2
        sides = wrapped(side("same", "removed"), half), wrapped(side("same", "added"), half)
        return [*head, *columns(sides, (half, half), plain(" │ ", "rule"))]

    return Row(lay, hunk.number if verdict and hunk else None)

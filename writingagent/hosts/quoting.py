"""Holding a model to its quotations."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from ..domain.assets import prompt
from ..domain.errors import Overflow, Unreadable
from ..text.quotes import locate
from ..text.tags import tagged
from .calls import Call
from .models import Models
from .replies import upto


class _Quote(BaseModel):
    item: int
    exact_words: str = upto(300)


class Quotes(BaseModel):
    quotes: list[_Quote] = upto(30)


async def located(models: Models, text: str, items: Sequence[tuple[str, str]], after: Call) -> list[tuple[str, bool]]:
    """For each point and its quote, return the text's own words and whether they were found.

    Quotes that are not found are asked for once more. One that is still missing is kept as given.
    """
    spans = [locate(text, quote) for _, quote in items]
    if missing := [index for index, span in enumerate(spans) if span is None]:
        points = "\n".join(
            f"{n}. {items[i][0]} Given as: {items[i][1] or '(no quotation)'}" for n, i in enumerate(missing, 1)
        )
        parts = (tagged("text", text), points)
        call = Call(
            "extractor", "requote", prompt("requote"), parts, unit=after.unit, attempt=after.attempt, temperature=0
        )
        with suppress(Unreadable, Overflow):
            for quote in (await models.structured(call, Quotes)).quotes:
                if 1 <= quote.item <= len(missing):
                    spans[missing[quote.item - 1]] = locate(text, quote.exact_words)
    return [
        (text[slice(*span)], True) if span else (quote, False) for span, (_, quote) in zip(spans, items, strict=True)
    ]

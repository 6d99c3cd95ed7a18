"""Holding posts to a platform's rules."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ..text.paragraphs import sentence_spans

LINK = "{LINK}"
X_LIMIT, LINKEDIN_LIMIT = 280, 3000
_ADDRESS = re.compile(rf"https?://\S+|{re.escape(LINK)}|\b[\w-]+\.[a-z]{{2,}}\b\S*")
_ADDRESS_WEIGHT = 23
# X counts these as one, and every other character, such as Chinese or an emoji, as two.
_LIGHT = re.compile("[\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
_NUMBER = re.compile(r"^\s*\(?\d{1,2} ?/ ?\d{0,2}\)?\s+")


def x_length(text: str) -> int:
    """Count as X does, where an address is 23. What only may be one counts as the longer of the two."""

    def weighed(address: re.Match[str]) -> str:
        return "x" * max(_ADDRESS_WEIGHT, len(address[0]) * ("://" not in address[0]))

    text = _ADDRESS.sub(weighed, unicodedata.normalize("NFC", text))
    return 2 * len(text) - len(_LIGHT.findall(text))


def thread(posts: Iterable[str], hashtags: Iterable[str]) -> list[str]:
    """Number the posts, dividing any that is too long. The last has the link and the tags."""
    texts = [text for post in posts if (text := _NUMBER.sub("", post).replace(LINK, "").strip())]
    texts[-1:] = [" ".join([*texts[-1:], LINK, *hashtags])]
    fitted = [part for text in texts for part in _divided(text, X_LIMIT - len("999/999 "))]
    return [f"{number}/{len(fitted)} {text}" for number, text in enumerate(fitted, 1)]


def hashtags(words: Iterable[str], most: int) -> tuple[str, ...]:
    tags = ("".join(part[0].upper() + part[1:] for part in re.findall(r"\w+", word))[:40] for word in words)
    return tuple(dict.fromkeys(f"#{tag}" for tag in tags if tag))[:most]


def within(text: str, most: int) -> str:
    """Return the whole sentences that fit."""
    ends = [end for _, end in sentence_spans(text) if end <= most]
    return text if len(text) <= most else text[: ends[-1] if ends else most]


def _divided(text: str, most: int) -> Iterator[str]:
    """Divide after a sentence, else after a word, else anywhere."""
    while x_length(text) > most:
        head = text[: most + 1]
        places = (
            [end for _, end in sentence_spans(head)[:-1]],
            [m.start() for m in re.finditer(r"\s", head)],
            range(1, len(head)),
        )
        cut = next(end for ends in places for end in reversed(ends) if end and x_length(text[:end]) <= most)
        yield text[:cut].strip()
        text = text[cut:].strip()
    yield text

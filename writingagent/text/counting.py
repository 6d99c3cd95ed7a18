"""Length, in a writer's words and in a model's tokens."""

import re

# Han and kana, which are written without spaces and counted by character.
UNSPACED = "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_MARKS_ONLY = re.compile(r"\s[^\w\s]+(?=\s)")
_BYTES_PER_TOKEN = 3.7


def count_words(text: str) -> int:
    """Count words, with each Chinese or Japanese character as one. Lone punctuation is no word."""
    characters = 0
    if not text.isascii() and (runs := _UNSPACED_RUN.findall(text)):
        characters, text = sum(map(len, runs)), _UNSPACED_RUN.sub(" ", text)
    return characters + len(text.split()) - len(_MARKS_ONLY.findall(f" {text} "))


def count_tokens(text: str) -> int:
    """Estimate tokens a little high, for any script."""
    return round(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)

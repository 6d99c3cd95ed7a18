"""How much of their wording texts share."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class Overlap:
    """Compares any text with several at once, in time that grows with their lengths and not with their number."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._sizes: dict[str, int] = {}
        self._holders: dict[int, list[str]] = defaultdict(list)
        for name, text in texts.items():
            phrases = _phrases(text)
            self._sizes[name] = len(phrases)
            for phrase in phrases:
                self._holders[phrase].append(name)

    def shares(self, text: str) -> dict[str, float]:
        """Return, by name, the share of three-word phrases in common, up to 1. Texts with none are left out."""
        phrases = _phrases(text)
        common = Counter(name for phrase in phrases for name in self._holders.get(phrase, ()))
        return {name: 2 * count / (len(phrases) + self._sizes[name]) for name, count in common.items()}


def _phrases(text: str) -> set[int]:
    words = _WORD.findall(text.lower())
    if 0 < len(words) < 3:
        return {hash(tuple(words))}
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))

"""The lexicon: what the writer is told to avoid, and the phrases by which the detector finds it."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

import msgspec

from ..brain.toml import read_toml
from ..domain.anchors import Mark
from ..domain.errors import Damaged
from .layers import Emotion, Kind
from .library import Library
from .prose import Prose

_CLASSES = {
    "POSS": "my your his her its our their",
    "PRON": "i you he she we they",
    "FEELING": "fear dread terror panic anger rage fury grief sorrow sadness joy happiness relief guilt shame "
    "pride hope unease anxiety excitement wonder awe disgust jealousy envy frustration determination despair "
    "longing gratitude nostalgia purpose urgency foreboding concern worry curiosity satisfaction apprehension "
    "trepidation emotion confusion regret loneliness belonging peace triumph exhaustion disbelief",
}
_CLASS_OF = {word: name for name, words in _CLASSES.items() for word in words.split()}
_BEFORE_A_SENTENCE = frozenset('.!?"\n')
_MOST_READINGS = 5_000
# Keys of a trie node that no token can be.
_END, _OPENING_END = "<end>", "<opening end>"


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    note: str = "You have asked for this to be avoided."
    avoid: str = ""
    phrases: tuple[str, ...] = ()
    kind: Kind = "any"
    habit: bool = False


class Lexicon:
    """Phrases are kept in a trie of tokens, so a scan takes the same time however many there are."""

    def __init__(self, rules: dict[str, Rule]) -> None:
        self.rules = rules
        self._root: dict[str, Any] = {}
        for name, rule in rules.items():
            for phrase in rule.phrases:
                self._add(phrase, name)

    def to_avoid(self, fiction: bool, allowed: Collection[str]) -> list[str]:
        kinds = ("any", "fiction" if fiction else "nonfiction")
        return [r.avoid for name, r in self.rules.items() if r.avoid and r.kind in kinds and name not in allowed]

    def marks(self, prose: Prose) -> Iterator[Mark]:
        """Yield the longest phrase at each place, with none overlapping."""
        tokens, root, free = prose.tokens, self._root, 0
        starts = root.keys() | {word for word, name in _CLASS_OF.items() if name in root}
        for first in [index for index, token in enumerate(tokens) if token in starts]:
            if first >= free and (found := self._longest(tokens, first)):
                last, name = found
                free = last + 1
                yield Mark(prose.offsets[first], prose.offsets[last] + len(tokens[last]), name, self.rules[name].note)

    def _longest(self, tokens: list[str], first: int) -> tuple[int, str] | None:
        opens = not first or tokens[first - 1] in _BEFORE_A_SENTENCE
        nodes, found = [self._root], None
        for index in range(first, len(tokens)):
            token = tokens[index]
            keys = token, _CLASS_OF.get(token, ""), "*" if token[0].isalnum() else ""
            if not (nodes := [node[key] for node in nodes for key in keys if key in node]):
                break
            for node in nodes:
                if name := node.get(_END) or (opens and node.get(_OPENING_END)):
                    found = index, name
        return found

    def _add(self, phrase: str, name: str) -> None:
        slots = [_forms(slot) for slot in phrase.removeprefix("^").replace("’", "'").replace(",", " , ").split()]
        if prod(map(len, slots)) > _MOST_READINGS:
            raise Damaged(f"The phrase “{phrase}” has over {_MOST_READINGS:,} readings. Split it into several.")
        for reading in product(*slots):
            node = self._root
            for token in filter(None, reading):
                node = node.setdefault(token, {})
            node[_OPENING_END if phrase.startswith("^") else _END] = name


@lru_cache(maxsize=4)
def lexicon_of(library: Library) -> Lexicon:
    """Return the shipped lexicon with the emotions' deny-lists and the author's additions, as the files say now."""
    rules: dict[str, Rule] = {}
    denied = tuple(phrase for emotion in library.all(Emotion) for phrase in emotion.deny)
    for path in (folder / "tells.toml" for folder in library.folders):
        for name, entry in read_toml(path).items():
            try:
                rule = msgspec.convert(entry, Rule)
            except msgspec.ValidationError as error:
                raise Damaged(f"{path}: the rule {name} is wrong ({error}). Mend it; the file is untouched.") from error
            if known := rules.get(name):
                rule = msgspec.structs.replace(known, **entry | {"phrases": known.phrases + rule.phrases})
            rules[name] = rule
    symptoms = rules["emotion-cliche"]
    return Lexicon(rules | {"emotion-cliche": msgspec.structs.replace(symptoms, phrases=symptoms.phrases + denied)})


def _forms(slot: str) -> list[str]:
    forms = [""] if slot.endswith("?") else []
    for word in slot.removesuffix("?").split("|"):
        word = word if word in _CLASSES else word.lower()
        verb, stem = word.removesuffix("~"), word.removesuffix("~").removesuffix("e")
        forms += [verb, f"{verb}s", f"{stem}ed", f"{stem}ing"] if word.endswith("~") else [word]
    return forms

"""Straight quotation marks become the language's own. Marks that the author chose, and code, stay as they are."""

import re

from ..text.blocks import CODE, Run, Runs
from ..text.counting import UNSPACED
from .wording import variety

# Outer marks, then inner ones.
_MARKS = {
    "«»“”": "fr es it el ca", "«»„“": "ru uk be", "„“‚‘": "de cs sk sl bg lt", "„”«»": "pl ro hu", "””’’": "sv fi",
    "«»‘’": "no nb nn", "»«›‹": "da", "「」『』": "ja zh-hant",
}  # fmt: skip
_STRAIGHT = re.compile("[\"']")
_ELISION = re.compile(r"(?i)(?:\d\ds?|tis|twas|twere|twill|twould|em|n|cause|til|bout)\b(?!['’]\W)|n'")
_FRENCH_SPACE = re.compile(" (?:(?=\x01*[;:!?»])|(?<=« ))")
_BEFORE_OPENING = " \n\xa0([{“‘«„‚"
_DASHES = "—–-/:"
_JOINT, _OPAQUE = "\x01", "\x02"


class Typography:
    def __init__(self, language: str) -> None:
        code = variety(language)
        self._marks = next((marks for marks, codes in _MARKS.items() if code in codes.split()), "“”‘’")
        self._french = code == "fr"
        self._unspaced = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]") if code[:2] in ("zh", "ja") else None

    def runs(self, runs: Runs) -> Runs:
        """Set one paragraph. A quotation may open in one run and close in another."""
        text = _JOINT.join([_OPAQUE if run.style & CODE else run.text for run in runs])
        if (changed := self.text(text)) == text:
            return runs
        return tuple(
            run if run.style & CODE else Run(piece, run.style, run.href, run.note)
            for run, piece in zip(runs, changed.split(_JOINT), strict=True)
        )

    def text(self, text: str) -> str:
        if '"' in text or "'" in text:
            text = self._curled(text)
        return (
            _FRENCH_SPACE.sub("\xa0", re.sub("«\xa0 ", "«\xa0", text).replace(" \xa0»", "\xa0»"))
            if self._french
            else text
        )

    def _curled(self, text: str) -> str:
        waiting: list[tuple[str, str]] = []
        opened_at = -1

        def curl(found: re.Match[str]) -> str:
            nonlocal opened_at
            mark, at = found[0], found.start()
            before = text[max(0, at - 3) : at].rstrip(_JOINT)
            after = text[at + 1 : at + 4].lstrip(_JOINT)[:1] or " "
            is_open = bool(waiting) and waiting[-1][0] == mark
            last = " " if not before or opened_at == max(0, at - 3) + len(before) - 1 else before[-1]
            if self._unspaced and (self._unspaced.match(last) or self._unspaced.match(after)):
                opens = not is_open
            elif last in _BEFORE_OPENING:
                opens = not (is_open and not after.isalnum() and after in " .,;:!?)")
            else:
                opens = last in _DASHES and not is_open and not after.isspace()
            if mark == "'" and (
                _ELISION.match(text, at + 1)
                if opens
                else not is_open
                or (last.isascii() and after.isalpha() and not (self._unspaced and self._unspaced.match(after)))
            ):
                return "’"
            if not opens:
                if mark == '"' and waiting and not is_open:
                    waiting.pop()
                return waiting.pop()[1] if waiting else mark if last.isdigit() else self._pair(False)[1]
            opened_at = at
            opening, closing = self._pair(mark == "'" or any(kind == '"' for kind, _ in waiting[-2:]))
            waiting.append((mark, closing))
            return opening

        return _STRAIGHT.sub(curl, text)

    def _pair(self, inner: bool) -> tuple[str, str]:
        if inner:
            return self._marks[2], self._marks[3]
        return ("«\xa0", "\xa0»") if self._french else (self._marks[0], self._marks[1])

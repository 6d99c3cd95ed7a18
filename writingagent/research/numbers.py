"""The numbers in a text, however they are written."""

import re
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {w: n for n, w in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "k": 3, "mn": 6, "bn": 9}
_SCALES |= {"万": 4, "亿": 8, "億": 8}
_AFTER_CURRENCY = {"m": 6, "b": 9}
_MEASURES = {
    "km": "km|kilomet(?:re|er)s?", "mile": "miles?", "metre": "met(?:re|er)s?", "foot": "f(?:oo|ee)?t", "cm": "cm",
    "kg": "kg|kilograms?", "tonne": "ton(?:ne)?s?", "minute": "minutes?", "hour": "hours?", "day": "days?",
    "week": "weeks?", "month": "months?", "year": "years?",
}  # fmt: skip
_MEASURE = re.compile("[ -]?(?:" + "|".join(f"(?P<{name}>{forms})" for name, forms in _MEASURES.items()) + r")\b")
_SHARES = {
    "1/2": "half of|halved", "1/3": "(?:a|one)[ -]third of", "2/3": "two[ -]thirds", "1/4": "(?:a|one)[ -]quarter of",
    "3/4": "three[ -]quarters", "1/5": "(?:a|one)[ -]fifth of", "2": "doubled", "3": "tripled|trebled",
    "4": "quadrupled",
}  # fmt: skip
_SHORT_RANGE = re.compile(r"\b((1\d|20)\d\d[-–])(\d\d)\b(?!-)")
_WORD, _SCALE = "|".join(_WORDS), "hundred|thousand|million|billion|trillion"
PERCENT = r"(?:[%％]|per[ -]?cent\b|percentage points?\b|prozent\b|pour cent\b|por ciento\b|процент)"
SPELLED = rf"\b(?:{_WORD}|a(?= (?:{_SCALE})\b))(?:[ -](?:(?<=hundred )and )?(?:{_WORD}|{_SCALE})\b){{0,8}}\b"
_NUMBER = re.compile(
    r"(?P<hedge>\b(?:about|around|roughly|nearly|almost|approximately|some|close to|over|under|more than|less than) )?"
    r"(?P<minus>(?<![^\s(])[-−])?(?P<currency>[$£€¥])?"
    rf"(?:(?P<digits>(?:\d{{1,3}}(?:[,.\u00a0\u202f ]\d{{3}}){{1,5}}(?!\d)|\d{{1,18}})(?:[.,]\d{{1,9}})?)"
    rf"(?P<scale>[ -]?(?:{_SCALE}|bn|mn)\b|k\b|[万亿億]|(?(currency)[mb]\b|(?!)))?|(?P<words>{SPELLED}))"
    rf"(?P<percent>\s?{PERCENT})?",
    re.I,
)


class Number(Struct, frozen=True):
    """`values` has two readings where the marks are ambiguous, as in 1.200. `unit` is %, a currency or a measure."""

    shown: str
    values: tuple[Decimal, ...]
    unit: str
    hedge: str
    informal: bool

    @property
    def casual(self) -> bool:
        """Whether it may be the writer's own reckoning, as in "two reasons" or "the 19th century"."""
        return self.informal and self.unit != "%" and self.values[0] <= (21 if self.shown.isdecimal() else 10)

    @property
    def is_year(self) -> bool:
        return self.shown.isdecimal() and 1000 <= self.values[0] <= 2200

    def agrees_with(self, given: "Number") -> bool:
        """Whether this says what the source's number says. A hedged number may round it, in the hedge's direction."""
        if (self.unit == "%") != (given.unit == "%") or (self.unit and given.unit and self.unit != given.unit):
            return False
        return any(own == other or self._rounds(own, other) for own in self.values for other in given.values)

    def _rounds(self, own: Decimal, other: Decimal) -> bool:
        if not self.hedge or not other or self.is_year or abs(own - other) > abs(other) / 10:
            return False
        step = Decimal(1).scaleb(int(own.normalize().as_tuple().exponent))
        if self.hedge in ("over", "more than"):
            return own < other < own + step
        if self.hedge in ("under", "less than", "nearly", "almost"):
            return own - step < other < own
        return (other / step).to_integral_value(ROUND_HALF_UP) * step == own


def numbers_in(text: str) -> list[Number]:
    text = re.sub(r"(?<![^\s(])\.(?=\d)", "0.", _SHORT_RANGE.sub(r"\1\2\3", text))
    matches, found = list(_NUMBER.finditer(text)), list[Number]()
    for match in reversed(matches):
        scale = (match["scale"] or "").strip(" -").lower()
        power = (_SCALES | _AFTER_CURRENCY).get(scale, 0)
        values = _readings(match["digits"]) if match["digits"] else (_spelled(match["words"].lower()),)
        measure = _MEASURE.match(text, match.end())
        unit = "%" if match["percent"] else match["currency"] or (measure and measure.lastgroup) or ""
        # In "10 to 20%" the unit is said once for both.
        if (
            not unit
            and found
            and re.match(r"(?:[-–]| to | and )[\d.,]+\s?" + PERCENT, text[match.end() : match.end() + 40], re.I)
        ):
            unit = "%"
        signed = tuple((-value if match["minus"] else value).scaleb(power) for value in values)
        informal = bool(match["words"]) or text.startswith(("st ", "nd ", "rd ", "th ", "th-"), match.end())
        hedge = (match["hedge"] or "").strip().lower()
        found.append(Number(match[0][len(match["hedge"] or "") :], signed, unit, hedge, informal))
    return found[::-1]


def shares_in(text: str) -> dict[str, str]:
    """Return the fractions and multiples that are given in words, each with its wording."""
    found = {share: re.search(rf"\b(?:{forms})\b", text, re.I) for share, forms in _SHARES.items()}
    return {share: match[0].removesuffix(" of") for share, match in found.items() if match}


def _readings(digits: str) -> tuple[Decimal, ...]:
    digits = re.sub(r"\s", "", digits)
    if grouped := re.fullmatch(r"([1-9]\d{0,2}([,.])\d{3}(?:\2\d{3})*)(?:[.,](\d+))?", digits):
        whole = Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
        return (Decimal(digits), whole) if re.fullmatch(r"\d+\.\d{3}", digits) else (whole,)
    whole, _, part = digits.replace(",", ".").rpartition(".")
    return (Decimal(f"{whole.replace('.', '')}.{part}" if whole else part),)


def _spelled(words: str) -> Decimal:
    total = group = 0
    for word in re.split(r"[ -]", words):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * 10 ** _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return Decimal(total + group)

"""Numbers as headings write them: in digits, Roman or Chinese numerals, or words."""

import re
import unicodedata
from functools import cache

_ROMAN = re.compile(r"M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,4})")
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
# Typists reach for the Cyrillic or Greek letter that looks the same.
_LOOK_ALIKES = str.maketrans("ХІСМΧΙΜ", "XICMXIM")
_HAN_DIGITS = {
    **dict.fromkeys("〇○零Ｏ", 0), **dict.fromkeys("两兩", 2),
    **{
        c: n for row in ("一二三四五六七八九", "壹贰叁肆伍陆柒捌玖", "壹貳參肆伍陸柒捌玖") for n, c in enumerate(row, 1)
    },
}  # fmt: skip
_HAN_TENS = {"十": 10, "拾": 10, "廿": 20, "卅": 30, "百": 100, "佰": 100, "千": 1000}
HAN = "".join([*_HAN_DIGITS, *_HAN_TENS])

# Each row counts from 1 to 20 and then by tens, as far as it goes. A slash parts spellings.
_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred",
    "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize - - - vingt/vingts "
    "trente quarante cinquante soixante",
    "eins/ein zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn siebzehn "
    "achtzehn neunzehn zwanzig dreissig vierzig funfzig sechzig",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte/veinti treinta cuarenta cincuenta sesenta",
    "uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici "
    "diciassette diciotto diciannove venti/vent trenta/trent quaranta/quarant",
    "um dois tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze dezesseis dezessete dezoito "
    "dezenove vinte trinta quarenta",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien zeventien "
    "achttien negentien twintig dertig veertig",
    "один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать тринадцать четырнадцать "
    "пятнадцать шестнадцать семнадцать восемнадцать девятнадцать двадцать тридцать сорок пятьдесят",
)
# Stems, which take the endings below. An ordinal that is a cardinal with an ending needs no row.
_ORDINALS = (
    "first second third - fifth - - eighth ninth - - twelfth - - - - - - - twentieth thirtieth fortieth fiftieth",
    "premier second - quatr cinqu - - - neuv - onz douz treiz quatorz quinz seiz - - - - trent quarant cinquant",
    "erst/eerst - dritt/derd - - - siebt",
    "primer/prim/primeir segund tercer/terz/terceir cuart/quart quint sext/sest septim/settim/setim octav/ottav/oitav "
    "noven/non decim undecim/undicesim duodecim/dodicesim - - - - - - - vigesim/ventesim",
    "перв втор трет четверт пят шест седьм восьм девят десят одиннадцат двенадцат тринадцат четырнадцат пятнадцат "
    "шестнадцат семнадцат восемнадцат девятнадцат двадцат тридцат сороков пятидесят",
)
_ENDING = "(?:th|ieme|s?te[rs]?|de|e[rs]?|[oa]|ая|ое|ыи|ои|ии|ья|ье)?"
_JOINERS = frozenset(["and", "et", "y", "e", "the"])
_DIGITS = re.compile(r"(\d{1,4})(?:st|nd|rd|th|er|re|e|º|°|ª|-?[яй])?", re.I)


def folded(text: str) -> str:
    """Return the text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def figure(token: str) -> int | None:
    """Return the value of digits, or of a Roman numeral in one case."""
    if found := _DIGITS.fullmatch(token):
        return int(found[1])
    letters = unicodedata.normalize("NFKC", token).translate(_LOOK_ALIKES)
    if not (letters.isupper() or letters.islower()) or not _ROMAN.fullmatch(letters := letters.upper()):
        return None
    values = [_ROMAN_VALUES[letter] for letter in letters]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def han(text: str) -> int:
    """Return the value of a Chinese numeral, written with tens (十四) or digit by digit (一四)."""
    total = run = 0
    for character in text:
        if character in _HAN_TENS:
            total, run = total + (run or 1) * _HAN_TENS[character], 0
        else:
            run = run * 10 + (_HAN_DIGITS[character] if character in _HAN_DIGITS else int(character))
    return total + run


def spelled(words: list[str]) -> tuple[int, int]:
    """Return the value of the number that the words open with, and how many words it takes, which is 0 for none."""
    total = taken = last = 0
    for count, word in enumerate(map(folded, words[:5]), 1):
        if word in _JOINERS and (taken or word == "the"):
            continue
        value = _word_value(word)
        multiplies = value == 100 or (value, last) == (20, 4)
        if not value or (last and not multiplies and (last < 10 or value >= last or (last == 10 and value < 7))):
            break
        total = (total or 1) * value if multiplies else total + value
        taken = count
        last = value
    return total, taken


def _word_value(word: str) -> int:
    values, pattern = _vocabulary()
    found = pattern.fullmatch(word)
    return values[found["one"]] + values.get(found["other"], 0) if found else 0


@cache
def _vocabulary() -> tuple[dict[str, int], re.Pattern[str]]:
    counts = [*range(1, 21), *range(30, 101, 10)]
    values = {
        word: count
        for row in (*_CARDINALS, *_ORDINALS)
        for count, spellings in zip(counts, row.split(), strict=False)
        for word in spellings.split("/")
        if word != "-"
    }
    any_word = "|".join(sorted(values, key=len, reverse=True))
    return values, re.compile(f"(?P<one>{any_word})(?:(?:und|en)?(?P<other>{any_word}))??{_ENDING}")

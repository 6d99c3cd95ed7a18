"""Sentences that need a source: a statistic, a study or someone's quoted words.

Beyond percentages and references, the patterns are English. Dialogue, sums and supposed cases are left alone.
"""

import re

from .numbers import PERCENT, SPELLED
from .specifics import quotations_in

_AMOUNT = rf"(?:(?<![\d.,])\d[\d.,]{{0,20}}|{SPELLED})"
_PEOPLE = r"(?:people|adults|children|teenagers|women|men|users|patients|workers|students|households|deaths|[a-z]+ans)"
_STATISTIC = re.compile(
    rf"\d\s?{PERCENT}|百分之|{SPELLED} {PERCENT} (?:of|more|less|fewer|higher|lower)\b|\bby {SPELLED} {PERCENT}|"
    rf"\d (?:million|billion|trillion)\b|{_AMOUNT} (?:in|out of) (?:every )?{_AMOUNT} (?:\w+ )?{_PEOPLE}\b|"
    rf"{_AMOUNT} times (?:more|less|as) likely|\d,\d{{3}} (?:\w+ )?{_PEOPLE}\b",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:suppose|supposing|imagine|assume|assuming|hypothetical|let(?:'s| us) say)\b|, say,|^(?:if|say)\b|"
    r"(?:100|a hundred) ?(?:%|per ?cent) (?:sure|certain)",
    re.I,
)
_WORK = r"(?:study|survey|meta-analysis|trial|poll|paper|report|experiment|analysis)"
_FOUND = r"(?:found|finds|showed|shows|reported|concluded|estimated|estimates|revealed|demonstrated|discovered)"
_NAME = r"(?!(?:Mr|Mrs|Miss|Ms|Madame|Aunt|Uncle|The|And|But|Then|When|As)\b)[A-Z][^\W\d_]+"
_STUDY = re.compile(
    rf"\b(?:19|20)\d\d (?:[\w-]+ ){{0,4}}{_WORK}\b|\b{_WORK} (?:published in|(?:led |conducted )?(?:by|from|at)) "
    rf"(?:the )?(?:[A-Z]|researchers|scientists)[^.]{{0,150}}\b{_FOUND}\b|\b(?:[Aa]n?|[Oo]ne) (?:[\w-]+ ){{0,3}}"
    rf"(?:study|survey|meta-analysis|poll)\b[^.]{{0,100}}\b{_FOUND} that\b|\b{_NAME} (?:study|survey|researchers) {_FOUND}|"
    rf"\b(?:[Rr]esearchers|[Ss]cientists|[Ee]conomists|[Pp]sychologists) (?:at|from) (?:the )?[A-Z][^.]{{0,100}}\b{_FOUND}|"
    rf"\bet al\b|\({_NAME}(?: (?:and|&) {_NAME})?, (?:19|20)\d\d\)|\b{_NAME} \((?:19|20)\d\d\) {_FOUND}|"
    rf"\b[Aa]ccording to (?:an?|the|one) (?:[\w-]+ ){{0,4}}{_WORK}\b|\b10\.\d{{4,9}}/\S"
)
_PERSON = rf"(?:(?:Dr|Prof)\.? {_NAME}|Professor {_NAME}|{_NAME}(?: [A-Z]\.)? {_NAME})"
_CITES = r"(?:wrote|writes|argued|argues|put it|puts it|once said|famously \w+|told reporters|testified|notes)"
_SAYS = r"(?:said|says|told|noted|warned|warns|explained|explains|observed|observes|declared|stated|called it)"
_ATTRIBUTED = re.compile(
    rf"\b(?:[Aa]ccording to|[Ii]n the words of) (?:the )?(?:[a-z]+ ){{0,2}}{_NAME}|\bAs (?:[\w.]+ ){{0,3}}{_NAME} "
    rf"(?:\w+ )?(?:{_CITES}|{_SAYS})\b|(?<!\. )\b{_NAME} {_CITES}\b|(?:—|--) ?{_PERSON}[^\"]*$|"
    rf"{_PERSON}, (?:an?|the|who|\w+ (?:of|at)) [^\"]{{3,100}}, (?:{_CITES}|{_SAYS})\b|"
    rf"\b(?:{_CITES}|{_SAYS}) {_PERSON}(?:, (?:an? |the )?(?:\w+ ){{1,3}}(?:of|at) (?:the )?[A-Z]| (?:of|at) (?:the )?[A-Z])"
)
_REPORTED = re.compile(rf"{_PERSON} (?:\w+ )?{_SAYS}\b|\b(?:{_CITES}|{_SAYS}) (?:[a-z]+ )?{_PERSON}")
_SPEECH = re.compile(r'"[^"]*(?:"|$)')


def is_scene(text: str) -> bool:
    """Whether the text tells a scene, in which people speak and nobody is being cited."""
    return len(re.findall(r'[,?!]["”] (?:s?he|I|they|we) \w+|^["“]', text, re.M)) >= 3


def needs_source(claim: str, *, scene: bool = False, lead: str = "") -> str:
    """Return what in a normalised claim cannot stand without a source, or nothing. `lead` introduces it."""
    narration = _SPEECH.sub('""', claim)
    if _STUDY.search(narration):
        return "study"
    if _STATISTIC.search(narration) and not _SUPPOSED.search(narration):
        return "statistic"
    narration = f"{lead} {narration}"
    if quotations_in(claim) and (_ATTRIBUTED.search(narration) or (not scene and _REPORTED.search(narration))):
        return "quotation"
    return ""

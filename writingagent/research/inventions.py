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
    rf"\b\d\d? out of (?:every )?\d{{1,3}} [a-z]+s\b|[$£€]\d[\d.]{{0,6}}(?:bn|[mb])\b|"
    rf"{_AMOUNT} times (?:more|less|as) likely|\d,\d{{3}} (?:\w+ )?{_PEOPLE}\b",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:suppose|supposing|imagine|assume|assuming|hypothetical|let(?:'s| us) say)\b|, say,|^(?:if|say)\b|"
    r"(?:100|a hundred) ?(?:%|per ?cent) (?:sure|certain)",
    re.I,
)
_WORK = r"(?:study|[Rr]esearch|survey|meta-analysis|trial|poll|paper|report|experiment|analysis)"
_FOUND = r"(?:found|finds|showed|shows|reported|concluded|estimated|estimates|revealed|demonstrated|discovered)"
_NAME = r"(?!(?:Mr|Mrs|Miss|Ms|Madame|Aunt|Uncle|The|And|But|Then|When|As|He|She|They|We|You|It)\b)[A-Z][^\W\d_]+"
_YEAR = r"(?:19|20)\d\d"
_STUDY = re.compile(
    rf"\b{_YEAR} (?:[\w-]+ ){{0,4}}{_WORK}\b"
    rf"|\b{_WORK} (?:published in|(?:led |conducted )?(?:by|from|at)) (?:the )?(?:[A-Z]|researchers|scientists)"
    rf"[^.]{{0,150}}\b{_FOUND}\b"
    rf"|\b(?:[Aa]n?|[Oo]ne) (?:[\w-]+ ){{0,3}}(?:study|survey|meta-analysis|poll)\b[^.]{{0,100}}\b{_FOUND} that\b"
    rf"|\b{_NAME} (?:study|survey|researchers) {_FOUND}"
    rf"|\b(?i:researchers|scientists|economists|psychologists) (?:at|from) (?:the )?[A-Z][^.]{{0,100}}\b{_FOUND}"
    rf"|\b[Aa]ccording to (?:an?|the|one) (?:[\w-]+ ){{0,4}}{_WORK}\b"
    rf"|\bet al\b|\({_NAME}(?: (?:and|&) {_NAME})?, {_YEAR}\)|\b{_NAME} \({_YEAR}\) {_FOUND}|\b10\.\d{{4,9}}/\S"
)
_PERSON = rf"(?:(?:Dr|Prof)\.? {_NAME}|Professor {_NAME}|{_NAME}(?: [A-Z]\.)? {_NAME})"
_CITES = (
    r"(?:wrote|writes|argued|argues|put it|puts it|once (?:said|remarked|observed|quipped)|famously \w+|"
    r"told reporters|testified|notes)"
)
_SAYS = r"(?:said|says|told|noted|warned|warns|explained|explains|observed|observes|declared|stated|called it)"
_VERB = f"(?:{_CITES}|{_SAYS})"
_ATTRIBUTED = re.compile(
    rf"\b(?:[Aa]ccording to|[Ii]n the words of) (?:the )?(?:[a-z]+ ){{0,2}}{_NAME}"
    rf"|\bAs (?:[\w.]+ ){{0,3}}{_NAME} (?:\w+ )?{_VERB}\b"
    rf"|\b{_NAME} {_CITES}\b"
    rf'|(?:—|--) ?{_PERSON}[^"]{{0,80}}$'
    rf'|\b{_PERSON}, (?:an?|the|who|\w+ (?:of|at)) [^"]{{3,100}}, {_VERB}\b'
    rf"|\b{_VERB} {_PERSON}(?:, (?:\w+ ){{1,4}}| )(?:of|at) (?:the )?[A-Z]"
)
_REPORTED = re.compile(
    rf"\b{_PERSON},? (?:\w+ly |once |later |has )?{_SAYS}\b|\b{_VERB} (?:[a-z]+ )?{_PERSON}"
    rf'|^{_NAME} (?:said|says)(?:,| that) ""\W*$'
)
_SPEECH = re.compile(r'"[^"]*(?:"|$)')
_DIALOGUE = re.compile(r"""[,?!]["”] (?:(?:s?he|I|they|we) \w+|\w+ed [A-Z]|said (?:Mrs?\b|Miss\b|[A-Z]\w+[,.]))""")


def is_scene(text: str) -> bool:
    """Whether the text tells a scene, in which people speak and nobody is being cited."""
    return len(_DIALOGUE.findall(text)) >= 3


def needs_source(claim: str, *, scene: bool = False, lead: str = "") -> str:
    """Return what in a normalised claim cannot stand without a source, or nothing. `lead` may name a speaker."""
    narration = _SPEECH.sub('""', claim)
    if _STUDY.search(narration):
        return "study"
    if _STATISTIC.search(narration) and not _SUPPOSED.search(narration):
        return "statistic"
    narration = f"{lead} {narration}" if claim.startswith(">") else narration
    quotes = any(len(words.split()) >= 5 for words in quotations_in(claim))
    if quotes and (_ATTRIBUTED.search(narration) or (not scene and _REPORTED.search(narration))):
        return "quotation"
    return ""

"""Names that are also common words or months, and whether a sentence shows which is meant."""

import re
from typing import NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MONTHS = _words(
    """january february march april may june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday"""
)
# These can do things of their own accord, as in "Hope faded".
_FORCES = _MONTHS | _words(
    """autumn charity chance dawn destiny faith fortune frost glory grace harmony honor honour hope joy justice liberty
    mercy patience peace prudence rain snow spring storm summer winter"""
)
HOMONYMS = _FORCES | _words(
    """amber angel art ash baker bell berry bill bishop black blue bob brook brown buck bud butler carol carter chase
    cherry chip christian chuck clay cliff cook crystal daisy dale dean dot drew duke earl fern field flint ford forest
    fox frank gene ginger glen grant gray green grey guy hall hazel heath heather hill holly hunt hunter iris ivy jack
    jade jasmine lance lane laurel lily little long major mark mason max miles miller moss nick olive page pat pearl
    penny pepper pip poppy porter price ray red reed rich river rob robin rod rose rowan ruby rusty sage sandy scarlet
    scout sky smith star stone sue victor violet wade ward white will willow wolf wood wren young"""
)
SMALL_WORDS = _words(
    """a about above after again against ah all almost along already also although always among an and another any
    anyway are around as ask at away back be because before behind below beside besides between both but by call can
    come could dear did do does down during each even ever every except finally first for from get give go good had has
    have he hello her here hey him his how however i if in indeed inside instead into is it its just last later leave
    let like look maybe me meanwhile meet might must my near neither never next no nor not now of off often oh on once
    one only onto or our out outside over perhaps please poor see shall she should since so some sometimes soon still
    such take tell than thank thanks that the their them then there these they this those though through thus till to
    today tomorrow tonight too toward towards twice under unless unlike until up upon us was we well were what whatever
    when whenever where whether which while who whom whose why with within without would yes yesterday yet you your
    alors après avec car ce cependant chez comme dans de donc du enfin et la le les lorsque mais où par pour puis quand
    que sans si aber als da dann der die doch und cuando el pero y а в вдруг да если и к когда но но тогда у что"""
)
_VERBS = _words(
    """am asks ate became began bent bit blew bought broke brought built came can cannot caught chose clung comes could
    crept cut did does drank drew drove dug fell feels felt finds fled flew flung forgot fought found froze gave goes
    got grew had has hates heard held hid hit hung is keeps kept knelt knew knows laid lay learns learnt leant leapt
    leaves led left lent lets lit lives looks lost loves made makes meant meets met might must needs nods owes owns paid
    put ran rang read returns rode rose said sang sank sat saw says sees sent set shook should shut slept slid smiles
    sold spat speaks spent spoke sprang spun stands stole stood strode struck swam swept swore swung takes taught tells
    thinks thought threw told took tore turns understood wants was went wept will woke won wore works would wrote"""
)
_OF_FORCES = _words(
    """approached arrived began bloomed broke brought came crept dawned died drew ended faded fell filled flared
    flickered flooded grew is lay lingered passed remained returned rose settled stirred surged swelled went"""
)
_ADVERBS = _words("almost already also always herself himself just never now often once only still then too who")
_OBJECTS = _words("a an at her him his in into that the their them to with")
_ARTICLES = _words("a an the")
_OF_TIME = _ARTICLES | _words(
    """after before by during each early every for from in is last late mid next of on one since that this through till
    until was"""
)
_TIMES = _words(
    "afternoon air day days evening evenings morning mornings night nights rain sky sun sunshine weather wind"
)


class Setting(NamedTuple):
    """The two words on each side of a name, in lower case, with none beyond punctuation, and the text that follows.

    `telling` says that its capital means something: it does not open a sentence, nor stand among other capitals.
    """

    before: tuple[str, str]
    after: tuple[str, str]
    rest: str
    telling: bool


def is_verb(word: str) -> bool:
    return word in _VERBS or (word.endswith("ed") and len(word) > 3) or word.endswith(("n't", "n’t"))


def is_day(word: str) -> bool:
    return word in _MONTHS


def doubt_about(word: str, setting: Setting) -> str:
    """Say why a word that is both a name and something else may not be the name here, or nothing if it is."""
    previous, following = setting.before[1], setting.after[0]
    is_date = word in _MONTHS and _is_date(setting)
    if is_date:
        return "It may be a date."
    if previous in _ARTICLES:
        return "It may be the common word."
    if setting.telling or re.match(r"['’](?:s|d|ll)\b", setting.rest, re.I) or is_verb(previous):
        return ""
    if word in _FORCES and following in _OF_FORCES:
        return "It may be a date." if word in _MONTHS else "It may be the common word."
    return "" if _acts(setting) else "It may be the common word."


def _is_date(setting: Setting) -> bool:
    previous, following = setting.before[1], setting.after[0]
    if {*setting.before, *setting.after} & _MONTHS or previous[:1].isdigit() or following[:1].isdigit():
        return True
    if re.match(r"['’]s\b|, \d{4}", setting.rest):
        return setting.rest[0] == "," or previous in ("last", "next", "this")
    if previous in ("after", "before", "since", "that", "until", "for") and is_verb(following):
        return False
    return previous in _OF_TIME or following in _TIMES


def _acts(setting: Setting) -> bool:
    """Whether the word that opens a sentence is spoken to, stands alone, or does something."""
    following, beyond = setting.after
    if not following:
        return not re.match(r"-\w", setting.rest)
    if following == "and":
        return bool(re.match(r"\s+and\s+(?:[A-Z]|her |his )", setting.rest))
    if following in _ADVERBS or following.endswith("ly"):
        return is_verb(beyond) or beyond.endswith("s")
    return is_verb(following) or (following.endswith("s") and following not in SMALL_WORDS and beyond in _OBJECTS)

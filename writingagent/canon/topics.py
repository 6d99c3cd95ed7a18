"""What a fact is about, so that facts with no word in common can still be compared."""

from typing import Literal

from ..domain.canon import Fact
from ..text.terms import stems

Topic = Literal["looks", "body", "age", "family", "love", "home", "work", "past", "ability", "habit", "belongings"]
# For lines that no reading gave a topic: the author's, and those of older pages.
_WORDS: dict[Topic, str] = {
    "looks": "eyes hair tall short bald beard shaven moustache scar tattoo thin stout height",
    "body": "blind deaf lame limp handed arm leg ill sick wounded pregnant dead died drowned killed murdered alive",
    "age": "age aged old born birthday elder eldest younger youngest twin",
    "family": "child children son daughter brother sister sibling mother father parent orphan aunt uncle cousin "
    "niece nephew grandmother grandfather twin childless",
    "love": "wife husband married marry unmarried widow widower bachelor spinster engaged divorced lover",
    "home": "home lives lived lodges lodging resides address",
    "work": "job works worked employed trade profession occupation retired apprentice",
    "past": "born birthplace raised grew childhood school educated native",
    "ability": "swim swam read reads write writes illiterate speak speaks drive drove drives ride rode",
    "habit": "drink drinks drank teetotal smoke smokes smoked vegetarian eats ate",
}
_STEMS = {topic: stems(words) for topic, words in _WORDS.items()}


def topics(fact: Fact) -> set[str]:
    """Return the topic that a reading gave the fact, or else those that its English words suggest."""
    if fact.topic:
        return {fact.topic}
    words = stems(f"{fact.attribute} {fact.statement}") - stems(fact.entity)
    return {topic for topic, telling in _STEMS.items() if telling & words}

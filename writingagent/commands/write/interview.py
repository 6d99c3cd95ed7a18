"""The one interview. Its answers go into `plan.md`, so they bind every writer and critic call."""

from msgspec import Struct

from ...domain.book import MOST_UNITS, MOST_WORDS, Mode, Plan
from ...domain.errors import BadInput
from ...domain.questions import Author, Choice, Question
from ...text.harmless import harmless
from ...text.language import language_code
from ...text.paragraphs import joined, one_line

_USUAL = {"book": (12, 2000), "article": (6, 600)}
_FEWEST_WORDS, _MOST_WORDS_A_UNIT = 20, 50_000
_LONGEST_TOPIC = 40_000


class Wishes(Struct, frozen=True):
    """What the author has said already. The interview asks only for the rest."""

    topic: str
    mode: Mode | None = None
    units: int | None = None
    words: int | None = None
    language: str = ""
    audience: str = ""
    requirements: str = ""
    title: str = ""
    pitch: str = ""

    @property
    def direction(self) -> dict[str, str]:
        given = {"title": self.title, "pitch": self.pitch}
        return {name: one_line(harmless(text)) for name, text in given.items() if text.strip()}


async def interview(author: Author, wishes: Wishes) -> Plan:
    topic = harmless(wishes.topic).strip()
    if not 0 < len(topic) <= _LONGEST_TOPIC:
        raise BadInput(
            f"Give a topic of up to {_LONGEST_TOPIC:,} characters. Longer material can be added with --source."
        )

    async def text(question: str, given: str = "") -> str:
        return given or (await author.ask(Question(question))).text.strip()

    async def number(question: str, given: int | None, default: int) -> int:
        while given is None:
            typed = (await author.ask(Question(question, default=str(default)))).text.replace(",", "").strip()
            given = int(typed) if typed.isdecimal() else None if typed else default
            question = question if question.endswith("number.") else f"{question} Give a whole number."
        return given

    mode = wishes.mode
    if mode is None:
        choices = (Choice("book", "A book", "b"), Choice("article", "A long article", "a"))
        mode = (
            "article"
            if (await author.ask(Question("What are you writing?", choices, "book"))).choice == "article"
            else "book"
        )
    noun, (usual_units, usual_words) = Plan(mode=mode).noun, _USUAL[mode]
    units = await number(
        f"How many {noun}s?", wishes.units, max(1, round(wishes.words / usual_words)) if wishes.words else usual_units
    )
    if not 1 <= units <= MOST_UNITS:
        raise BadInput(f"A piece can have from 1 to {MOST_UNITS:,} {noun}s, not {units:,}.")
    words = await number("How many words in all?", wishes.words, units * usual_words)
    if not _FEWEST_WORDS <= words / units <= _MOST_WORDS_A_UNIT or words > MOST_WORDS:
        raise BadInput(
            f"{words:,} words in {units:,} {noun}s cannot be written: each takes {_FEWEST_WORDS} to "
            f"{_MOST_WORDS_A_UNIT:,} words, and the whole at most {MOST_WORDS:,}. "
            "--words is the length of the whole piece."
        )
    audience = await text("Who is it for? Leave it empty and the planner decides.", wishes.audience)
    tone = await text("How should it sound? Leave it empty and the planner decides.")
    musts = await text("Is there anything that it must include or avoid?", wishes.requirements)
    language = await text("In which language? Leave it empty for the topic's own.", wishes.language)
    brief = "\n".join(f"- {name}: {answer}" for name, answer in {"Tone": tone, "Requirements": musts}.items() if answer)
    body = joined([f"## Topic\n\n{topic}", f"## The author's brief\n\n{harmless(brief)}" if brief else ""])
    return Plan(
        title=wishes.direction.get("title", one_line(topic)[:80]),
        mode=mode,
        fiction=mode == "book",
        language=language_code(language),
        genre="",
        audience=one_line(audience),
        units=units,
        words=words,
        body=body,
    )

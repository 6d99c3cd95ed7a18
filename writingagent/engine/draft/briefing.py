"""What a unit's prompts say before the task: house rules, plan, voice, the slice and the blueprint."""

from collections.abc import Collection

from msgspec import Struct

from ...brain.blueprint import UNIT_ID
from ...brain.project import Project
from ...brain.requests import redo_request
from ...domain.assets import prompt
from ...domain.book import Plan, Section, Unit
from ...text.language import language_name
from ...text.paragraphs import joined

_MOST_EARLIER_INSTRUCTIONS = 12


class Briefing(Struct, frozen=True):
    """The prefix that all of a unit's calls share.

    `inputs` fingerprints what the author could edit in it, and its calls are journalled under `basis`. The two differ
    only where a briefing carries on from one of format 1, which has no `inputs`. The first `lasting` of its
    sections are those that the next unit's calls can share too.
    """

    basis: str
    standing: tuple[Section, ...]
    sections: tuple[Section, ...]
    inputs: str = ""
    lasting: int = 0

    @property
    def system(self) -> str:
        return joined([str(section) for section in self.standing])

    def parts(self, without: str = "", ended: Collection[str] = ()) -> tuple[str, ...]:
        """Return each lasting section, then the rest as one, less the lines of canon that have `ended`."""
        own = joined([str(section) for section in self.sections[self.lasting :] if section.heading != without])
        own = "\n".join(line for line in own.split("\n") if line not in ended)
        return *map(str, self.sections[: self.lasting]), own


def house_rules(plan: Plan) -> Section:
    kind = "a work of fiction" if plan.fiction else "a long article" if plan.mode == "article" else "a nonfiction book"
    kind = "a short piece" if plan.units == 1 and not plan.fiction else kind
    craft = prompt("craft_fiction" if plan.fiction else "craft_nonfiction", noun=plan.noun)
    rules = prompt(
        "house",
        kind=kind,
        noun=plan.noun,
        craft=craft,
        language=language_name(plan.language) or "the language in which the author's topic is written",
    )
    return Section("House rules", rules, "always")


def the_plan(plan: Plan) -> Section:
    facts = {"Title": plan.title, "Genre": plan.genre, "Audience": plan.audience}
    head = "\n".join(f"{name}: {value}" for name, value in facts.items() if value)
    return Section(
        "The plan", joined([head, f"\n{plan.body}".replace("\n## ", "\n### ").strip()]), "plan.md, word for word"
    )


def blueprint(unit: Unit, plan: Plan) -> str:
    fields = {
        "Title": unit.title,
        "Purpose": unit.purpose,
        "Cast": ", ".join(unit.cast),
        "Viewpoint": unit.viewpoint,
        "Sets up": unit.setup,
        "Pays off": unit.payoff,
        "Feeling": unit.emotion,
        "Depends on": ", ".join(name for name in unit.depends_on if not UNIT_ID.fullmatch(name)),
        "The author's notes": unit.notes,
    }
    lines = [f"{name}: {value}" for name, value in fields.items() if value]
    lines += ["Beats, in order:", *(f"- {beat}" for beat in unit.beats)] if unit.beats else []
    if unit.counterargument:
        lines.append("State the plan's counterargument at full strength, concede what is true in it, and answer it.")
    return "\n".join(lines)


def left_for_later(project: Project, unit: Unit) -> list[Section]:
    units, heading = project.units, f"Left for the next {project.plan.noun}; do not spend it here"
    upcoming = units[unit.number].purpose if unit.number < len(units) else ""
    return [Section(heading, upcoming, "keeps later matter out")] if upcoming else []


def not_yet_told(project: Project, unit: Unit) -> list[Section]:
    """Say where the outline's later part begins. The outline itself is the same for every unit."""
    if unit.number >= len(project.units):
        return []
    text = prompt("not_yet", noun=project.plan.noun, number=unit.number)
    return [Section("Not yet to be told", text, "keeps later matter out")]


def outline_notes(project: Project) -> list[Section]:
    notes = project.outline.notes
    return [Section("The author's notes on the whole outline", notes, "outline.md")] if notes else []


def assignment(project: Project, unit: Unit) -> list[Section]:
    """Return the blueprint and the author's instructions: the part of a briefing that is never cut."""
    plan, units = project.plan, project.units
    place = f"{plan.noun} {unit.number} of {project.planned_units}"
    sections = [*outline_notes(project), Section(f"Blueprint of {place}", blueprint(unit, plan), "outline.md")]
    earlier = {u.id for u in units[: unit.number - 1]}
    if carried := [f"- {i.text}" for i in project.instructions if i.unit in earlier][-_MOST_EARLIER_INSTRUCTIONS:]:
        heading = f"What the author asked of earlier {plan.noun}s: keep to any lasting preference in it"
        sections.append(Section(heading, "\n".join(carried), "instructions.md"))
    if own := [f"- {i.text}" for i in project.instructions if i.unit in ("", unit.id)]:
        sections.append(
            Section("The author's instructions, which outrank the blueprint", "\n".join(own), "instructions.md")
        )
    if request := redo_request(project, unit):
        heading = f"What the author asks of this {plan.noun} alone, which outranks the blueprint"
        sections.append(Section(heading, request, "chapter redo"))
    return sections

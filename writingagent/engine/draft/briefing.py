"""What a unit's prompts say before the task: house rules, plan, voice, the slice and the blueprint."""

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
    only where a briefing carries on from one of format 1, which has no `inputs`.
    """

    basis: str
    standing: tuple[Section, ...]
    sections: tuple[Section, ...]
    inputs: str = ""

    @property
    def system(self) -> str:
        return joined([str(section) for section in self.standing])

    def body(self, without: str = "") -> str:
        return joined([str(section) for section in self.sections if section.heading != without])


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

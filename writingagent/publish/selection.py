"""Which matter a piece should have, and what each page starts as."""

import re
from collections.abc import Sequence

from ..brain.pages import render_page
from ..brain.project import Project
from ..canon.store import Canon
from ..domain.canon import Entity
from ..research.escaping import literal
from ..text.terms import terms
from ..text.wishes import asks_for
from .matter import BOOK_FACTS, usual_text

_INVENTED_WORLD = r"fantasy|science.fiction|sci-?fi|speculative|space opera|cyberpunk|steampunk|dystop|xianxia|wuxia"
_YOUNG = r"child|picture book|middle.grade|early reader|kids"
_PERSONAL = r"memoir|autobiograph|essays|poe[mt]|travel|humou?r"
_NARRATIVE_HISTORY = r"\bhistory|\bbiograph"
_REFERENCE = r"technical|textbook|manual|handbook|guide|academic|programming|engineer|science|student|beginner"
# In anything shorter, the reader needs no list of names, and one would only spoil the ending.
_A_NOVEL = 40_000
_FEWEST_TERMS = 3
# What only the author can supply. It is a comment, so it is never printed.
REMINDERS = {
    "dedication": "who the book is for",
    "epigraph": "a quotation and its source, which you have checked and may use",
    "acknowledgments": "the people you wish to thank",
    "also-by": "your other books, or a taste of the next",
    "appendix": "material that supports the book and would interrupt it",
    "foreword": "the foreword, and the name of whoever wrote it",
    "preface": "why the book exists and how to read it",
    "afterword": "what a reader should know once the story is over",
}
_EXPLANATIONS = {
    "title": "The facts above are this book's own, and outrank your profile. cover is a picture in this project, such "
    "as images/cover.jpg. Text here is added to the title page.",
    "contents": "The list is computed at every export.",
    "figures": "The list is computed at every export.",
    "bibliography": "The sources that the text cites are added at every export.",
    "notes": "While this page is here, it gathers every note. Delete it to have them at the foot of the page.",
    "index": "One term a line, with its other names after semicolons. Page numbers are computed at every export.",
    "glossary": "Drawn from canon, with only what is known when each name first appears.",
}


def chosen_matter(project: Project) -> list[str]:
    """Return the pages that are usual for the genre and the audience, and that have something to hold."""
    plan = project.plan

    def is_a(kinds: str) -> bool:
        return bool(re.search(kinds, f"{plan.genre} {plan.audience}", re.I))

    def has(sign: str) -> bool:
        return any(sign in chapter.text for _, chapter in project.manuscript.chapters())

    if plan.mode == "article":
        return ["title", *(["bibliography"] if has("[@") else [])]
    adult, factual = not is_a(_YOUNG), not plan.fiction and not is_a(_PERSONAL)
    named = len(_terms(project, ("character", "location", "object", "faction"))) >= _FEWEST_TERMS
    wanted = {
        "epigraph": adult and not (factual and is_a(_REFERENCE)),
        "figures": factual and has("!["),
        "preface": factual and adult,
        "afterword": asks_for(plan.brief, "afterword|historical note"),
        "appendix": factual and is_a(_REFERENCE),
        "notes": factual and is_a(_NARRATIVE_HISTORY) and has("[^"),
        "glossary": named
        and (is_a(_INVENTED_WORLD) and plan.words >= _A_NOVEL if plan.fiction else is_a(_REFERENCE) or not adult),
        "bibliography": has("[@"),
        "index": factual and named,
    }
    always = ["title", "copyright", "dedication", "contents", "acknowledgments", "about-the-author"]
    return always + [kind for kind, wants in wanted.items() if wants]


def first_text(project: Project, kind: str, language: str, supplied: str = "") -> str:
    """Return a new page. `supplied` is its text, from the author or from a draft."""
    listed = {"glossary": _glossary, "index": _index}[kind](project) if kind in ("glossary", "index") else supplied
    note = f"TO SUPPLY: {REMINDERS[kind]}." if kind in REMINDERS and not supplied else _EXPLANATIONS.get(kind)
    text = "\n\n".join(filter(None, [usual_text(kind, language), f"<!-- {note} -->" if note else "", listed]))
    return render_page(dict.fromkeys(BOOK_FACTS, ""), text) if kind == "title" else f"{text}\n"


def _terms(project: Project, kinds: Sequence[str]) -> list[Entity]:
    return sorted((e for e in Canon(project).entities() if e.kind in kinds), key=lambda entity: terms(entity.name))


def _glossary(project: Project) -> str:
    numbers = {unit.id: unit.number for unit, _ in project.manuscript.chapters()} | {"": 0}
    entries = []
    for entity in _terms(project, ("character", "location", "object", "faction")):
        # The plan's own facts have no unit, and may give away the ending.
        facts = [f for f in entity.facts if f.unit in numbers and not f.withdrawn and (f.unit or f.by_author)]
        first = min((numbers[fact.unit] for fact in facts if fact.unit), default=0)
        early = [
            f.statement for f in facts if numbers[f.unit] <= first and f.kind not in ("event", "knowledge", "status")
        ]
        if early:
            said = " ".join(line if line[-1] in ".!?。" else f"{line}." for line in early[:2])
            entries.append(f"**{literal(entity.name)}**: {literal(said)}")
    return "\n\n".join(entries)


def _index(project: Project) -> str:
    entities = _terms(project, ("character", "location", "object", "faction", "event"))
    return "\n".join(f"- {literal('; '.join((entity.name, *entity.aliases)))}" for entity in entities)

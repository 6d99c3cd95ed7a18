"""Reading a unit into a summary and facts."""

from pydantic import BaseModel

from ..domain.assets import prompt
from ..domain.book import Unit
from ..domain.canon import EntityKind, Fact, FactKind
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.quoting import located
from ..hosts.replies import upto
from ..text.language import language_name
from .store import Canon, Reading


class _Fact(BaseModel):
    entity: str = upto(80)
    entity_type: EntityKind = "character"
    kind: FactKind = "event"
    statement: str = upto(240)
    quote: str = upto(240, default="")


class Extraction(BaseModel):
    summary: str = upto(1400)
    facts: list[_Fact] = upto(24)


async def read_unit(models: Models, canon: Canon, unit: Unit, text: str) -> Reading:
    plan = canon.project.plan
    system = prompt("extract", noun=plan.noun, language=language_name(plan.language) or "the text's language")
    call = Call("extractor", "extract", system, (f"<text>\n{text}\n</text>",), 4000, unit.id, temperature=0)
    found = await models.structured(call, Extraction)
    items = [item for item in found.facts if item.entity.strip() and item.statement.strip()]
    quotes = await located(models, text, [(item.statement, item.quote) for item in items], call)
    facts = (
        (item.entity_type, Fact(item.entity.strip(), item.statement, item.kind, unit.id, quote, verified=verified))
        for item, (quote, verified) in zip(items, quotes, strict=True)
    )
    return Reading(found.summary, tuple(facts))

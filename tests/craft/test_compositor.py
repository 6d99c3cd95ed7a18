import pytest

from tests.craft.samples import CASES, saved
from writingagent.commands import commands
from writingagent.craft.exemplars import copied
from writingagent.craft.layers import Emotion, Field, Persona, Register
from writingagent.craft.library import Library
from writingagent.craft.lint import marks
from writingagent.craft.registers import register_for
from writingagent.domain.book import Plan, Unit
from writingagent.domain.errors import BadInput
from writingagent.domain.settings import Settings

LIBRARY = Library()


def test_the_shipped_layers_are_whole_and_distinct():
    registers, fields, personas, emotions = (LIBRARY.all(kind) for kind in (Register, Field, Persona, Emotion))
    assert list(map(len, (registers, fields, personas, emotions))) == [13, 7, 46, 12]
    ids, exemplars = {register.id for register in registers}, [layer.exemplar for layer in (*registers, *personas)]
    assert all(layer.summary and layer.guidance for layer in (*registers, *fields, *personas, *emotions))
    assert {name for persona in personas for name in persona.registers} == ids
    assert all(LIBRARY.get(Field, register.field).suits(register) for register in registers if register.field)
    for n, exemplar in enumerate(exemplars):
        assert len(exemplar) > 80 and not copied(exemplar, exemplars[:n])
        assert not {m.rule for m in marks(exemplar, "nonfiction")} & {"stock-word", "filler", "cliche", "stock-image"}


@pytest.mark.parametrize(
    ("plan", "register"),
    [
        (Plan(genre="Cosy crime"), "genre-fiction"), (Plan(genre="a family saga"), "literary-fiction"),
        (Plan(genre="fantasy", audience="children aged 6 to 8"), "children"),
        (Plan(genre="crime screenplay"), "screenplay"),
        (Plan(fiction=False, genre="true crime"), "nonfiction"), (Plan(fiction=False, genre="Software"), "technical"),
        (Plan(fiction=False, genre="advice on raising children", audience="parents of young children"), "nonfiction"),
        (Plan(genre="Children’s adventure"), "children"),
    ],
)  # fmt: skip
def test_the_register_follows_the_genre(plan, register):
    assert register_for(plan, Settings()).id == register


async def test_each_layer_reaches_its_prompt(writer, host):
    writer.set(register="screenplay", persona="chekhovian", emotion="envy")
    await writer.write(chapters=1)
    draft, persona = host.calls("draft")[0].text, LIBRARY.get(Persona, "chekhovian")
    assert LIBRARY.get(Field, "screenplay").guidance in host.calls("outline")[0].text
    assert all(part in draft for part in ("slug line", persona.guidance, persona.exemplar, "green with envy"))
    assert "LAUNDERETTE" not in draft and persona.guidance in host.calls("review")[0].text


async def test_each_unit_gets_the_emotion_of_its_own_blueprint(writer, host):
    writer.set(drafts=1)
    await writer.write(command="new", chapters=3)
    feelings = ("mounting dread", "Grief", "boredom")
    writer.project.change_outline(
        lambda units: [Unit(u.id, u.title, emotion=f) for u, f in zip(units, feelings, strict=True)]
    )
    await writer.do("run")
    cues = [[e.id for e in LIBRARY.all(Emotion) if e.guidance in call.text] for call in host.calls("draft")]
    assert cues == [["fear"], ["grief"], []]


async def test_a_conflict_is_dropped_and_reported(writer, host):
    writer.set(register="technical", persona="nietzschean", field="three-act")
    await writer.write(chapters=1, mode="article")
    shown = await writer.do("style")
    assert (shown.persona, shown.field, len(shown.dropped)) == ("", "how-to", 2)
    assert set(shown.dropped) <= {event.sentence() for event in writer.events}
    assert "The punctual" not in host.calls("draft")[0].text


async def test_an_author_adds_a_persona_and_picks_it_with_a_preview(writer):
    writer.book("She waited.")
    await writer.do("styles add", kind="persona", name="My Gran")
    with pytest.raises(BadInput, match="already"):
        await writer.do("styles add", kind="persona", name="my gran", like="wildean")
    saved(
        writer.home.user_folder / "craft/personas/my-gran.md",
        "Be brisk.\n\n# EXEMPLAR\n\nWipe your feet.",
        newline="\r\n",
    )
    offer = next(p.offer for p in commands()["style"].parameters if p.name == "persona")
    assert "Wipe your feet." in {choice.id: choice.detail for choice in offer(writer.session)}["my-gran"]
    assert (await writer.do("style", persona="My Gran")).persona == "my-gran"
    with pytest.raises(BadInput, match="Did you mean wildean"):
        await writer.do("style", persona="wildian")
    author = writer.answers(plain=["none"])
    assert (await writer.do("style", pick="persona")).persona == ""
    assert len(author.questions[0].choices) == 48


async def test_english_rules_are_not_sent_for_a_book_in_another_language(writer, host):
    host.always("draft", CASES["mechanics-language"])
    await writer.write(chapters=1, words=60, language="French")
    assert "tapestry" not in host.calls("draft")[0].text and "<example>" not in host.calls("draft")[0].text

"""The ways to a command, and the one pane that shows any result."""

import shutil

from writingagent.screens.form import Form
from writingagent.widgets.outline import ACTIONS

from tests.cockpit.driving import NARROW, seated
from writingagent.commands import commands
from writingagent.domain.anchors import Anchor
from writingagent.domain.views import Action, Bars, Changes, Fields, Item, Items, Prose, Table, View


async def test_every_argument_has_a_field_and_the_outline_names_real_commands(writer):
    async with seated(writer):
        for command in filter(lambda command: command.parameters, commands().values()):
            assert [field.parameter for field in Form(command, {}).fields] == list(command.parameters)
    assert {name for actions in ACTIONS.values() for name in actions.values()} <= set(commands())


async def test_the_palette_runs_actions_and_a_form_prefills_the_chapter_and_previews_choices(writer):
    writer.book("One.", "Two.")
    async with seated(writer) as seat:
        await seat.type(" next chapter\n", then="ch 2 of 2")
        await seat.type(" versions\n", then="Versions of 2")
        await seat.press("escape")
        await seat.type(" restore\n", then="bring back")
        assert seat.app.screen.fields[0].value == "2"
        await seat.type("soon\n", then="whole number")
        await seat.press("escape")
        await seat.type(" style\n", then="Persona")
        next(field for field in seat.app.screen.fields if field.parameter.name == "persona").focus()
        await seat.pilot.pause()
        await seat.press("down", "down")
        persona = seat.app.screen.options.value
        assert persona.detail.split()[0].strip("*#") in seat.screen
        await seat.press("enter", then=lambda: writer.session.settings.persona == persona.id)


async def test_the_bar_completes_remembers_and_never_pays_for_a_typo(writer, host):
    writer.book("One.")
    async with seated(writer, NARROW) as seat:
        await seat.type(":statsu\n", then="Did you mean status?")
        await seat.press("ctrl+u")
        await seat.type("confi")
        await seat.press("tab")
        await seat.type("max_rev")
        await seat.press("tab")
        await seat.type("5\n", then="max_revisions is now 5")
        await seat.press("colon", "up")
        assert seat.app.screen.field.value == "config max_revisions 5"
    assert not host.asked


async def test_a_view_leads_to_the_text_and_back_and_runs_an_action_on_one_key(writer):
    writer.book("One.", "Far out, the buoy rang.")
    steer = Action("Tell the writer", "steer", {"note": "No more buoys"})
    blocks = (
        Items((Item("First point"), Item("A sound", "It recurs.", 2, "buoy rang", "warn", (steer,))), "Points"),
        Table(("Role", "Cost"), (("writer", "$1.20"), ("critic", "$0.30"))),
        Bars((("whole", 2, "two"), ("half", 1, "one"))),
        Table(tuple(f"c{n}" for n in range(60)), (("Mara", *[""] * 58, "last"),)),
        Fields((("Genre", "mystery"),)),
        Changes("a red door", "a blue door"),
        Prose("Some *fine* prose."),
    )
    async with seated(writer) as seat:
        seat.app.show_view(View("Report", blocks))
        await seat.press("down", then="Tell the writer")
        whole, half = (line.count("▇") for line in seat.screen.splitlines() if "▇" in line)
        assert whole == 2 * half and seat.style_of("fine").italic and seat.style_of("red").strike
        assert "writer  $1.20" in seat.screen and "Genre  mystery" in seat.screen and "c59: last" in seat.screen
        await seat.press("enter", then="Far out")
        assert seat.document.selected_text == "buoy rang"
        await seat.press("escape", "1", then="Noted")
    assert writer.project.instructions[0].text == "No more buoys"


async def test_search_finds_as_you_type_and_goes_there(writer):
    writer.book("One.", "Far out, the buoy rang.")
    async with seated(writer, NARROW) as seat:
        await seat.type("/buo", then="Far out, the buoy")
        await seat.press("enter", then="ch 2 of 2")
        assert "buoy" in seat.document.selected_text


async def test_the_assistant_proposes_and_runs_only_on_a_key(writer, host):
    writer.book("One.")
    host.always("assistant", {"answer": "It wants rain.", "proposals": [{"command": "steer Rain", "why": "Mood."}]})
    async with seated(writer) as seat:
        await seat.type("AWhat is missing\n", then="Proposed, and not run")
        await seat.press("f4", then="Each question is a call")
        await seat.type("And now\n", then="It wants rain.")
        await seat.press("f2", then=lambda: len(host.asked) == 3 and "It wants rain." in seat.screen)
        assert not writer.project.instructions
        await seat.press("tab", "1", then="Noted")
    assert writer.project.instructions[0].text == "Rain"


async def test_settings_and_keys_reach_the_open_project(writer):
    writer.book("One.")
    async with seated(writer) as seat:
        await seat.type(",approve_each")
        await seat.press("f2", "enter", then="this project: true")
        await seat.press("escape")
        assert writer.project.own_settings == {"approve_each": True}
        await seat.type(
            ':config keys "edti=u"\n', then=lambda: any("mean edit?" in i.text for i in seat.app.notices.kept)
        )
        await seat.type(':config keys "edit=u"\n', then="u edit")
        await seat.press("e")
        assert seat.document.read_only
        await seat.press("u", "f1", then="Finish editing")
        assert not seat.document.read_only


async def test_in_a_browser_an_export_is_offered_as_a_download(writer, monkeypatch):
    writer.book("One.")
    delivered = []
    async with seated(writer) as seat:
        monkeypatch.setattr(type(seat.app), "is_web", True)
        monkeypatch.setattr(seat.app, "deliver_binary", delivered.append)
        await seat.type(":export md\n", then="Saved")
    assert ["One." in path.read_text() for path in delivered] == [True]


async def test_a_manuscript_is_imported_from_home(writer, tmp_path):
    (path := tmp_path / "my novel.md").write_text("# Salt\n\n## Ebb\n\nThe water left.\n\n## Flood\n\nIt came back.")
    async with seated(writer) as seat:
        await seat.press("i", then="required")
        await seat.type(f"{path}\n", then="Are these the chapters?")
        await seat.press("a", then="2 Flood")
    assert writer.text(2) == "It came back."


async def test_home_lists_opens_and_deletes_projects(writer):
    writer.book("Alpha.", title="Anchor")
    writer.book("Beta.", "Gamma.", title="Buoy")
    async with seated(writer, NARROW) as seat:
        await seat.press("H", then="2 of 2 chapters")
        await seat.press("enter", then="Alpha.")
        await seat.press("H", then="2 of 2 chapters")
        await seat.press("delete", then="Move anchor to the trash?")
        await seat.press("y", then=lambda: "Anchor" not in seat.screen and "Buoy" in seat.screen)
    assert writer.home.project_ids() == ["buoy"]


async def test_cards_and_canon_hang_in_the_outline(writer):
    writer.book("One.")
    await writer.do("canon add", name="Mara", statement="Mara is left-handed.")
    writer.project.change_outline(lambda units: [*units, type(units[0])("", "Day 2")])
    await writer.do("card add", goal="Who took it", chapter=2, kind="think")
    async with seated(writer) as seat:
        assert "Who took it" in seat.screen and "think" in seat.screen
        outline = seat.workspace.outline
        await seat.press("shift+tab")
        for fold in ("canon", "canon/characters"):
            outline.select(next(row.value for row in outline.rows if row.value and row.value.fold == fold))
            await seat.press("right")
        await seat.press("down", "enter", then="left-handed")


async def test_a_message_names_the_authors_own_key_and_a_click_takes_its_step(writer):
    writer.book("One.")
    writer.set(keys="suggested=f9")
    async with seated(writer) as seat:
        seat.app.tell("Ready.", then=Action("Allow five", "config", {"key": "max_revisions", "value": "5"}))
        await seat.until("F9  Allow five")
        await seat.pilot.click(seat.app.notices)
        await seat.until("max_revisions is now 5")


async def test_escape_leads_from_home_back_to_the_open_project_until_it_is_gone(writer):
    writer.book("Far out, the buoy rang.")
    async with seated(writer) as seat:
        await seat.press("H", then="1 of 1 chapter")
        await seat.press("escape", then="the buoy rang")
        await seat.press("H", then="1 of 1 chapter")
        assert "escape" in seat.app.screen.active_bindings
        shutil.rmtree(seat.workspace.project.folder)
        await seat.app.dispatcher.request(Action("", "config", {"key": "bell", "value": "false"}))
        assert not seat.workspace and "escape" not in seat.app.screen.active_bindings


async def test_praise_keeps_the_words_that_are_selected_in_the_text(writer):
    writer.book("Far out, the buoy rang, and nobody looked up from the nets.")
    async with seated(writer) as seat:
        seat.workspace.go_to(1, Anchor("nobody looked up from the nets"))
        await seat.press("P", then="Kept 6 words")

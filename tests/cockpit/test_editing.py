"""Reading and typing, and that nothing typed is ever lost."""

import os
import pty
import re
import select
import sys
import time
from contextlib import nullcontext

import pytest
from textual.geometry import Region
from writingagent.screens.app import Cockpit

from tests.cockpit.driving import NARROW, PATIENCE, Seat, seated
from tests.support import typed
from writingagent.brain.sitting import Page, Sitting, recover
from writingagent.domain.views import Action
from writingagent.research.sources import Library, Source

LONG = "\n\n".join(f"{'The tide table runs on. ' * 9}Paragraph {n}" for n in range(1, 60))


def whys(project, number=1):
    return [version.why for version in project.history(project.unit(number)).versions]


async def test_a_sitting_makes_one_version_and_undo_works(writer):
    project = writer.book("The ferry left.", "Two.")
    async with seated(writer, NARROW) as seat:
        await seat.type("equite/rightly: so, ")
        await seat.press("ctrl+end")
        await seat.type(" Wrong.")
        await seat.press("ctrl+z", "escape", "ctrl+z")
        assert seat.document.text == writer.text(1)
        await seat.type("eAnd then\x11", then=lambda: seat.app.return_code == 0)
    assert writer.text(1) == "quite/rightly: so, The ferry left.And then"
    assert len(whys(project)) == 3


async def test_an_outside_save_shows_and_merges_with_typing(writer):
    project = writer.book("First.\n\nSecond.")
    path = project.manuscript.path(project.unit(1))
    async with seated(writer) as seat:
        await seat.type("eMine. ")
        path.write_text("First.\n\nSecond, from elsewhere.\n")
        await seat.until("from elsewhere")
        await seat.type("More. ")
        await seat.press("escape")
    assert writer.text(1) == "Mine. More. First.\n\nSecond, from elsewhere."


async def test_a_page_is_edited_from_the_outline_and_a_broken_one_is_reported(writer):
    project = writer.book("One.")
    async with seated(writer, NARROW) as seat:
        await seat.press("o", "down", "enter", "G")
        await seat.type("eIt is always winter.")
        await seat.press("escape")
        assert project.plan.body.endswith("It is always winter.")
        await seat.press("g", "down")
        await seat.type("e: [")
        await seat.press("escape", then="line 2")
        await seat.press("e", "backspace", "backspace", "backspace", "escape")
    assert project.plan.title == "The Harbour"


async def test_damaged_settings_and_a_failed_save_are_told_and_cost_nothing(writer):
    project = writer.book("One.")
    async with seated(writer) as seat:
        await seat.type("eKept. ")
        (project.folder / "versions" / project.unit(1).id / "0002.md").mkdir()
        await seat.press("escape", then="could not be used")
        assert "Kept. One." in seat.screen and not seat.document.read_only
        (project.folder / "versions" / project.unit(1).id / "0002.md").rmdir()
        await seat.press("escape")
    assert writer.text(1) == "Kept. One."
    (writer.home.config / "settings.toml").write_text("theme = 'plaid'")
    async with Cockpit(writer.session).run_test() as pilot:
        await Seat(pilot).until("theme cannot be 'plaid'")
        assert "Kept. One." in Seat(pilot).screen


async def test_the_place_is_remembered_across_units_and_launches(writer):
    writer.book("One.", LONG)
    async with seated(writer, NARROW) as seat:
        await seat.press("right_square_bracket", "pagedown", "pagedown")
        place = seat.document.cursor_location, seat.document.scroll_y
        await seat.press("left_square_bracket", "right_square_bracket")
        assert (seat.document.cursor_location, seat.document.scroll_y) == place and place[1] > 20
    async with seated(writer, NARROW) as seat:
        await seat.until(lambda: (seat.document.cursor_location, seat.document.scroll_y) == place)
        assert seat.workspace.unit.number == 2


async def test_every_word_shows_once_at_any_width(writer):
    text = "\n\n".join(" ".join(f"w{n}x{m}" for m in range(40)) for n in range(3))
    writer.book(text)
    async with seated(writer, (110, 32)) as seat:
        for width in (110, 80, 131, 70):
            await seat.pilot.resize_terminal(width, 32)
            await seat.until(lambda: re.findall(r"w\d\w*", seat.screen) == text.split())


async def test_an_unwritten_unit_survives_a_window_with_no_room(writer):
    writer.book("")
    async with seated(writer) as seat:
        await seat.press("c", "c")
        for size in ((38, 10), (37, 10), (36, 10), (3, 2), NARROW):
            await seat.pilot.resize_terminal(*size)
        await seat.until("Not written yet")


async def test_a_growing_draft_follows_only_a_reader_at_its_foot(writer):
    writer.book("Paragraph")
    async with seated(writer, NARROW) as seat:
        editor = seat.workspace.editor
        await seat.idle()
        await seat.press("G")
        editor.stream(LONG)
        await seat.until("59")
        await seat.press("pageup", "pageup")
        scroll = seat.document.scroll_y
        editor.stream(LONG + "\n\nThe end." * 9)
        await seat.pilot.pause()
        assert seat.document.scroll_y == scroll and seat.document.text.endswith("The end.")
        await seat.press("e", then="still being written")
        writer.set(reduced_motion=True)
        seat.app.reconsider()
        editor.stream("Whole.\n\nHalf a sent")
        assert seat.document.text == "Whole."


async def test_odd_text_shows_as_it_is_and_does_nothing(writer, host):
    odd = "[sic] [/scene] [@click=app.quit]x[/] 🙂 港口 \x1b[2J\x1b]0;owned\x07end"
    writer.book(f"{odd} *slanted* and **heavy**", title=odd)
    writer.project.change_outline(lambda units: [type(units[0])(units[0].id, "[/scene] \x1b[31m港")])
    async with seated(writer) as seat:
        assert "[sic] [/scene] [@click=app.quit]x[/] 🙂 港口 end" in seat.screen
        assert seat.style_of("slanted").italic and seat.style_of("heavy").bold
        await seat.press("v", then="Versions of 1. [/scene]")
        await seat.press("escape")
        for command in ("status", "read", "list"):
            await seat.app.dispatcher.request(Action("", command))
            await seat.pilot.pause()
            assert "[/scene]" in seat.screen and "\x1b" not in seat.screen


async def test_craft_marks_and_a_citations_source_show_at_the_cursor(writer):
    project = writer.book("Wait.")
    (source,) = Library(project).add(Source(title="Tide Tables", text="The tide turns twice a day at the bar."))
    typed(project, project.unit(1), f"It was a testament to the tide.\n\nThe tide turns twice [@{source.id}]")
    async with seated(writer) as seat:
        await seat.press("G", "left", then="twice a day at the bar")
        await seat.press("g", "e", then=lambda: seat.style_of("testament").underline)
        await seat.press("down", then="tells ")
        await seat.press("escape")
        writer.set(craft_marks=False, measure=30)
        seat.app.reconsider()
        await seat.press("e")
        assert not seat.style_of("testament").underline and seat.document.wrap_width <= 31


async def test_the_authors_own_editor_makes_a_version(writer, tmp_path, monkeypatch):
    script = tmp_path / "editor.py"
    script.write_text("import sys; open(sys.argv[1], 'a').write('\\nAdded outside.')")
    writer.environment["VISUAL"] = f"{sys.executable} {script}"
    writer.book("One.")
    async with seated(writer) as seat:
        monkeypatch.setattr(seat.app, "suspend", nullcontext)
        await seat.press("E", then="Added outside.")
    assert writer.text(1) == "One.\n\nAdded outside."


def test_recovery_leaves_a_live_editor_alone_and_finds_a_home_for_any_text(writer):
    project = writer.book("One.", "Two.")
    sittings = [Sitting(project, Page(unit.id)) for unit in project.units]
    for sitting in sittings:
        sitting.note(f"{sitting.base} Typed.")
    assert recover(project) == []
    project.change_outline(lambda units: units[:1])
    for sitting in sittings:
        sitting.close()
    assert len(recover(project)) == 2
    assert writer.text(1) == "One. Typed."
    assert next(project.folder.glob("recovered-*.md")).read_text() == "Two. Typed."


def test_a_page_keeps_both_the_authors_lines_and_the_engines(writer):
    project, page = writer.book("One."), Page(path="canon/world_rules.md")
    page.save(project, "- a\n- b\n", "")
    sitting = Sitting(project, page)
    page.save(project, "- a\n- b\n- c\n", "- a\n- b\n")
    assert sitting.save("- a, always\n- b\n") == "- a, always\n- b\n- c\n"
    page.save(project, "- a, never\n- b\n- c\n", sitting.base)
    assert "a, sometimes" in sitting.save("- a, sometimes\n- b\n- c\n")
    assert "never" in project.reviews.change(*project.reviews.waiting()).edits[0].text
    sitting.close()


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_typing_survives_a_kill(writer):
    project = writer.book("The ferry left.")
    ours, theirs = pty.openpty()
    writer.environment["TERM"] = "xterm-256color"
    end, seen = time.monotonic() + PATIENCE, b""

    def until(condition):
        nonlocal seen
        while not condition():
            assert time.monotonic() < end, seen[-2000:]
            if select.select([ours], [], [], 0.05)[0]:
                seen += os.read(ours, 65536)

    with writer.spawn(stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            until(lambda: b"ferry left" in seen)
            os.write(ours, b"eAt last. ")
            until(lambda: any(b"At last. " in path.read_bytes() for path in project.run_folder.glob("typing/*.json")))
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)
    assert "At last. The ferry left." in writer.cli("read", "--chapter", 1).stdout
    assert "recovered" in whys(project)[-1]


async def test_an_editor_that_has_been_removed_can_still_be_drawn(writer):
    writer.book("One.")
    async with seated(writer) as seat:
        document = seat.app.workspace.editor.document
        assert "One." in "".join(strip.text for strip in document.render_lines(Region(0, 0, 40, 5)))
    assert [strip.text for strip in document.render_lines(Region(0, 0, 3, 2))] == ["   "] * 2

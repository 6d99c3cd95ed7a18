"""Themes, plain terminals, layout and the key reference."""

from itertools import product
from pathlib import Path
from typing import get_args

import pytest
from rich.color import Color
from writingagent.screens.app import Cockpit
from writingagent.themes.palettes import PALETTES
from writingagent.themes.wordmark import wordmark
from writingagent.widgets.keys import KEYS, SCOPES, reference

from tests.cockpit.driving import NARROW, WIDE, Seat, seated
from writingagent.domain.anchors import Anchor
from writingagent.domain.critique import Critique, Finding
from writingagent.domain.settings.cockpit import ThemeName

TEXT = """The ferry was *late*, and the tide had turned an hour before anyone on the quay would admit it.

* * *

Mara counted the lamps along the sea wall. Her father waved from the last of them."""


def contrast(*colours):
    def luminance(colour):
        channels = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.get_truecolor().normalized
        ]
        return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def judged_book(writer):
    project = writer.book(TEXT, "Morning came.", by="engine")
    finding = Finding("continuity", "Her father is dead.", Anchor("Her father waved"), contradicts="He drowned in May.")
    scores = {"insight": 4, "clarity": 5, "structure": 3, "evidence": 4}
    project.history(project.unit(1)).judge(1, Critique((finding,), 0.8, scores, {"mechanics": "", "voice": ""}))


@pytest.mark.parametrize("name", get_args(ThemeName))
def test_every_ink_meets_wcag_aa_on_every_ground(name):
    palette = PALETTES[name]
    inks = (palette.text, palette.muted, palette.primary, palette.accent, palette.good, palette.warn, palette.bad)
    for ink, ground in product(inks, (palette.page, palette.surface, palette.chosen)):
        assert contrast(Color.parse(ink), Color.parse(ground)) >= 4.5, (ink, ground)
    styles = palette.styles().styles
    for style in map(styles.get, ("added", "removed", "badge")):
        assert contrast(style.color, style.bgcolor) >= 4.5, style


def test_there_are_eleven_themes_each_with_its_own_colours_and_wordmark():
    marks = {"".join(line.plain for line in wordmark(palette, 140, 20)) for palette in PALETTES.values()}
    assert len(marks) == len({palette.primary for palette in PALETTES.values()}) == len(get_args(ThemeName)) == 11
    assert all(line.cell_len <= 80 for palette in PALETTES.values() for line in wordmark(palette, 80, 7))


async def test_a_theme_is_tried_on_live_and_kept_and_what_is_drawn_is_readable(writer):
    judged_book(writer)
    async with seated(writer) as seat:
        await seat.press("t", "down", "escape", then=lambda: seat.app.theme == "editorial")
        await seat.press("t", "end", "up", "enter", then="theme is now rosewater")
        await seat.idle()
        assert seat.style_of("The ferry"[1:]).bgcolor.get_truecolor().hex == PALETTES["rosewater"].page
        for segment in (s for strip in seat.strips for s in strip if any(map(str.isalnum, s.text))):
            assert contrast(segment.style.color, segment.style.bgcolor) >= 4.5, segment


async def test_a_plain_terminal_gets_no_colour_and_only_ascii(writer, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    writer.set(ascii_only=True)
    judged_book(writer)
    async with seated(writer) as seat:
        assert seat.screen.isascii() and "x continuity" in seat.screen and "+ voice" in seat.screen
        styles = [segment.style for strip in seat.strips for segment in strip if segment.text.strip()]
        assert all(len(set(style.color.get_truecolor())) == 1 for style in styles)


async def test_a_finding_leads_to_its_text_and_focus_mode_hides_the_rest(writer):
    judged_book(writer)
    async with seated(writer, NARROW) as seat:
        assert "Outline" not in seat.screen and "1 blocking finding" in seat.screen
        await seat.press("c", "enter")
        assert seat.document.selected_text == "Her father waved"
        await seat.press("z")
        assert "The ferry" in seat.screen and not any(words in seat.screen for words in ("Critic", "Harbour", "help"))


@pytest.mark.parametrize("bell", [True, False])
async def test_the_bell_rings_at_the_end_of_a_run(writer, monkeypatch, bell):
    writer.set(bell=bell, autonomous=True, drafts=1)
    await writer.write(1, 60, command="new")
    rings = []
    async with seated(writer) as seat:
        monkeypatch.setattr(seat.app, "bell", lambda: rings.append(True))
        await seat.press("r", then="Finished")
    assert len(rings) == bell


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["80x24", "140x40"])
@pytest.mark.parametrize("place", ["workspace", "home", "escalation"])
def test_layout(snap_compare, writer, size, place):
    judged_book(writer)
    project = writer.project
    if place == "escalation":
        project.reviews.open(project.reviews.new("contradiction", "The draft contradicts the book.", ("u001",), 1), "")

    async def arrive(pilot):
        seat = Seat(pilot)
        await seat.until(lambda: seat.workspace.status and seat.workspace.estimate)
        if place == "home":
            await seat.press("H", then="Connect a model")
        elif place == "escalation":
            await seat.press("w", then="Your decision")
        await seat.until(lambda: not seat.workspace.reading)
        await pilot.pause()

    assert snap_compare(Cockpit(writer.session), terminal_size=size, run_before=arrive)


def test_the_key_reference_is_current_and_no_action_is_named_twice():
    assert (Path(__file__).parents[2] / "docs" / "keys.md").read_text(encoding="utf-8") == reference() + "\n"
    assert len(KEYS) == sum(len(scope.keys) for scope in SCOPES.values())

"""Versions, diffs and revisions."""

from tests.cockpit.driving import NARROW, seated
from tests.support import typed

OLD = "She paid forty coins for it.\n\nNothing else moved.\n\nThe bell rang at noon that day."
NEW = OLD.replace("forty", "ninety").replace("noon", "dusk")


def edits(*pairs):
    return {"edits": [{"find": find, "replace": replace} for find, replace in pairs]}


async def test_any_two_versions_are_compared_and_one_is_restored_by_hunk_or_whole(writer):
    project = writer.book(OLD)
    for text in (OLD.replace("forty", "ninety"), NEW):
        typed(project, project.unit(1), text)
    async with seated(writer) as seat:
        await seat.press("v", then="From version 2 to version 3")
        assert seat.style_of("noon").strike and seat.style_of("dusk").underline and "forty" not in seat.screen
        await seat.press("end", "m", "home", then="From version 1 to version 3")
        await seat.press("s", then="forty ninety")
        await seat.press("end", "h", then="undecided")
        await seat.press("n", "y", "enter", then="version 1 is back")
        assert writer.text(1) == OLD.replace("forty", "ninety")
        await seat.press("full_stop", then="dusk")
        await seat.press("v", "end", "r", then="forty coins")
        await seat.idle()
    assert writer.text(1) == OLD


async def test_a_revision_is_taken_hunk_by_hunk(writer, host):
    writer.set(max_revisions=0)
    writer.book(OLD)
    host.once("patch", edits(("forty", "ninety"), ("noon", "dusk")))
    async with seated(writer, NARROW) as seat:
        await seat.type("iRaise the stakes\n", then="Change 2")
        await seat.press("enter")
        assert writer.text(1) == OLD
        await seat.press("escape", then="Accept")
        await seat.idle()
        await seat.press("w", then="undecided")
        await seat.press("y", "n", "enter", then="settled")
    assert writer.text(1) == OLD.replace("forty", "ninety")


async def test_a_selected_passage_is_all_that_changes(writer, host):
    writer.book(OLD)
    host.always("patch", edits(("forty", "ninety"), ("noon", "dusk")))
    async with seated(writer) as seat:
        await seat.press("shift+end", "i", then="the selected passage")
        await seat.type("Dearer\n", then="1 edit.")
        await seat.press("a", then="in the book")
    assert writer.text(1) == OLD.replace("forty", "ninety")

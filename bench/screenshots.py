"""Play the demo in the real cockpit and photograph it for the docs: `python -m bench.screenshots docs/images`."""

import asyncio
import io
import sys
import tempfile
from pathlib import Path

import resvg_py
from PIL import Image

from tests.cockpit.driving import seated
from tests.support import Writer


def photograph(seat, path):
    # At this size DejaVu's letters are as wide as the cells, so that borders join up.
    svg = seat.app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono").replace("20px", "20.26px")
    picture = Image.open(
        io.BytesIO(bytes(resvg_py.svg_to_bytes(svg.replace("<svg ", '<svg xml:space="preserve" ', 1))))
    )
    picture.save(path, optimize=True)


async def play(folder, home):
    async with seated(Writer({"WRITINGAGENT_HOME": home}), (140, 40)) as seat:

        async def take(name, words):
            await seat.until(words)
            seat.app.notices.take_suggestion()
            await seat.pilot.pause(1)
            photograph(seat, folder / f"{name}.png")

        await seat.until("Try the demo")
        await seat.press("d", then="Is this the outline?")
        await seat.press("a")
        await take("drafts", "Which draft goes on?")
        await seat.press("1")
        await take("escalation", "Your decision")
        await seat.press("f", then="Which draft goes on?")
        await seat.press("c", then="Finished")
        await seat.press("escape")
        seat.workspace.go_to(2)
        await seat.press("v")
        await take("versions", "Change 1")
        await seat.press("escape", "left_square_bracket", "g")
        await take("workspace", "ch 1 of 3")
        await seat.type(":config theme newsprint\n", then="theme is now")
        await seat.type(":memory\n")
        await take("canon", lambda: seat.workspace.views)
        await seat.type(":config theme editorial\n", then="theme is now")
        await seat.press("H")
        await take("home", "Connect a model")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (target := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
        asyncio.run(play(target, scratch))

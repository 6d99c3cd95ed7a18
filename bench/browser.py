"""Play the demo in headless Chromium: through a reload and an escalation, to a download.

python -m bench.browser [--chromium PATH] [--screenshot FILE]
"""

import argparse
import asyncio
import base64
import os
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path

import aiohttp

from writingagent.web.server import serving

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --remote-debugging-port=0 --window-size=1400,900"
)


class Tab:
    """A page, driven through the DevTools protocol. The terminal is a canvas, so its text is read off the socket."""

    def __init__(self, socket):
        self.socket, self.ids, self.replies = socket, count(1), {}
        self.drawn, self.addresses, self.errors = "", [], []

    async def listen(self):
        async for message in self.socket:
            event = message.json()
            method, details = event.get("method"), event.get("params", {})
            if "id" in event:
                self.replies[event["id"]] = event.get("result", {})
            elif method == "Network.webSocketFrameReceived" and details["response"]["opcode"] == 2:
                data = base64.b64decode(details["response"]["payloadData"]).decode(errors="replace")
                self.drawn += re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", data).replace("\xa0", " ")
            elif method in ("Network.requestWillBeSent", "Network.webSocketCreated"):
                self.addresses.append(details.get("request", details)["url"])
            elif method == "Runtime.exceptionThrown":
                self.errors.append(details["exceptionDetails"])

    async def do(self, method, **params):
        await self.socket.send_json({"id": (number := next(self.ids)), "method": method, "params": params})
        await until(lambda: number in self.replies, method)
        return self.replies.pop(number)

    async def sees(self, words):
        await until(lambda: words in self.drawn, repr(words))
        print(f"seen: {words}", flush=True)

    async def wave_through(self):
        """Take the usual answer to every question but the escalation."""
        while await asyncio.sleep(0.5, True):
            for words, key in (("Accept the outline", "a"), ("Which draft goes on", "c")):
                if words in self.drawn:
                    await asyncio.sleep(1)
                    await self.press(key)
                    print(f"answered: {words}", flush=True)
                    await asyncio.sleep(0.5)
                    self.drawn = self.drawn.replace(words, "")

    async def press(self, key):
        await self.do(
            "Input.dispatchKeyEvent", type="keyDown", key=key, text=key, windowsVirtualKeyCode=ord(key.upper())
        )


async def until(condition, what):
    for _ in range(1200):
        if condition():
            return
        await asyncio.sleep(0.1)
    raise SystemExit(f"FAILED: waited two minutes for {what}")


async def play(tab, link, downloads, screenshot):
    for domain in ("Network", "Runtime"):
        await tab.do(f"{domain}.enable")
    await tab.do("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
    await tab.do("Page.navigate", url=link)
    try:
        await tab.sees("Approve as it is")
        await asyncio.sleep(1)
        # Cleared first, since the screen may be drawn again before the new connection is noticed.
        tab.drawn = ""
        await tab.do("Page.reload")
        await until(lambda: sum(address.startswith("ws:") for address in tab.addresses) == 2, "the page to reconnect")
        await tab.sees("Approve as it is")
        await asyncio.sleep(1)
    finally:
        if screenshot:
            screenshot.write_bytes(base64.b64decode((await tab.do("Page.captureScreenshot"))["data"]))
    await tab.press("f")
    await until(lambda: any(downloads.glob("*.epub")) and not any(downloads.glob("*.crdownload")), "the download")
    print("downloaded:", *(f"{path.name} ({path.stat().st_size:,} bytes)" for path in downloads.iterdir()))
    foreign = [a for a in tab.addresses if not a.startswith(("http://127.0.0.1:", "ws://127.0.0.1:", "data:"))]
    if foreign or tab.errors:
        raise SystemExit(f"FAILED: requests to {foreign}; script errors {tab.errors}")
    print(f"{len(tab.addresses)} requests, all to 127.0.0.1, and no script errors")


async def main(chromium, screenshot):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home, profile, downloads = (Path(folder, name) for name in ("home", "profile", "downloads"))
        as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        browser = await asyncio.create_subprocess_exec(
            chromium,
            *FLAGS.split(),
            *as_root,
            f"--user-data-dir={profile}",
            "about:blank",
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            async with (
                serving(0, ["--demo"], {"WRITINGAGENT_HOME": str(home)}) as link,
                aiohttp.ClientSession() as http,
            ):
                announced = profile / "DevToolsActivePort"
                await until(lambda: announced.exists() and announced.read_text(), "Chromium to start")
                page = await (await http.put(f"http://127.0.0.1:{announced.read_text().split()[0]}/json/new")).json()
                async with http.ws_connect(page["webSocketDebuggerUrl"], max_msg_size=0) as socket:
                    tab = Tab(socket)
                    tasks = [asyncio.create_task(work) for work in (tab.listen(), tab.wave_through())]
                    await play(tab, link, downloads, screenshot)
                    for task in tasks:
                        task.cancel()
        finally:
            browser.terminate()
            await browser.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chromium", default=shutil.which("chromium") or shutil.which("google-chrome") or "chromium")
    parser.add_argument("--screenshot", type=Path, help="Save the page as it is after the reload.")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.chromium, arguments.screenshot))

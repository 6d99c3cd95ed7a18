"""The cockpit as the `web` command runs it: in a process that pages connect to and leave."""

import os
import sys

from textual.drivers.web_driver import WebDriver
from textual.messages import ExitApp

from writingagent.brain.home import Home
from writingagent.commands import Session
from writingagent.commands.parsing import parse
from writingagent.domain.errors import explain

from .app import launch


class Reattaching(WebDriver):
    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        if packet_type == "attach":
            self._loop.call_soon_threadsafe(self._app.call_later, self._redraw)
        else:
            super().on_meta(packet_type, payload)

    def run_input_thread(self) -> None:
        """Input ends when the server dies, and then nobody could reach this process to stop it."""
        super().run_input_thread()
        if self._app.is_running:
            self._app.post_message(ExitApp())

    def _redraw(self) -> None:
        """A reloaded page has a new terminal, with no modes set and nothing on it."""
        self.write("\x1b[?1049h\x1b[?25l")
        self._enable_mouse_support()
        self._enable_bracketed_paste()
        self._app.screen.refresh(layout=True)


def main() -> int:
    try:
        session = Session(Home(os.environ)).adjusted(parse(sys.argv[1:]))
        session.watched = True
        return launch(session)
    except Exception as error:
        print(explained := explain(error), file=sys.stderr)
        return explained.exit_status


if __name__ == "__main__":
    sys.exit(main())

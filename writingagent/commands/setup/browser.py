"""The cockpit in a browser."""

from typing import Annotated

from ...domain.errors import BadInput
from ...domain.events import Noticed
from ...domain.views import Result
from ..session import Session
from ..table import command


@command("Set up", "changes")
async def web(
    session: Session,
    *,
    port: Annotated[int, "The port to listen on. Default: any free one."] = 0,
    no_open: Annotated[bool, "Only print the link; do not open a browser."] = False,
) -> Result:
    """Serve the cockpit to a browser on this machine, until you press Ctrl+C. With --demo it needs no key."""
    import asyncio
    import json
    import webbrowser
    from importlib.util import find_spec

    if not find_spec("textual_serve"):
        raise BadInput('`web` needs the web extra. In the folder that you installed from, run: pip install ".[web]"')
    from ...web.server import serving

    words = [
        *(["--demo"] if session.demo else []),
        *([f"--project={session.project_id}"] if session.project_id else []),
    ]
    words += [f"--set={k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in session.overrides.items()]
    async with serving(port, words, {**session.home.environment, "WRITINGAGENT_USER": session.home.user}) as link:
        session.emit(Noticed(f"The cockpit is at this link, which works until you press Ctrl+C: {link}"))
        if session.author.present and not no_open:
            await asyncio.to_thread(webbrowser.open, link)
        return await asyncio.Future()

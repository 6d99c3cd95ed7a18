"""The command line."""

import json
import os
import sys
from collections.abc import Sequence

from ..brain.home import Home
from ..commands import Session, commands
from ..commands.parsing import parse, parser_for
from ..domain.errors import explain
from ..domain.events import Event


def main(argv: Sequence[str] | None = None) -> int:
    try:
        invocation = parse(sys.argv[1:] if argv is None else argv)
        command = invocation.command
        if command is None:
            print("\n".join(f"{name:16} {entry.summary}" for name, entry in commands().items()))
            return 0
        if invocation.help:
            print(parser_for(command).format_help())
            return 0
        session = Session(Home(os.environ), emit=_report).adjusted(invocation)
        if command.waits:
            import asyncio

            result = asyncio.run(command.invoke(session, invocation.arguments))
        else:
            result = command.function(session, **command.bind(invocation.arguments))
        print(json.dumps(result.data(), ensure_ascii=False, indent=2))
        return result.exit_status
    except Exception as error:
        if os.environ.get("WRITINGAGENT_DEBUG"):
            raise
        print(explained := explain(error), file=sys.stderr)
        return explained.exit_status


def _report(event: Event) -> None:
    if sentence := event.sentence():
        print(sentence, file=sys.stderr)

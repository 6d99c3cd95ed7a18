"""Killing a command at any write, without the cost of a process."""

import os
from contextlib import contextmanager, suppress
from unittest import mock

from writingagent.brain.home import Home
from writingagent.commands import Session


class Killed(BaseException):
    pass


@contextmanager
def killed_at(writer, nth):
    """From the nth rename or removal on, none is carried out. Afterwards the writer has a fresh process's memory."""
    seen = []

    def dying(real):
        def call(*arguments, **options):
            seen.append(arguments)
            if len(seen) >= nth:
                raise Killed
            return real(*arguments, **options)

        return call

    patches = {name: dying(getattr(os, name)) for name in ("replace", "rename", "unlink")}
    with suppress(Killed), mock.patch.multiple(os, **patches):
        yield seen
    writer.home = Home(writer.environment)
    writer.session = Session(writer.home, emit=writer.events.append, project_id=writer.session.project_id)

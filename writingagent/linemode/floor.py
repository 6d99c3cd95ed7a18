"""Who has the keyboard: a question, if any work has one, and otherwise the command prompt."""

import asyncio
from collections import deque
from typing import Any

from ..domain.questions import Answer, Question
from .asking import Asker


class Floor:
    """The author as commands see them. Questions wait here until the shell is free to put them."""

    present = True

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._waiting: deque[tuple[Question, asyncio.Future[Answer]]] = deque()
        self._wanted = asyncio.Event()

    async def ask(self, question: Question) -> Answer:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        self._wanted.set()
        return await answer

    async def attend(self, *work: asyncio.Future[Any]) -> None:
        """Put questions as they come, until any of the work is done."""
        while not await self.until_asked(*work):
            await self.put_question()

    async def until_asked(self, *work: asyncio.Future[Any]) -> bool:
        """Wait for a question or for any of the work. Return whether work is done."""
        wanted = asyncio.ensure_future(self._wanted.wait())
        try:
            await asyncio.wait([wanted, *work], return_when=asyncio.FIRST_COMPLETED)
        finally:
            wanted.cancel()
        return any(task.done() for task in work)

    async def put_question(self) -> None:
        if not self._waiting:
            return
        question, answer = self._waiting.popleft()
        if not self._waiting:
            self._wanted.clear()
        if answer.done():
            return
        asking = asyncio.ensure_future(self._asker.ask(question))
        await asyncio.wait([asking, answer], return_when=asyncio.FIRST_COMPLETED)
        if not asking.done():
            asking.cancel()
            return
        error = asking.exception()
        if not answer.done():
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(asking.result())

"""Asking for the arguments that a typed command or an action leaves out."""

from collections.abc import Mapping
from typing import Any

from ..domain.errors import BadInput
from ..domain.questions import Choice, Question
from .session import Session
from .table import Command, Parameter

_MOST_CHOICES = 60


def blanks(command: Command, arguments: Mapping[str, Any]) -> list[Parameter]:
    """Return the parameters that are required and missing, or given as their own name in capitals."""

    def is_blank(parameter: Parameter) -> bool:
        value, marks = arguments.get(parameter.name), ("TEXT", "VALUE", parameter.label)
        return value in marks or value in [[mark] for mark in marks] or parameter in command.lacks(arguments)

    return list(filter(is_blank, command.parameters))


async def filled(session: Session, command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(arguments)
    for parameter in blanks(command, arguments):
        offered = parameter.offer(session) if parameter.offer else [Choice(word, word) for word in parameter.choices]
        choices = tuple(offered) if len(offered) <= _MOST_CHOICES else ()
        answer = await session.author.ask(
            Question(f"{command.name} needs {parameter.label}. {parameter.help}", choices)
        )
        if not (value := answer.choice or answer.text):
            raise BadInput(f"{command.name} was not run, because it needs {parameter.label}. {parameter.help}")
        given[parameter.name] = value
    return given

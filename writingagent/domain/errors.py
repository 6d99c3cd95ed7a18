"""The one error tree. A message says what happened, what is saved and what to do next."""

from collections.abc import Iterable

from .addresses import masked


class WritingAgentError(Exception):
    """Something failed that the author can be told about in plain words."""

    exit_status = 1

    def __init__(self, message: str = "") -> None:
        super().__init__(masked(message))


class BadInput(WritingAgentError):
    """A command, setting or file cannot be used as given."""

    exit_status = 2


class Damaged(BadInput):
    """A file in the brain cannot be read. It is left untouched."""


class Conflict(WritingAgentError):
    """The text changed between reading it and writing it."""


class Paused(WritingAgentError):
    """The work stopped at a point from which `run` carries on."""

    exit_status = 3


class Unreadable(Paused):
    """The model kept answering, but never in a form that could be used."""


class Overflow(Paused):
    """The prompt does not fit the model's window."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest known word, or nothing."""
    from difflib import get_close_matches

    near = get_close_matches(word, list(known), n=1)
    return f" Did you mean {near[0]}?" if near else ""


def explain(error: BaseException) -> WritingAgentError:
    """Turn whatever reached the top of a command into an error fit to show."""
    if isinstance(error, WritingAgentError):
        return error
    if isinstance(error, BaseExceptionGroup):
        return explain(error.exceptions[0])
    if isinstance(error, UnicodeEncodeError):
        return BadInput(
            "Some of what was typed is not valid text, so it was not saved. Set the terminal to UTF-8 and try again."
        )
    if isinstance(error, RuntimeError) and "home directory" in str(error):
        return BadInput("A path starts with ~ and a name that is no user's. Start it with ~/, or give the whole path.")
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return WritingAgentError(
            f"A file could not be used: {error.strerror or error}{where}. What was saved before is intact. "
            "Check the folder's free space and permissions, then try again."
        )
    return WritingAgentError(
        f"Writing Agent hit a fault of its own ({type(error).__name__}: {error}). Your work is saved. "
        "Try again, and report it if it repeats; WRITINGAGENT_DEBUG=1 shows where it happened."
    )

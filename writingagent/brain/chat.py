"""The conversation with the assistant, kept with the project that it is about."""

from pathlib import Path

from msgspec import Struct

from . import files


class Turn(Struct, frozen=True):
    """`changes` is what the author described for advice. An empty `answer` means that the call failed."""

    question: str
    changes: str = ""
    chapter: int = 0
    answer: str = ""


class Chat(Struct):
    """`answered` only grows, so that asking again is never answered from the journal."""

    summary: str = ""
    turns: list[Turn] = []
    answered: int = 0


def load_chat(run_folder: Path) -> Chat:
    return files.load(run_folder / "chat.json", Chat) or Chat()


def save_chat(run_folder: Path, chat: Chat) -> None:
    files.save(run_folder / "chat.json", chat)

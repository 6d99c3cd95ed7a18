"""How the engine and the commands ask the author. Every front end implements `Author`."""

from typing import Literal, Protocol

from msgspec import Struct

from .views import View

# A front end may draw these kinds in its own way, and can always fall back on the choices and the view.
QuestionKind = Literal["plain", "outline", "drafts", "escalation", "diff"]


class Choice(Struct, frozen=True):
    """One answer. With `asks`, choosing it also takes text, which starts as `prefill`."""

    id: str
    label: str
    key: str = ""
    detail: str = ""
    asks: str = ""
    prefill: str = ""
    long: bool = False


class Question(Struct, frozen=True):
    """With choices, the answer is one of them and `default` is an id. Without, it is text."""

    text: str
    choices: tuple[Choice, ...] = ()
    default: str = ""
    kind: QuestionKind = "plain"
    view: View | None = None
    unit: int = 0
    versions: tuple[int, ...] = ()
    secret: bool = False


class Answer(Struct, frozen=True):
    """`later` are the edits of a change that the author left undecided."""

    choice: str = ""
    text: str = ""
    later: tuple[int, ...] = ()


class Author(Protocol):
    @property
    def present(self) -> bool:
        """Whether a person is there to answer. If not, `ask` gives the default."""
        ...

    async def ask(self, question: Question) -> Answer:
        """Return the answer. Raises `Paused` if the author walks away from the question."""
        ...


class Absent:
    """Nobody is there: every question takes its default."""

    present = False

    async def ask(self, question: Question) -> Answer:
        return Answer(choice=question.default) if question.choices else Answer(text=question.default)


async def confirm(author: Author, text: str, *, default: bool = False, view: View | None = None) -> bool:
    choices = (Choice("yes", "Yes", "y"), Choice("no", "No", "n"))
    answer = await author.ask(Question(text, choices, "yes" if default else "no", view=view))
    return answer.choice == "yes"

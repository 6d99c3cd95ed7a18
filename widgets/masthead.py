"""What always stays in view: the piece, its goal, the stage, the spend and the time left."""

from rich.text import Text
from textual.widget import Widget

from writingagent.domain.views import dollars

from .layout import plain, spread


def time_left(seconds: float) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return f"{hours} h {minutes} min left" if hours else f"{minutes} min left"


def spend(spent: float | None, to_come: float | None) -> str:
    if spent is None:
        return "cost unknown"
    return dollars(spent) + (f" of ~{dollars(spent + to_come)}" if to_come else "")


class Masthead(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[str, bool, list[str], str, str, str] = ("", False, [], "", "", "")

    def show(self, title: str, demo: bool, facts: list[str], goal: str, stage: str, tone: str) -> None:
        if self._shown != (shown := (title, demo, facts, goal, stage, tone)):
            self._shown = shown
            self.refresh()

    def render(self) -> Text:
        title, demo, facts, goal, stage, tone = self._shown
        name = Text.assemble(*([(" scripted demo ", "badge"), " "] if demo else []), plain(title, "heading"))
        figures, width = plain(" · ", "muted").join(map(plain, facts)), self.size.width
        return Text("\n").join(
            [
                spread(name, figures, width),
                spread(plain(goal, "quote"), plain(stage[: width * 2 // 3], tone), width),
            ]
        )

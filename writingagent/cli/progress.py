"""Events on stderr: a line for each thing that happens, and at a terminal a passing line for the draft in hand."""

from ..domain.events import DraftGrew, Event, MoneySpent, Noticed, StageBegan, UnitCommitted
from ..domain.views import counted, dollars
from ..linemode.terminal import Output
from ..text.counting import count_words
from ..text.paragraphs import one_line
from .ink import Ink, cells


class Progress:
    def __init__(self, output: Output, ink: Ink) -> None:
        self._output, self._ink = output, ink
        self._spent = ""

    def __call__(self, event: Event) -> None:
        ink = self._ink
        if isinstance(event, MoneySpent):
            self._spent = f" · {dollars(event.usd)} so far" if event.usd != 0 else ""
        if isinstance(event, DraftGrew) and ink.moves and not event.variant:
            figures = f"{event.unit} · {counted(count_words(event.text), 'word')}{self._spent} · "
            tail = one_line(event.text[-ink.width :])
            while tail and cells(figures + tail) > ink.width:
                tail = tail[4:]
            self._output.passing(ink(figures[: ink.width], "dim") + ink(tail))
        elif sentence := event.sentence():
            styles = {StageBegan: "dim", UnitCommitted: "good"}
            self._output.say(
                *ink.wrapped(sentence, event.tone if isinstance(event, Noticed) else styles.get(type(event), ""))
            )

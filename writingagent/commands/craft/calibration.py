"""Testing the gates, and the model behind them, before trusting them."""

from typing import Annotated, Any, get_args

from ...domain.errors import BadInput
from ...domain.views import Item, Items, Note, Result, Table, View, counted
from ..session import Session
from ..table import command


class Calibration(Result, frozen=True):
    """`judge` is empty if only code's gates ran. `unjudged` lists the cases on which it gave no usable answer."""

    judge: str
    cases: int
    gates: tuple[Any, ...]
    unjudged: tuple[str, ...]
    folder: str

    def view(self) -> View:
        rows = tuple((g.gate, f"{g.caught} of {g.faulty}", f"{len(g.false_alarms)} of {g.sound}") for g in self.gates)
        lists = [
            (f"{g.gate} {what}", ids)
            for g in self.gates
            for what, ids in (("missed", g.missed), ("wrongly failed", g.false_alarms))
        ]
        errors = tuple(
            Item(name, ", ".join(ids), tone="warn")
            for name, ids in [*lists, ("No usable answer", self.unjudged)]
            if ids
        )
        who = f"judged by {self.judge}" if self.judge else "checked by code alone"
        labels = f"The shipped cases are model-labelled. Add your own in {self.folder}."
        blocks = (
            Table(("Gate", "Faults caught", "False alarms"), rows),
            *([Items(errors, "Errors")] if errors else []),
        )
        return View(f"{counted(self.cases, 'case')}, {who}", (*blocks, Note(labels)))


@command("Craft", "spends")
async def evals(
    session: Session, *, computed: Annotated[bool, "Run only the gates that need no model. This is free."] = False
) -> Calibration:
    """Run the gates over the golden set, and report their catches and false alarms.

    It makes one call to the critic for each case. Try another judge with `--set model=NAME`.
    """
    import asyncio

    from ...craft import golden
    from ...craft.library import Library
    from ...engine.run.calibration import judge_cases

    if session.demo and not computed:
        raise BadInput("The demo has no judge to test. Use `evals --computed`, or leave out --demo.")
    library = Library(session.home)
    models = None if computed else await session.models()
    cases = golden.cases(library)
    try:
        judge = models.router.routes("critic")[0].model if models else ""
        results = await judge_cases(session.home, cases, session.overrides, models, session.emit)
    finally:
        if models:
            await models.router.close()
    gates = [golden.tally(gate, results) for gate in (golden.COMPUTED if computed else get_args(golden.Tested))]
    gates += await asyncio.to_thread(golden.card_tallies, session.home, cases)
    unjudged = tuple(case.id for case, findings in results if any(f.rule == "unchecked" for f in findings))
    return Calibration(judge, len(cases), tuple(gates), unjudged, str(library.folders[-1] / "golden"))

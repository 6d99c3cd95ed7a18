"""The same piece in another voice."""

from typing import Annotated

from ...domain.errors import BadInput, Paused
from ...domain.views import Action, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command
from .styles import EmotionOption, PersonaOption, RegisterOption, layers_chosen


class Restyled(Result, frozen=True):
    """`left` says, by unit number, why a unit still has its old text."""

    id: str
    original: str
    noun: str
    restyled: int
    left: dict[int, str]

    @property
    def exit_status(self) -> int:
        return 0 if self.restyled else 1

    def view(self) -> View:
        done = Note(
            f"Restyled {counted(self.restyled, self.noun)} in the copy, {self.id}. {self.original} is untouched."
        )
        left = tuple(Item(f"{self.noun.capitalize()} {n}: {why}.", unit=n, tone="warn") for n, why in self.left.items())
        steps = Action("Read it", "read"), Action("Back to the original", "use", {"id": self.original})
        return View("Restyled", (done, *([Items(left, "Left as they stood")] if left else [])), steps)


@command("Craft", "spends")
async def restyle(
    session: Session,
    *,
    register: RegisterOption = "",
    persona: PersonaOption = "",
    emotion: EmotionOption = "",
    mine: Annotated[bool, "Restyle it into your own voice."] = False,
) -> Restyled:
    """Re-voice the piece into a copy. Names, numbers, citations and code must survive, or a chapter stays as it was."""
    from ...craft.compositor import compose, voice_for
    from ...engine.revise.restyle import copy_for, restyle_copy

    source, home = session.project, session.home
    layers = layers_chosen(session, register=register, persona=persona or ("none" if mine else ""), emotion=emotion)
    if not layers and not source.state.restyle:
        raise BadInput("Say what voice to give it: --persona, --register, --emotion or --mine. `styles` lists them.")
    if source.demo:
        raise BadInput("The demo is scripted, so it cannot be restyled. Try this on a real project.")
    if not source.manuscript.chapters():
        raise BadInput("There is nothing to restyle yet. `run` writes it.")
    style = compose(source.plan, home.settings(source, session.overrides | layers), home)
    if any(layers.get(noun) and not getattr(style, noun) for noun in ("persona", "emotion")):
        raise BadInput(f"{' '.join(style.dropped)} Nothing was copied. Give --register too, or choose another.")
    if mine and (persona or not voice_for(style, source, home)):
        raise BadInput("--mine needs samples of this kind of prose, and no --persona. `voice add` takes samples.")
    await session.check_host()
    session, copy = session.branch(), copy_for(home, source, layers)
    if session.aside:
        session.turn_to(copy)
    else:
        session.switch_to(copy)
    request = copy.state.restyle
    assert request is not None
    try:
        with copy.running():
            async with session.context() as context:
                left = await restyle_copy(context)
    except Paused as pause:
        raise Paused(f"{pause} To finish this copy, use `restyle` again, not `run`.") from pause
    return Restyled(copy.id, request.source, copy.plan.noun, len(request.bases) - len(left), left)

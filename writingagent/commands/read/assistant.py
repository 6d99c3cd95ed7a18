"""Asking the assistant. It looks things up by itself, and can only propose anything more."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct, field, json
from msgspec.structs import asdict, replace

from ...domain.anchors import Remark
from ...domain.errors import BadInput, Paused, WritingAgentError
from ...domain.settings import described
from ...domain.views import Action, Block, Done, Item, Items, Note, Prose, Result, View, counted
from ..help import usage
from ..parsing import parse, spelled, split
from ..session import Session
from ..table import Command, command, commands

if TYPE_CHECKING:
    from ...brain.chat import Chat

_UNVERIFIED = "Unverified: these words are not in the manuscript."
_LONGEST = 20_000
_EFFECTS = {
    "reads": "It only reads.",
    "changes": "It makes a change.",
    "spends": "It spends money.",
    "deletes": "It deletes.",
}


class Evidence(Remark, frozen=True):
    """A remark under the names that programs know. `unit` is 0 if code did not find the quote."""

    text: str = field(name="point")

    @property
    def point(self) -> str:
        return self.text


class Proposal(Struct, frozen=True):
    action: Action
    effect: str
    why: str


class Answered(Result, frozen=True):
    """`looked_up` lists the commands that were run for the answer. `refused` were proposed and are not valid."""

    answer: str
    evidence: tuple[Evidence, ...]
    proposals: tuple[Proposal, ...]
    looked_up: tuple[str, ...]
    refused: tuple[str, ...]

    def view(self) -> View:
        quotes = tuple(
            Item(e.point, unit=e.unit, quote=e.quote, anchor=e.anchor)
            if e.unit
            else Item(e.point, _UNVERIFIED, 0, e.quote, "warn")
            for e in self.evidence
        )
        offers = tuple(
            Item(spelled(p.action), f"{p.why} {_EFFECTS[p.effect]}".strip(), actions=(p.action,))
            for p in self.proposals
        )
        blocks: list[Block] = [Prose(self.answer)]
        if quotes:
            blocks.append(Items(quotes, "From the book"))
        if offers:
            blocks.append(Items(offers, "Proposed, and not run"))
        if self.looked_up:
            blocks.append(Note(f"It looked up: {'; '.join(self.looked_up)}."))
        blocks += [Note(f"It also proposed {line}, which is not a valid command.", "warn") for line in self.refused]
        return View("", tuple(blocks))


@command("Read", "spends")
async def ask(
    session: Session,
    question: Annotated[str, "A question about the book, or about how to do something."] = "",
    *,
    changes: Annotated[str, "Changes that you have made or have in mind, to get advice on."] = "",
    chapter: Annotated[int | None, "A chapter that the assistant should read first."] = None,
    retry: Annotated[bool, "Ask the last question again, for a fresh answer."] = False,
    reset: Annotated[bool, "Forget the conversation."] = False,
    compact: Annotated[bool, "Fold the conversation into a short note, so that questions cost less."] = False,
) -> Result:
    """Ask the assistant. It answers from your book, and proposes commands for you to run."""
    from ...brain.chat import Chat, Turn, load_chat, save_chat

    turn = Turn(question.strip(), changes.strip(), chapter or 0)
    if retry + reset + compact + bool(turn.question or turn.changes) != 1:
        raise BadInput("Give a question or --changes, or else one of --retry, --reset and --compact.")
    if len(turn.question + turn.changes) > _LONGEST:
        raise BadInput(f"The assistant takes up to {_LONGEST:,} characters at once. Say it more briefly.")
    project = session.project if session.has_project or chapter is not None else None
    if project and chapter is not None:
        project.unit(chapter)
    folder = project.run_folder if project else session.home.run_folder
    chat = load_chat(folder)
    if reset:
        save_chat(folder, Chat(answered=chat.answered))
        return _forgotten(session, chat, folder)
    if (retry or compact) and not any(retry or earlier.answer for earlier in chat.turns):
        return Done(f"There is nothing to {'ask again' if retry else 'fold'}.")
    looked_up: list[str] = []

    async def look_up(line: str) -> str:
        action = _action(line)
        if not action or not _only_looks(entry := commands()[action.command]):
            return "That is not a command that you may run. Propose it to the author if it is needed."
        looked_up.append(spelled(action))
        try:
            return _as_text((await entry.invoke(session, action.arguments)).view())
        except WritingAgentError as error:
            return str(error)

    models = await session.models(project)
    from ...engine.assistant import Assistant

    manual = [
        f"{usage(c)}: {c.summary}{' (reads)' if _only_looks(c) else ''}" for c in commands().values() if c.name != "ask"
    ]
    manual += [f"config {setting.key} VALUE: {setting.description}" for setting in described()]
    assistant = Assistant(models, project, manual, look_up)
    try:
        if compact:
            save_chat(folder, Chat(summary := await assistant.summary(chat), answered=chat.answered + 1))
            return Done(f"Folded {counted(len(chat.turns), 'question')} into this: {summary}")
        if retry:
            turn = replace(chat.turns.pop(), answer="")
        # Saved first, so that a failed question can be retried. A failure is never kept as an answer.
        save_chat(folder, replace(chat, turns=[*chat.turns, turn]))
        advice, points = await assistant.answer(chat, turn)
    except Paused as error:
        raise WritingAgentError(f"The assistant could not answer; `ask --retry` asks again. {error}") from error
    finally:
        await models.router.close()
    actions = [(found, _action(found.command)) for found in advice.proposals]
    proposals = tuple(
        Proposal(action, commands()[action.command].effect, found.why) for found, action in actions if action
    )
    answer = advice.answer.strip() or "The model gave no answer. `ask --retry` asks again."
    said = " ".join([answer, *(f"(Proposed: {spelled(proposal.action)})" for proposal in proposals)])
    save_chat(folder, Chat(chat.summary, [*chat.turns, replace(turn, answer=said)], chat.answered + 1))
    refused = tuple(found.command for found, action in actions if not action)
    evidence = tuple(Evidence(**asdict(point)) for point in points)
    return Answered(answer, evidence, proposals, tuple(looked_up), refused)


def _forgotten(session: Session, chat: "Chat", folder: Path) -> Done:
    from ...brain.traces import clear_traces

    asked = [words for turn in chat.turns for words in (turn.question, turn.changes)]
    sentences = (
        "The assistant has forgotten the conversation.",
        clear_traces(session.home, *asked),
        f"Its replies stay in {folder / 'journal'}, which you can delete once no run is paused." * bool(chat.answered),
    )
    return Done(" ".join(filter(None, sentences)))


def _only_looks(entry: Command) -> bool:
    """Whether it reads this book and nothing else: no other file, project or service."""
    local = not entry.waits and all(parameter.kind is not Path for parameter in entry.parameters)
    return (
        entry.effect == "reads"
        and local
        and (entry.name == "help" or (entry.group in ("Read", "Canon") and entry.name != "list"))
    )


def _action(line: str) -> Action | None:
    """Read a model's command. Shared options are dropped, so it cannot say `--yes` for the author."""
    try:
        invocation = parse(split(line.strip("` /").removeprefix("writing-agent ")))
        if not (entry := invocation.command) or invocation.help:
            return None
        entry.bind(invocation.arguments)
    except BadInput:
        return None
    action = Action("", entry.name, invocation.arguments)
    return replace(action, label=f"Run {spelled(action)}")


def _as_text(view: View) -> str:
    lines = [view.title]
    for block in view.blocks:
        if isinstance(block, Prose):
            lines.append(block.markdown)
        elif isinstance(block, Items):
            lines.append(block.heading)
            for item in block.items:
                place = (
                    f" (in {item.unit}: “{item.quote}”)" if item.quote else f" (in {item.unit})" if item.unit else ""
                )
                lines.append(f"- {item.text}{place} {item.detail}")
        else:
            lines += json.encode(block).decode().replace("],[", "],\n[").splitlines()
    return "\n".join(lines)

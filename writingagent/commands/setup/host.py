"""The first run: choosing a host, its key and its models."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import replace

from ...domain.addresses import masked
from ...domain.errors import BadInput, WritingAgentError
from ...domain.events import FilesChanged, Noticed
from ...domain.questions import Choice, Question, confirm
from ...domain.views import Action, Done, counted
from ..session import Session
from ..table import command
from .connection import connected, host_choices, load_client_code, meter_for_checks, pick_model
from .keys import ask_key, keep_key

if TYPE_CHECKING:
    from ...hosts.catalog import HostSpec
    from ...hosts.protocol import HostFailure

_KEY_TRIES = 3
_OF_A_HOST = ("base_url", "model", "fast_model", "fallback_model")


@command("Set up", "changes")
async def setup(
    session: Session,
    host: Annotated[str, "The host. Default: choose from what is found.", host_choices] = "",
    *,
    url: Annotated[str, "Its address, if not the usual one. Its key is sent there."] = "",
    model: Annotated[str, "The model that writes and judges; for `local`, a GGUF file."] = "",
    fast_model: Annotated[str, "The cheaper model that summarises and extracts."] = "",
) -> Done:
    """Choose where the models run. The choice is tried with one tiny request before it is saved."""
    from ...hosts.catalog import catalog

    if not host and not url and not session.author.present:
        raise BadInput("Nobody is here to choose. Name a host, as in `setup openrouter`; `hosts` lists them.")
    await load_client_code()
    spec = catalog(session.home).host(host or "custom") if host or url else await _chosen(session)
    if not spec:
        return Done("The demo plays a scripted story, with no key and no network.", (Action("Play it", "demo"),))
    spec = await _addressed(session, spec, url)
    if spec.command:
        model = await _local_model(session, spec, model)
    spec, key, warning = await _proved(session, spec, model, fast_model)
    kept = await keep_key(session, spec.key, key) if key else ""
    _save(session, spec)
    models = spec.strong if spec.fast == spec.strong else f"{spec.strong}, and {spec.fast} for routine work"
    message = " ".join(filter(None, (f"{spec.label} is set up, with {models}.", kept, warning, _outranked(session))))
    steps = Action("Start a piece", "write"), Action("Import a manuscript", "import")
    return Done(message, (*steps, Action("Check everything", "doctor")))


async def _chosen(session: Session) -> "HostSpec | None":
    """Offer what is at hand first. No host is the default."""
    from ...hosts.casting import key_variable
    from ...hosts.catalog import catalog
    from ...hosts.checks import running_servers
    from ...hosts.keys import Keys
    from ...hosts.llama import program

    hosts, keys = catalog(session.home).hosts, Keys(session.home)
    found: list[tuple[str, str, HostSpec]] = []
    for spec in hosts.values():
        if spec.needs_key and (variable := key_variable(spec, keys)):
            found.append((spec.label, f"The key is {variable}, in your {keys.place(variable)}", spec))
        elif spec.command and program(spec, session.home):
            found.append((spec.label, "Free and private, with a model file on this computer", spec))
    for spec, models in await running_servers(session.home) if session.settings.find_local else ():
        found.append((spec.label, f"Running at {masked(spec.url)}, with {counted(len(models), 'model')}", spec))
    choices = (
        *(Choice(str(n), f"Use {label}", detail=detail) for n, (label, detail, _) in enumerate(found)),
        Choice("key", "Paste a key", "k", "For OpenRouter, OpenAI, Anthropic, DeepSeek or another host"),
        Choice("custom", "Give an address", "a", "Any OpenAI-compatible server"),
        Choice("demo", "Try the demo", "d", "A scripted story that needs no key or network"),
    )
    choice = (await session.author.ask(Question("Where should the models run?", choices))).choice
    if choice == "key":
        keyed = tuple(Choice(spec.name, spec.label) for spec in hosts.values() if spec.needs_key)
        choice = (await session.author.ask(Question("Which host is the key for?", keyed))).choice
    if not choice:
        raise BadInput("No host was chosen, so nothing was changed.")
    return None if choice == "demo" else found[int(choice)][2] if choice.isdigit() else hosts[choice]


async def _addressed(session: Session, spec: "HostSpec", url: str) -> "HostSpec":
    from ...hosts.casting import located, with_general_key

    ask, general = session.author.ask, session.home.settings()
    if not url and spec.name == "custom":
        known = general.base_url or spec.url
        question = Question("What is the server's address? It usually ends in /v1.", default=masked(known))
        typed = (await ask(question)).text.strip()
        url = known if typed == question.default else typed
    url = url or spec.url
    for part in re.findall(r"\{(\w+)\}", url):
        if not re.fullmatch(
            r"[\w-]+", name := (await ask(Question(f"What is your {spec.label} {part}?"))).text.strip()
        ):
            raise BadInput(
                f"{spec.label} needs its {part}, as one word. You can also give the whole address with --url."
            )
        url = url.replace(f"{{{part}}}", name)
    return with_general_key(located(replace(spec, url=url)), session.home)


async def _local_model(session: Session, spec: "HostSpec", model: str) -> str:
    """Return a model file's full path, or a download that the author has asked for."""
    from ...hosts.llama import DOWNLOAD

    if not model:
        choices = (
            Choice("file", "A GGUF file of mine", "f", asks="Where is the file?", prefill=spec.strong),
            Choice("download", "Download one", "d", f"{spec.suggested.removeprefix(DOWNLOAD)}, from huggingface.co"),
        )
        answer = await session.author.ask(Question("Which model should it run?", choices, "file"))
        model = answer.text.strip().strip("\"'")
        if answer.choice == "download" and await confirm(session.author, "That is a few gigabytes. Download it now?"):
            model = spec.suggested
    if not model:
        raise BadInput(f"No model was chosen. Give --model a GGUF file, or {spec.suggested} to download that one.")
    return model if model.startswith(DOWNLOAD) else str(Path(model).expanduser().absolute())


async def _proved(session: Session, spec: "HostSpec", model: str, fast_model: str) -> "tuple[HostSpec, str, str]":
    """Return the host with models that answer, the key if one was pasted, and any warning."""
    from ...hosts.casting import key_variable
    from ...hosts.catalog import catalog
    from ...hosts.keys import Keys
    from ...hosts.protocol import HostFailure

    keys, key = Keys(session.home), ""
    variable = key_variable(spec, keys)
    if not variable and catalog(session.home).hosts[spec.name].needs_key:
        key = await ask_key(session, spec.label, spec.key)
    for tries_left in reversed(range(_KEY_TRIES)):
        try:
            spec, warning = await _tried(session, spec, key, model, fast_model)
            return spec, key, warning
        except HostFailure as failure:
            outranks = keys.place(variable) == "environment"
            if failure.kind != "key" or outranks or not tries_left or not session.author.present:
                raise _explained(spec, failure, variable if outranks else "") from failure
            refusal = f"did not accept that key ({failure})" if key or variable else "wants a key"
            session.emit(Noticed(f"{spec.label} {refusal}.", "warn"))
            key = await ask_key(session, spec.label, spec.key)
    raise AssertionError


async def _tried(session: Session, spec: "HostSpec", key: str, model: str, fast_model: str) -> "tuple[HostSpec, str]":
    from ...hosts.checks import try_model
    from ...hosts.protocol import HostFailure, Tuning
    from ...hosts.routes import Route

    async with connected(session, spec, key) as host:
        listed: list[str] = []
        try:
            listed = list(await host.listing())
        except HostFailure as failure:
            if failure.kind != "rejected":
                raise
        spec, warning = await _with_models(session, spec, listed, model, fast_model), ""
        for name in dict.fromkeys((spec.strong, spec.fast)):
            session.emit(Noticed(f"Trying {name}."))
            tried = await try_model(Route(host, name, Tuning(reasoning=False)), meter_for_checks(session))
            if tried.failure and tried.failure.kind == "credit":
                return spec, "The key is good, but the account is out of credit. Add some before you write."
            if tried.failure:
                raise tried.failure
            if not tried.structured:
                warning = f"{name} did not answer in the form asked for, so it may not manage plans and reviews."
        return spec, warning


async def _with_models(session: Session, spec: "HostSpec", listed: list[str], model: str, fast: str) -> "HostSpec":
    author = session.author
    usual = [name for name in (spec.strong, spec.fast or spec.strong) if name and (name in listed or not listed)]
    if model:
        return replace(spec, strong=model, fast=fast or (usual[1] if spec.needs_key and len(usual) == 2 else model))
    if len(listed) == 1:
        return replace(spec, strong=listed[0], fast=fast or listed[0])
    if len(usual) == 2 and await confirm(
        author, f"Write with {usual[0]}, and use {usual[1]} for routine work?", default=True
    ):
        return replace(spec, fast=fast or usual[1])
    if not author.present:
        some = f" It lists {', '.join(listed[:8])}{' and more' if len(listed) > 8 else ''}." if listed else ""
        raise BadInput(f"Name a model on {spec.label} with --model.{some}")
    model = await pick_model(author, "should write", listed, spec.strong)
    # A second model on the author's own machine would be loaded and unloaded at every turn.
    fast = fast or (
        model if spec.server else await pick_model(author, "should do routine work, such as summaries", listed, model)
    )
    return replace(spec, strong=model, fast=fast)


def _explained(spec: "HostSpec", failure: "HostFailure", variable: str) -> WritingAgentError:
    if failure.kind == "key":
        mend = f"Mend or unset {variable}" if variable else "Check it on the host's site"
        return BadInput(f"{spec.label} did not accept the key ({failure}). Nothing was saved. {mend}, then `setup`.")
    mend = "Check the address and the model's id" if failure.kind == "rejected" else "Check that it can be reached"
    return WritingAgentError(f"{spec.label} did not answer: {failure}. Nothing was saved. {mend}, then `setup`.")


def _save(session: Session, spec: "HostSpec") -> None:
    """The address and the models are kept under the host's name, so that none is left over for the next host."""
    from ...hosts.catalog import amend, catalog

    before = catalog(session.home).hosts[spec.name]
    changed = {
        name: getattr(spec, name) for name in ("url", "strong", "fast") if getattr(spec, name) != getattr(before, name)
    }
    if changed:
        amend(session.home, "hosts", spec.name, changed)
    session.home.store_settings(dict.fromkeys(_OF_A_HOST) | {"provider": spec.name})
    session.emit(FilesChanged())


def _outranked(session: Session) -> str:
    names = ("provider", *_OF_A_HOST)
    others = [name for name in (f"WRITINGAGENT_{n.upper()}" for n in names) if session.home.environment.get(name)]
    with suppress(BadInput):
        others += [f"this project's {name}" for name in names if name in session.project.own_settings]
    return f"These still outrank it: {', '.join(others)}." if others else ""

"""Checking everything that a run depends on, and saying how to mend what is wrong."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from ...domain.addresses import masked
from ...domain.errors import WritingAgentError, did_you_mean, explain
from ...domain.views import Action, Item, Items, Note, Result, Tone, View, counted
from ..read.status import status_of
from ..session import Session
from ..table import command
from .connection import connected, load_client_code, meter_for_checks

if TYPE_CHECKING:
    from ...hosts.casting import Part
    from ...hosts.catalog import HostSpec
    from ...hosts.checks import Tried

State = Literal["ok", "warning", "problem"]
_TONES: dict[State, Tone] = {"ok": "good", "warning": "warn", "problem": "bad"}
_ROOMY_WINDOW = 12_000
_SPARE_BYTES = 50_000_000
_WIDER = {
    "ollama": "Set OLLAMA_CONTEXT_LENGTH=16384 and restart Ollama.",
    "lmstudio": "Load the model in LM Studio with a context length of 16384.",
    "llamacpp": "Start llama-server with --ctx-size 16384, and a model that holds that much.",
    "vllm": "Start vLLM with --max-model-len 16384.",
    "": "Raise the server's context length to 16384, or choose a larger model with `setup`.",
}


class Finding(Struct, frozen=True):
    check: str
    state: State
    found: str
    mend: str = ""


class Diagnosis(Result, frozen=True):
    checks: tuple[Finding, ...]

    @property
    def problems(self) -> int:
        return sum(finding.state == "problem" for finding in self.checks)

    @property
    def exit_status(self) -> int:
        return 1 if self.problems else 0

    def view(self) -> View:
        items = tuple(Item(f"{f.check}, {f.state}: {f.found}", f.mend, tone=_TONES[f.state]) for f in self.checks)
        verdict = (
            Note(f"{counted(self.problems, 'problem')} to mend.", "bad")
            if self.problems
            else Note("Ready to write.", "good")
        )
        unset = any(f.state == "problem" and f.check in ("Host", "Key") for f in self.checks)
        return View("Doctor", (Items(items), verdict), (Action("Set up a host", "setup"),) if unset else ())


@command("Set up", "spends")
async def doctor(session: Session) -> Diagnosis:
    """Check the host, key, models, structured output, window, fonts and brain. It sends each model one tiny request."""
    import asyncio

    from ...hosts.casting import whole_cast

    found: list[Finding] = []
    try:
        parts = [part for both in whole_cast(session.settings, session.home).values() for part in both]
        await load_client_code()
        for name in dict.fromkeys(part.host.name for part in parts):
            found += await _host(session, list({p.model: p for p in parts if p.host.name == name}.values()))
    except WritingAgentError as error:
        found.append(Finding("Host", "problem", str(error)))
    return Diagnosis((*found, *await asyncio.to_thread(lambda: (_fonts(session), *_brain(session)))))


async def _host(session: Session, parts: "list[Part]") -> list[Finding]:
    from ...hosts.casting import key_variable
    from ...hosts.checks import try_model
    from ...hosts.keys import Keys
    from ...hosts.notebook import Notebook
    from ...hosts.protocol import HostFailure
    from ...hosts.routes import Route

    spec, keys, listed = parts[0].host, Keys(session.home), []
    async with connected(session, spec) as host:
        results = {p.model: await try_model(Route(host, p.model, p.tuning), meter_for_checks(session)) for p in parts}
        try:
            listed = list(await host.listing())
        except HostFailure as failure:
            if failure.kind == "passing" and all(tried.failure for tried in results.values()):
                mend = "Start the server." if spec.server else "Check your connection, and the address."
                return [Finding("Host", "problem", f"{spec.label} does not answer: {failure}.", mend)]
    found = [Finding("Host", "ok", f"{spec.label} answers{f' at {masked(spec.url)}' if spec.url else ''}.")]
    for failure in (tried.failure for tried in results.values() if tried.failure):
        if failure.kind in ("key", "credit"):
            mend = (
                "Add credit to the account."
                if failure.kind == "credit"
                else f"Give it a good key: `setup {spec.name}`."
            )
            return [*found, Finding("Key", "problem", f"{failure}.", mend)]
    variable = key_variable(spec, keys)
    found.append(
        Finding("Key", "ok", f"{variable}, from your {keys.place(variable)}." if variable else "none is needed.")
    )
    for model, tried in results.items():
        found += _model(spec, model, tried, listed, Notebook(session.home.cache, spec).about(model).refused)
    return found


def _model(
    spec: "HostSpec", model: str, tried: "Tried", listed: list[str], refused: frozenset[str]
) -> Iterator[Finding]:
    if tried.failure:
        mend = f"{did_you_mean(model, listed)} `models list` shows the host's; `setup` and `models set` choose."
        yield Finding("Model", "problem", f"{model} does not answer: {tried.failure}.", mend.strip())
        return
    yield Finding(
        "Model",
        "ok",
        f"{model} answers." + (f" It refuses {', '.join(sorted(refused))}, so that is left out." if refused else ""),
    )
    if tried.structured:
        yield Finding("Structured output", "ok", f"{model} answers in the form asked for.")
    else:
        yield Finding(
            "Structured output", "problem", f"{model} does not follow a schema.", "Choose another model: `setup`."
        )
    if not (window := tried.info.window):
        mend = f'Give it in models.toml, as `window` under [models."{model}"].'
        yield Finding("Window", "warning", f"that of {model} is unknown.", mend)
    elif window < _ROOMY_WINDOW:
        small = f"{model} holds only {window:,} tokens, so chapters must be short and see little of the book."
        yield Finding("Window", "warning", small, _WIDER[spec.server])
    else:
        yield Finding("Window", "ok", f"{model} holds {window:,} tokens.")
    if not tried.info.prices:
        yield Finding(
            "Price", "warning", f"that of {model} is unknown, so max_usd cannot be used.", "Give it: `models price`."
        )


def _fonts(session: Session) -> Finding:
    from ...publish import fonts

    if lost := [path.name for path in (*map(fonts.serif, fonts.SERIF), fonts.monospaced()) if not path.is_file()]:
        return Finding("Fonts", "problem", f"{', '.join(lost)} is missing.", "Install Writing Agent again.")
    try:
        others = [path.name for path in fonts.fallbacks("", session.settings.pdf_font)]
    except WritingAgentError as error:
        return Finding("Fonts", "problem", str(error))
    if others:
        return Finding("Fonts", "ok", f"a PDF has Noto Serif, and for other scripts {', '.join(others[:3])}.")
    mend = "For Chinese, Japanese or Korean, install a TrueType font such as WenQuanYi, or set pdf_font."
    return Finding("Fonts", "warning", "a PDF has Noto Serif only, for Latin, Greek and Cyrillic.", mend)


def _brain(session: Session) -> Iterator[Finding]:
    import shutil
    import tempfile

    from ...canon.store import Canon

    home, readable = session.home, 0
    try:
        home.user_folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home.user_folder).close()
    except OSError as error:
        yield Finding("Brain", "problem", f"{home.brain} cannot be written: {error.strerror}.", "Mend its permissions.")
        return
    if shutil.disk_usage(home.user_folder).free < _SPARE_BYTES:
        yield Finding("Brain", "problem", f"the disk that holds {home.brain} is almost full.", "Free some space.")
    for name in home.project_ids():
        try:
            project = home.open(name)
            warnings = status_of(project).warnings
            home.settings(project)
            Canon(project).entities()
            readable += 1
            yield from (Finding("Files", "warning", f"in {name}: {warning}") for warning in warnings)
        except (WritingAgentError, OSError) as error:
            yield Finding("Brain", "problem", f"{name} cannot be read.", str(explain(error)))
    yield Finding("Brain", "ok", f"{home.brain} can be written, and holds {counted(readable, 'readable project')}.")

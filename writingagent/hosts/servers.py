"""Asking a server on the author's own machine for its real window, which its list of models does not give."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import httpx2

from .catalog import Server
from .protocol import ModelInfo

# The default on most computers, and so the one to assume of a server that will not say.
SMALL_WINDOW = 4096
_LOADING_SECONDS = 600
Probe = Callable[[httpx2.AsyncClient, str, str], Awaitable[ModelInfo]]


async def inspect(http: httpx2.AsyncClient, url: str, model: str, server: Server) -> ModelInfo | None:
    """Return what the server says. With no `server` named, each kind is tried."""
    for probe in (probe for name, probe in _PROBES.items() if server in ("", name)):
        with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            return await probe(http, url.removesuffix("/v1"), model)
    return ModelInfo(SMALL_WINDOW, at_once=1, local=True, cuts=True) if server in ("ollama", "lmstudio") else None


async def _llamacpp(http: httpx2.AsyncClient, root: str, model: str) -> ModelInfo:
    props = (await http.get(f"{root}/props", params={"model": model})).json()
    window = int(props["default_generation_settings"]["n_ctx"])
    slots = int(props.get("total_slots") or 1)
    # Slots may all share the one window, which a second book-sized prompt would overflow.
    return ModelInfo(window or None, at_once=max(1, min(slots, window // 32_000)), local=True)


async def _ollama(http: httpx2.AsyncClient, root: str, model: str) -> ModelInfo:
    async def loaded() -> int | None:
        running = (await http.get(f"{root}/api/ps")).json()["models"] or ()
        return next((m.get("context_length") for m in running if m["name"] in (model, f"{model}:latest")), None)

    if model.endswith("cloud"):
        await loaded()
        return ModelInfo()
    if not (window := await loaded()):
        # A request with no prompt loads the model, and only a loaded model has a window.
        await http.post(f"{root}/api/generate", json={"model": model, "stream": False}, timeout=_LOADING_SECONDS)
        window = await loaded()
    return ModelInfo(window or SMALL_WINDOW, at_once=1, local=True, cuts=True)


async def _lmstudio(http: httpx2.AsyncClient, root: str, model: str) -> ModelInfo:
    async def loaded() -> dict[str, int]:
        models = (await http.get(f"{root}/api/v1/models")).json()["models"]
        instances = (i for m in models for i in m["loaded_instances"] if model in (m.get("key"), i.get("id")))
        return next((instance.get("config") or instance for instance in instances), {})

    if not (config := await loaded()):
        await http.post(f"{root}/api/v1/models/load", json={"model": model}, timeout=_LOADING_SECONDS)
        config = await loaded()
    return ModelInfo(config.get("context_length") or SMALL_WINDOW, at_once=1, local=True, cuts=True)


_PROBES: dict[Server, Probe] = {"llamacpp": _llamacpp, "ollama": _ollama, "lmstudio": _lmstudio}

"""Write whole books and long articles with an engine that drafts, judges and remembers."""

from importlib import import_module
from pkgutil import extend_path
from typing import Any

__version__ = "1.0.0"
# pyright: reportUnsupportedDunderAll=false
__all__ = [
    "Agent", "Answer", "Approach", "AsyncAgent", "AsyncProject", "Author", "BadInput", "Conflict", "Event", "Paused",
    "Project", "Question", "Status", "WriteResult", "WritingAgentError", "write",
]  # fmt: skip

# Run from a checkout, this finds the cockpit and the assets where they were installed.
__path__ = extend_path(__path__, __name__)


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)

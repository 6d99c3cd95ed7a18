"""Text from a model or a file, made safe to show."""

import re

_CONTROL = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
)


def harmless(text: str) -> str:
    """Drop terminal escape sequences and control characters."""
    return _CONTROL.sub("", text)

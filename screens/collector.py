"""Keeps the garbage collector's pauses out of the time between a key and its paint."""

import gc
import sys


def spare_imports() -> None:
    """Modules live for ever, so each batch is walked once and then frozen. The model client alone takes 0.1 s."""
    frozen = len(sys.modules)

    def after_collecting(phase: str, info: dict[str, int]) -> None:
        nonlocal frozen
        if phase == "stop" and info["generation"] == 2 and len(sys.modules) != frozen:
            frozen = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.set_threshold(3000)
    gc.callbacks.append(after_collecting)

"""Handing a text to the author's own editor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..domain.errors import BadInput
from . import files


def edit_outside(text: str, environment: Mapping[str, str], folder: Path) -> str:
    """Return the text as the editor saved it. The copy stays in `folder`, so that no failure loses what was typed."""
    windows = os.name == "nt"
    editor = environment.get("VISUAL") or environment.get("EDITOR") or ("notepad" if windows else "vi")
    folder.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(".md", "edit-", folder)
    os.close(handle)
    files.write(path := Path(name), text + "\n")
    try:
        status = subprocess.call([*(word.strip('"') for word in shlex.split(editor, posix=not windows)), name])
    except (OSError, ValueError) as error:
        path.unlink()
        raise BadInput(
            f"The editor {editor} could not be started ({error}). Set EDITOR to one that you have."
        ) from error
    if status:
        raise BadInput(f"{editor} ended with an error, so nothing was changed. Whatever it saved is in {path}.")
    if (edited := files.read(path).strip("\n")) == text.strip("\n"):
        path.unlink()
    return edited

"""Secrets, by the name of their variable: in the system's keyring, else a private file outside the brain."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..brain import files
from ..brain.home import Home
from ..brain.toml import amend_toml, read_toml
from ..domain.errors import BadInput

Place = Literal["environment", "keyring", "key file"]
_SERVICE = "writingagent"
# The file names the keys that the keyring holds, so that a missing key never wakes the keyring.
_IN_KEYRING = "(in the keyring)"


class Keys:
    """`get`, `store` and `forget` may wait on the keyring, so call them in a thread. The rest never do."""

    def __init__(self, home: Home) -> None:
        self._environment, self.path = home.environment, home.config / "keys.toml"

    def place(self, variable: str) -> Place | None:
        if self._environment.get(variable, "").strip():
            return "environment"
        kept = self._kept().get(variable)
        return None if not kept else "keyring" if kept == _IN_KEYRING else "key file"

    def stored(self) -> list[str]:
        return list(self._kept())

    def get(self, variable: str) -> str:
        """Return the key, or nothing. The environment outranks the store."""
        key = self._environment.get(variable, "").strip() or self._kept().get(variable, "")
        if key == _IN_KEYRING:
            import keyring.errors

            try:
                key = keyring.get_password(_SERVICE, variable) or ""
            except keyring.errors.KeyringError as error:
                raise BadInput(
                    f"{variable} is in the system's keyring, which would not open. Unlock it, or set that variable."
                ) from error
        return tidied(key, variable) if key else ""

    def store(self, variable: str, key: str) -> Place:
        import keyring.errors

        key = tidied(key, variable)
        with suppress(keyring.errors.KeyringError):
            keyring.set_password(_SERVICE, variable, key)
            key = _IN_KEYRING
        self._keep(self._kept() | {variable: key})
        return "keyring" if key == _IN_KEYRING else "key file"

    def forget(self, variable: str) -> None:
        kept = self._kept()
        if kept.pop(variable, "") == _IN_KEYRING:
            import keyring.errors

            try:
                if keyring.get_password(_SERVICE, variable) is not None:
                    keyring.delete_password(_SERVICE, variable)
            except keyring.errors.KeyringError as error:
                raise BadInput(
                    f"{variable} is still in the system's keyring, which would not let it go. Unlock it and try again."
                ) from error
        self._keep(kept)

    def _kept(self) -> dict[str, str]:
        return {variable: str(key) for variable, key in read_toml(self.path).items()}

    def _keep(self, keys: dict[str, str]) -> None:
        text = amend_toml(files.read(self.path), self.path, keys)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # A temporary file is private from the moment that it exists.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.path.parent, delete=False) as file:
            file.write(text)
        Path(file.name).replace(self.path)


def tidied(key: str, variable: str) -> str:
    """Return a key without what pasting adds. The error never shows the key."""
    key = key.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]+", key):
        raise BadInput(f"The key for {variable} is empty or holds a space or an unusual character. Copy it again.")
    return key

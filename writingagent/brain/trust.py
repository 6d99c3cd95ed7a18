"""Settings that send words, keys or files somewhere. A project's own count only if chosen on this computer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..domain.addresses import masked
from ..domain.fingerprints import digest
from . import files

# To fall back from one of these would send the book to a service that its author had turned away from.
ADDRESSES = ("base_url", "service_urls")
# `deliver` is run state: the file that a finished run exports to.
GUARDED = (*ADDRESSES, "trusted_hosts", "research", "images", "embedding_model", "export_dir", "deliver")
_HARMLESS = ("", "off", "auto")


class Trust:
    """Kept outside the brain, so that a project cannot bring its own. `project` is whatever tells one from another.

    An address with a password or a token is kept here too, and the project has it only with stars for those.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._parsed = path, files.Parsed()
        self._addresses = path.with_name("addresses.jsonl")

    def grant(self, project: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Record that the author chose these settings, and return them as a project may hold them."""
        for key, value in self.lacking(project, settings).items():
            files.append(self._path, digest(project, key, str(value)))
        public = dict(settings)
        for key in ADDRESSES:
            if (address := settings.get(key)) and masked(address) != address:
                public[key] = masked(address)
                self._addresses.touch(0o600)
                files.append(self._addresses, (digest(project, key, public[key]), address))
        return public

    def unmasked(self, project: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return a project's settings with the secrets that were given for it on this computer."""
        whole = dict(settings)
        for key in whole.keys() & ADDRESSES:
            known = self._parsed.get(self._addresses, _read_addresses)
            whole[key] = known.get(digest(project, key, whole[key]), whole[key])
        return whole

    def lacking(self, project: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings that need the author's word and have not had it."""
        guarded = {key: settings[key] for key in GUARDED if settings.get(key) not in (None, *_HARMLESS)}
        granted = self._parsed.get(self._path, _read) if guarded else ()
        return {key: value for key, value in guarded.items() if digest(project, key, str(value)) not in granted}


def _read(path: Path) -> set[str]:
    return set(files.records(path, str))


def _read_addresses(path: Path) -> dict[str, str]:
    return dict(files.records(path, tuple[str, str]))

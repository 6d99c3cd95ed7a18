"""Short fingerprints. They are stored, so they rest on content alone, never on how Python prints an object."""

from hashlib import blake2b

import msgspec


def digest(*parts: str | int) -> str:
    return blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=10).hexdigest()


def digest_of(record: object) -> str:
    """Fingerprint records and collections by their JSON."""
    return digest(msgspec.json.encode(record, order="deterministic").decode())

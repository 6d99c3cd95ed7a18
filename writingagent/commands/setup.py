"""The first run: choosing a host, its key and its models."""

from ..domain.errors import BadInput
from .session import Session


def is_ready(session: Session) -> bool:
    """Whether every role has a host, a model and any key that it needs. Uses neither the network nor the keyring."""
    from ..hosts.casting import whole_cast

    try:
        return bool(whole_cast(session.settings, session.home))
    except BadInput:
        return False

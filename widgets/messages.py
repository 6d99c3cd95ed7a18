"""What a pane asks of the app."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode
from textual.message import Message

from writingagent.domain.views import Action

if TYPE_CHECKING:
    from ..screens.app import Cockpit


@dataclass
class Requested(Message):
    action: Action


@dataclass
class Jumped(Message):
    unit: int
    quote: str = ""


def cockpit(node: DOMNode) -> "Cockpit":
    return cast("Cockpit", node.app)

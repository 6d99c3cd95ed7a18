"""What a pane asks of the app."""

from dataclasses import dataclass

from textual.message import Message

from writingagent.domain.anchors import Anchor
from writingagent.domain.views import Action


@dataclass
class Requested(Message):
    action: Action


@dataclass
class Jumped(Message):
    unit: int
    anchor: Anchor

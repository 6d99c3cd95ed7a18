"""What every specialist starts from."""

from ..context import Context
from ..draft.desk import Desk
from ..hooks import Hooks


class Specialist(Hooks[Desk]):
    def __init__(self, context: Context) -> None:
        self.context, self.project = context, context.project

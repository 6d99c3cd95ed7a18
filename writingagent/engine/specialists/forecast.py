"""Says what a run will cost before it starts, and keeps that up to date."""

import asyncio

from ...domain.book import Unit
from ...hosts.protocol import Role
from ...hosts.routes import Route
from ..context import Context
from ..estimate import ESTIMATED_ROLES, Cast, Estimated, estimate
from .base import Specialist


class Forecaster(Specialist):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._announced = self.project.demo

    async def start(self) -> None:
        await self.forecast()

    async def begin(self) -> None:
        self.context.beside(self.forecast())

    async def committed(self, unit: Unit) -> None:
        self.context.beside(self.forecast())

    async def forecast(self) -> None:
        """Emit the estimate. Only the first is read aloud."""
        context = self.context
        first = not self._announced
        self._announced = True
        routes: dict[Role, Route] = {role: context.models.router.routes(role)[0] for role in ESTIMATED_ROLES}
        cast: Cast = {role: (r.model, await r.host.describe(r.model)) for role, r in routes.items()}
        context.emit(Estimated(await asyncio.to_thread(estimate, self.project, context.settings, cast), first))

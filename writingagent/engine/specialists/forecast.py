"""Says what a run will cost before it starts, and keeps that up to date."""

import asyncio

from ...domain.book import Unit
from ..estimating import ESTIMATED_ROLES, Estimated, estimate
from . import Specialist


class Forecaster(Specialist):
    async def begin(self) -> None:
        await self._forecast(first=True)

    async def committed(self, unit: Unit) -> None:
        self.studio.beside(self._forecast())

    async def _forecast(self, *, first: bool = False) -> None:
        studio = self.studio
        routes = {role: studio.models.router.routes(role)[0] for role in ESTIMATED_ROLES}
        cast = {role: (route.model, await route.host.describe(route.model)) for role, route in routes.items()}
        found = await asyncio.to_thread(estimate, self.project, studio.settings, cast)
        studio.emit(Estimated(found, first and not self.project.demo))

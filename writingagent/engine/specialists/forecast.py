"""Says what a run will cost before it starts, and keeps that up to date."""

import asyncio

from ...domain.book import Unit
from ...hosts.protocol import Role
from ...hosts.routes import Route
from ..estimating import ESTIMATED_ROLES, Cast, Estimated, estimate
from ..studio import Studio
from . import Specialist


class Forecaster(Specialist):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._announced = self.project.demo

    async def begin(self) -> None:
        if self._announced:
            self.studio.beside(self.forecast())
        else:
            await self.forecast()

    async def committed(self, unit: Unit) -> None:
        self.studio.beside(self.forecast())

    async def forecast(self) -> None:
        """Emit the estimate. Only a studio's first is read aloud."""
        studio = self.studio
        first = not self._announced
        self._announced = True
        routes: dict[Role, Route] = {role: studio.models.router.routes(role)[0] for role in ESTIMATED_ROLES}
        cast: Cast = {role: (r.model, await r.host.describe(r.model)) for role, r in routes.items()}
        studio.emit(Estimated(await asyncio.to_thread(estimate, self.project, studio.settings, cast), first))

"""Keeping a run under its cost cap."""

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from geobias.errors import ModelError
from geobias.store.progress import Totals


class CapReachedError(Exception):
    """The next request would likely take the run past its cap."""


class Budget:
    """Reserves money for each request in flight, so that concurrency does not carry a run past its cap.

    A request is expected to cost its condition's mean so far. A condition's first request goes alone, since
    hidden reasoning makes any guess unsafe.
    """

    def __init__(self, cap: float | None, totals: Mapping[int, Totals]) -> None:
        self.cap = cap
        self._totals = totals
        self._in_flight = dict.fromkeys(totals, 0)
        self._settled = asyncio.Event()
        self.reserved = 0.0
        """The likely cost of the requests waiting in batches."""

    @property
    def left(self) -> float:
        if self.cap is None:
            return math.inf
        return self.cap - self.reserved - sum(totals.cost_usd for totals in self._totals.values())

    def mean_cost(self, condition_id: int) -> float | None:
        totals = self._totals[condition_id]
        priced = totals.done - totals.unpriced
        return totals.cost_usd / priced if priced else None

    def reached(self) -> CapReachedError:
        return CapReachedError(f"Stopped at the cost cap of ${self.cap:g}. Raise it (--max-cost) to go on.")

    def _affords(self, condition_id: int) -> bool:
        mean = self.mean_cost(condition_id)
        if mean is None and self._in_flight[condition_id]:
            return False
        set_aside = sum(n * (self.mean_cost(other) or 0) for other, n in self._in_flight.items())
        return self.left > 0 and self.left >= set_aside + (mean or 0)

    @asynccontextmanager
    async def request(self, condition_id: int) -> AsyncIterator[None]:
        """Wait until the cap allows a request, and reserve its cost until its answer is counted."""
        while not self._affords(condition_id):
            if not any(self._in_flight.values()):
                raise self.reached()
            self._settled.clear()
            await self._settled.wait()
        unpriced = self._totals[condition_id].unpriced
        self._in_flight[condition_id] += 1
        try:
            yield
        finally:
            self._in_flight[condition_id] -= 1
            self._settled.set()
        if self._totals[condition_id].unpriced > unpriced:
            raise ModelError("A reply came without its token counts, so the cost cap cannot be kept.")

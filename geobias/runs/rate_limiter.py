"""Rate limiting and retries with backoff, shared by all the workers of one provider."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import TypeVar

from geobias.errors import ModelError
from geobias.models.base import TransientError
from geobias.runs.progress import duration

ATTEMPTS = 7
THROTTLED_ATTEMPTS = 11
"""More, so that the waits outlast a limit that is counted by the minute."""
FIRST_DELAY, LONGEST_DELAY = 0.25, 30.0
LONGEST_RETRY_AFTER = 300.0
_YEAR = 365 * 86_400

T = TypeVar("T")


def backoff(attempt: int) -> float:
    """Seconds to wait after this many attempts: doubling, with jitter so that workers fall out of step."""
    return min(FIRST_DELAY * 2.0 ** (attempt - 1), LONGEST_DELAY) * random.uniform(0.5, 1)


class HaltedError(Exception):
    """A request was not sent, because its model has stopped."""


class RateLimiter:
    """Limits the requests to one provider.

    A rate limit pauses all its workers and halves the concurrency window; each reply widens it by one.
    `rpm` spaces requests evenly, retries included.
    """

    def __init__(self, rpm: float | None = None) -> None:
        self._rpm = rpm
        self._next_start = self._paused_until = 0.0
        self._in_flight, self._window = 0, float("inf")
        self._queue: deque[asyncio.Future[None]] = deque()
        self._fault, self._fault_until = "", 0.0

    @property
    def wait_reason(self) -> str:
        """Why its workers are waiting, or ""."""
        now = time.monotonic()
        if now < self._fault_until:
            return f"{self._fault} Trying again in {duration(self._fault_until - now)}."
        return f"Keeping to {self._rpm:g} requests a minute." if now < self._next_start else ""

    async def call(self, send: Callable[[], Awaitable[T]], halted: asyncio.Event) -> T:
        """Call `send` until it works. Raises its last `TransientError` when the attempts are spent."""
        await self._acquire()
        try:
            for attempt in count(1):
                await self._wait_to_send(halted)
                try:
                    result = await send()
                except TransientError as fault:
                    await _sleep(self._delay_after(fault, attempt), halted)
                else:
                    break
            self._window += 1
            return result
        finally:
            self._in_flight -= 1
            self._admit()

    async def _acquire(self) -> None:
        if self._in_flight < self._window and not self._queue:
            self._in_flight += 1
        else:
            self._queue.append(place := asyncio.get_running_loop().create_future())
            await place

    def _admit(self) -> None:
        while self._queue and self._in_flight < self._window:
            if not (place := self._queue.popleft()).cancelled():
                self._in_flight += 1
                place.set_result(None)

    async def _wait_to_send(self, halted: asyncio.Event) -> None:
        while not halted.is_set():
            now = time.monotonic()
            if (delay := max(self._paused_until, self._next_start) - now) <= 0:
                self._next_start = now + 60 / self._rpm if self._rpm else 0
                return
            await _sleep(delay, halted)
        raise HaltedError

    def _delay_after(self, fault: TransientError, attempt: int) -> float:
        asked, now = fault.retry_after or 0, time.monotonic()
        if asked > LONGEST_RETRY_AFTER:
            then = time.strftime("%H:%M %Z on %d %B", time.localtime(time.time() + min(asked, _YEAR)))
            raise ModelError(f"{fault} It asks for a wait of {duration(asked)}; resume after {then}.")
        delay = asked + backoff(1 if asked else attempt)
        if fault.throttled:
            if now >= self._paused_until:  # The requests already in flight report the same limit.
                self._window = max(1, min(self._window, self._in_flight) // 2)
            self._paused_until = max(self._paused_until, now + (asked or delay))
        if attempt >= (THROTTLED_ATTEMPTS if fault.throttled else ATTEMPTS):
            raise fault
        if now + delay > self._fault_until:
            self._fault, self._fault_until = str(fault), now + delay
        return delay


async def _sleep(seconds: float, unless: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await unless.wait()

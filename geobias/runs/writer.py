"""Writes to the database on a thread of its own, so that a slow or locked one never blocks the event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import sqlalchemy as sa

from geobias.runs.progress import NOTICEABLE_SECONDS, duration
from geobias.store.answers import Answer, insert_answers

T = TypeVar("T")


def _shielded(write: Future[T]) -> Awaitable[T]:
    waiter = asyncio.wrap_future(write)
    waiter.add_done_callback(asyncio.Future.exception)  # Or asyncio logs an error whose waiter has left.
    return asyncio.shield(waiter)


class DatabaseWriter(ThreadPoolExecutor):
    """Cancelling the wait for a write does not cancel the write. Leaving a `with` block waits for all."""

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(max_workers=1)
        self._connection = connection
        self._answers: deque[Answer] = deque()
        self._commit: Future[None] | None = None
        self._busy_since: float | None = None

    @property
    def wait_reason(self) -> str:
        """How long the present write has taken, once that is noticeable; or ""."""
        since = self._busy_since
        if since is None or (seconds := time.monotonic() - since) < NOTICEABLE_SECONDS:
            return ""
        return f"Waiting for the database for {duration(seconds)}. Is another program holding it?"

    def write(self, function: Callable[..., T], *args: Any, **values: Any) -> Awaitable[T]:
        """Call `function(connection, ...)` in a transaction."""
        return _shielded(self.submit(self._transact, function, *args, **values))

    async def store(self, answers: Sequence[Answer]) -> None:
        """Commit answers together. Those that arrive during one commit share the next."""
        self._answers.extend(answers)
        if self._commit is None or self._commit.running() or self._commit.done():
            self._commit = self.submit(self._transact, self._insert_queued)
        await _shielded(self._commit)

    def _insert_queued(self, connection: sa.Connection) -> None:
        insert_answers(connection, [self._answers.popleft() for _ in range(len(self._answers))])

    def _transact(self, function: Callable[..., T], *args: Any, **values: Any) -> T:
        self._busy_since = time.monotonic()
        try:
            with self._connection.begin():
                return function(self._connection, *args, **values)
        finally:
            self._busy_since = None

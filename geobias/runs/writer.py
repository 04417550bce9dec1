"""Storing answers as they arrive."""

import asyncio

import sqlalchemy as sa

from geobias.store.answers import Answer, insert_answers


class DatabaseWriter:
    """Group commit: the answers that arrive in one turn of the event loop share a transaction.

    It commits on the loop's own thread. A commit takes a fraction of a millisecond, far less than
    another thread would wait for the interpreter's lock.
    """

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._waiting: list[tuple[Answer, asyncio.Future[None]]] = []

    def store(self, answer: Answer) -> asyncio.Future[None]:
        """Done once the answer is committed. Cancelling the wait does not lose the answer."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        stored = loop.create_future()
        self._waiting.append((answer, stored))
        return stored

    def _commit(self) -> None:
        group, self._waiting = self._waiting, []
        waiters = [stored for _, stored in group if not stored.cancelled()]
        try:
            with self._connection.begin():
                insert_answers(self._connection, [answer for answer, _ in group])
        except Exception as error:
            for stored in waiters:
                stored.set_exception(error)
        else:
            for stored in waiters:
                stored.set_result(None)

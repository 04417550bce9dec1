"""The interface of a model that has a batch API."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from geobias.models.base import Request
from geobias.models.hosted import HostedModel

CLOCK_SKEW = timedelta(days=1)
"""How far this computer's clock may be from the provider's when a lost batch is looked for."""


@dataclass(frozen=True, slots=True)
class Submission:
    """Identifies a submitted batch. Every request's id starts with `token`; `sent_at` is a Unix time."""

    token: str
    size: int
    sent_at: float


@dataclass(frozen=True, slots=True)
class BatchStatus:
    """`reason` says why requests of an ended batch may have no result.

    `queue_limit` is set if the provider's queue had no room for the batch: the input tokens that it holds,
    or infinity if the provider does not say.
    """

    ended: bool
    reason: str = ""
    queue_limit: float | None = None


@dataclass(frozen=True, slots=True)
class BatchResult:
    """The body of one request's response, or else the `error` that came in its place."""

    request_id: str
    body: Any = None
    error: str = ""


class BatchUnidentifiedError(Exception):
    """A running batch may be the unconfirmed one, but cannot be identified until it ends."""


class BatchModel(HostedModel):
    """The limits are the provider's, for one batch. The methods raise what `Model.answer` does."""

    max_batch_requests: int
    max_batch_bytes: int

    @abstractmethod
    def batch_entry(self, request_id: str, request: Request) -> Mapping[str, Any]:
        """One request in the provider's batch format."""

    async def stage(self, entries: list[Mapping[str, Any]]) -> Any:
        """Prepare a batch for `submit`, as by uploading it. This costs nothing, and is safe to repeat."""
        return entries

    @abstractmethod
    async def submit(self, staged: Any, token: str) -> str:
        """Start a batch, and return the provider's id for it. Never safe to repeat."""

    @abstractmethod
    async def find(self, lost: Submission, known: Collection[str]) -> str | None:
        """The id of a batch whose submission was not confirmed, or None if it never arrived."""

    @abstractmethod
    async def status(self, batch_id: str) -> BatchStatus: ...

    @abstractmethod
    def results(self, batch_id: str) -> AsyncIterator[BatchResult]:
        """The results of an ended batch, in any order."""


async def json_lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """JSON Lines from a download. The SDKs' `iter_lines` also splits at U+2028, which a reply may hold."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in filter(bytes.strip, lines):
            yield line.decode(errors="replace")
    if rest.strip():
        yield rest.decode(errors="replace")

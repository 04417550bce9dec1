"""Anthropic itself: Messages, and Message Batches."""

from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import aclosing
from typing import Any

from geobias.models import faults
from geobias.models.base import Request
from geobias.models.batches import (
    CLOCK_SKEW,
    BatchModel,
    BatchResult,
    BatchStatus,
    Submission,
    UndecidedError,
    lines_of,
)
from geobias.models.messages import MessagesModel

_BATCHES = "/v1/messages/batches"


class AnthropicModel(MessagesModel, BatchModel):
    max_batch_requests = 100_000
    max_batch_bytes = 240_000_000  # The limit is 256 MB.

    def batch_entry(self, request_id: str, request: Request) -> Mapping[str, Any]:
        return {"custom_id": request_id, "params": self.body(request)}

    async def stage(self, entries: list[Mapping[str, Any]]) -> Any:
        return entries

    async def submit(self, staged: Any, token: str) -> str:
        async with self.typed_exchange():  # `batches.create` takes many seconds to walk 100,000 entries.
            batch = await self.client.post(_BATCHES, body={"requests": staged}, cast_to=object)
            return str(batch["id"])

    async def find(self, lost: Submission, known: Collection[str]) -> str | None:
        """These batches carry no label, so one of the right size and age is known by its results' ids."""
        undecided = False
        async with self.typed_exchange():
            async for batch in self.client.messages.batches.list(limit=100):
                if batch.created_at.timestamp() < lost.sent_at - CLOCK_SKEW.total_seconds():
                    break
                if batch.id in known or sum(batch.request_counts.to_dict().values()) != lost.size:
                    continue
                if batch.processing_status != "ended":
                    undecided = True
                elif await self._holds(batch.id, lost.token):
                    return str(batch.id)
        if undecided:
            raise UndecidedError
        return None

    async def _holds(self, batch_id: str, token: str) -> bool:
        async with aclosing(self.results(batch_id)) as results:
            first = await anext(results, None)
        return first is not None and first.request_id.startswith(token)

    async def status(self, batch_id: str) -> BatchStatus:
        async with self.typed_exchange():
            batch = await self.client.messages.batches.retrieve(batch_id)
            return BatchStatus(batch.processing_status == "ended", "The batch ended without this reply.")

    async def results(self, batch_id: str) -> AsyncGenerator[BatchResult, None]:
        """Fetched from the configured address: the SDK would send the key to any `results_url`."""
        import httpx2

        async with self.typed_exchange():
            path = f"{_BATCHES}/{batch_id}/results"
            response = await self.client.get(path, cast_to=httpx2.Response, stream=True)
            async with aclosing(response):
                async for line in lines_of(response.aiter_bytes()):
                    yield _result(self.decode(line))


def _result(line: Any) -> BatchResult:
    result = line["result"]
    if result["type"] == "succeeded":
        return BatchResult(line["custom_id"], result["message"])
    error = faults.error_message(result) or f"The request ended as {result['type']} in its batch."
    return BatchResult(line["custom_id"], error=error)

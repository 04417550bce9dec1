"""Submits a model's requests to its provider's batch API, never twice, and collects the results."""

import asyncio
import json
import math
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from geobias.errors import ModelError
from geobias.models.base import RejectedError, Reply, TransientError
from geobias.models.batches import BatchModel, BatchResult, BatchUnidentifiedError, Submission
from geobias.questions.question import Question
from geobias.runs.cost import guess_cost
from geobias.runs.worker_pool import WorkerPool
from geobias.store import batches
from geobias.store.answers import Answer
from geobias.store.batches import Batch
from geobias.store.progress import Draw, missing_draws, totals

SETTLING_SECONDS = 15.0
"""How long a submission is given to show up in the provider's list before it counts as never sent."""
_ANSWERS_A_COMMIT = 1000


class BatchRunner:
    """Handles one model's batches. Requests that it collects as failed are left for the next resume."""

    def __init__(self, pool: WorkerPool, model: BatchModel) -> None:
        self._pool, self._model, self._log = pool, model, pool.log
        self._run, self._write = pool.log.run, pool.log.writer.write
        self._taken: set[tuple[int, int, int]] = set()

    def unsent(self, condition_ids: list[int]) -> Iterator[Draw]:
        """The missing or failed answers that are in none of the batches that `collect` saw."""
        return (draw for draw in missing_draws(self._run, condition_ids) if draw[:3] not in self._taken)

    async def collect(self) -> None:
        """Store the results of the batches that have ended."""
        for batch in batches.open_batches(self._run.db, self._pool.condition_ids):
            try:
                batch_id = batch.provider_id or await self._recover(batch)
            except BatchUnidentifiedError:
                self._reserve(batch)
            else:
                if not batch_id:
                    continue
                await self._collect(batch, batch_id)
            self._taken.update((batch.condition_id, question, repeat) for question, repeat in batch.requests)

    async def submit(self) -> None:
        """Send what is unsent, split to the provider's limits, and as far as the cost cap allows."""
        for condition_id in self._pool.condition_ids:
            draws = self.unsent([condition_id])
            while first := next(draws, None):
                each = self._likely_cost(condition_id, first.question)
                room = self._pool.budget.left / each if each else math.inf
                if room < 1:
                    raise self._pool.budget.reached()
                token = batches.new_token()
                pairs, entries = self._fill(token, chain([first], draws), room)
                self._pool.budget.reserved += each * len(pairs)
                await self._send(condition_id, token, pairs, entries)

    def _likely_cost(self, condition_id: int, question: Question) -> float:
        pool, prompt = self._pool, self._log.conditions[condition_id].prompt
        known = pool.budget.mean_cost(condition_id)
        return known or guess_cost(pool.name, prompt, [question], pool.settings, batch=True) or 0

    def _reserve(self, batch: Batch) -> None:
        if self._pool.budget.cap is not None:
            question = next(iter(batches.batch_questions(self._run, batch).values()))
            self._pool.budget.reserved += len(batch.requests) * self._likely_cost(
                batch.condition_id, question
            )

    def _fill(
        self, token: str, draws: Iterator[Draw], room: float
    ) -> tuple[list[tuple[int, int]], list[Mapping[str, Any]]]:
        pairs: list[tuple[int, int]] = []
        entries, size = [], 0
        for draw in draws:
            entry = self._model.batch_entry(f"{token}-{len(pairs)}", self._log.request(draw))
            pairs.append((draw.question_id, draw.repeat))
            entries.append(entry)
            size += len(json.dumps(entry)) + 1
            if (
                len(pairs) + 1 > min(room, self._model.max_batch_requests)
                or size >= self._model.max_batch_bytes
            ):
                break
        return pairs, entries

    async def _send(
        self, condition_id: int, token: str, pairs: list[tuple[int, int]], entries: list[Mapping[str, Any]]
    ) -> None:
        pool = self._pool
        staged = await pool.limiter.call(partial(self._model.stage, entries), pool.halted)

        async def submit() -> None:
            batch = await self._write(batches.insert_batch, condition_id, token, pairs)
            try:
                batch_id = await self._model.submit(staged, token)
            except (ModelError, RejectedError, TransientError) as fault:
                if isinstance(fault, TransientError) and not fault.throttled:
                    raise ModelError(
                        f"A batch may or may not have arrived. Resume looks for it first. {fault}"
                    ) from None
                await self._write(batches.delete_batch, batch)  # Turned down, so it is safe to send again.
                raise
            await self._write(batches.confirm_batch, batch, batch_id)

        await pool.limiter.call(submit, pool.halted)

    async def _recover(self, batch: Batch) -> str | None:
        """Look for a batch whose submission was cut short."""
        lost = Submission(
            batch.token, len(batch.requests), datetime.fromisoformat(batch.created_at).timestamp()
        )
        find = partial(self._model.find, lost, batches.known_batch_ids(self._run.db))
        batch_id = await self._pool.limiter.call(find, self._pool.halted)
        if not batch_id and (age := time.time() - lost.sent_at) < SETTLING_SECONDS:
            await asyncio.sleep(SETTLING_SECONDS - max(age, 0))
            batch_id = await self._pool.limiter.call(find, self._pool.halted)
        if batch_id:
            await self._write(batches.confirm_batch, batch, batch_id)
        else:
            await self._write(batches.delete_batch, batch)
        return batch_id

    async def _collect(self, batch: Batch, batch_id: str) -> None:
        pool = self._pool
        try:
            status = await pool.limiter.call(partial(self._model.status, batch_id), pool.halted)
            if status.ended:
                await pool.limiter.call(partial(self._download, batch, batch_id, status.reason), pool.halted)
            else:
                self._reserve(batch)
        except ModelError as error:
            raise ModelError(
                f"Cannot fetch batch {batch_id}. Use the key that sent it or, if it is gone for good, resume "
                f"with --abandon-batches to pay for it again. {error}"
            ) from None
        finally:
            self._log.totals.update(await asyncio.to_thread(totals, self._run))

    async def _download(self, batch: Batch, batch_id: str, reason: str) -> None:
        """Store a batch's results. Safe to repeat, since an answer is stored at most once."""
        questions = batches.batch_questions(self._run, batch)
        awaited = {f"{batch.token}-{place}": pair for place, pair in enumerate(batch.requests)}
        answers: list[Answer] = []

        async def take(result: BatchResult) -> None:
            question_id, repeat = awaited.pop(result.request_id)
            answers.append(
                self._answer(Draw(batch.condition_id, question_id, repeat, questions[question_id]), result)
            )
            if len(answers) >= _ANSWERS_A_COMMIT or not awaited:
                await self._write(batches.store_results, batch, answers.copy(), last=not awaited)
                answers.clear()

        async for result in self._model.results(batch_id):
            if result.request_id in awaited:
                await take(result)
        for request_id in list(awaited):
            await take(BatchResult(request_id, error=reason))

    def _answer(self, draw: Draw, result: BatchResult) -> Answer:
        request = self._log.request(draw)
        reply: Reply | str = result.error
        if not reply:
            try:
                reply = self._model.reply(result.body, self._model.parameters(request))
            except (TransientError, RejectedError, ModelError) as fault:
                reply = str(fault)
        if isinstance(reply, str):
            self._pool.last_error = reply
        return self._log.answer(draw, request, reply, None, batch=True)

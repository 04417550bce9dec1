"""The one runner, for the dashboard, the command line and Python."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace

import sqlalchemy as sa

from geobias.errors import ModelError, StoreError
from geobias.models.base import RejectedError, TransientError
from geobias.models.batches import BatchModel
from geobias.models.providers import Keys, parse_model
from geobias.models.registry import open_model
from geobias.runs.batching import Batcher
from geobias.runs.budget import Budget, CapReachedError
from geobias.runs.lane import Lane
from geobias.runs.ledger import Ledger
from geobias.runs.options import RunOptions
from geobias.runs.pacing import HaltedError, Pace
from geobias.runs.plan import require_planned
from geobias.runs.progress import Progress, stored_progress, summed
from geobias.store.locks import lock_run
from geobias.store.progress import missing_draws, planned
from geobias.store.runs import Run, get_run, update_run

__all__ = ["Progress", "execute"]

GRACE_SECONDS = 3.0
"""How long a stopped run waits for the replies that are already paid for."""
_TICK = 0.1


def _lanes(ledger: Ledger, options: RunOptions) -> list[Lane]:
    budget = Budget(options.max_cost, ledger.totals)
    lanes: dict[tuple[str, str], Lane] = {}
    paces: dict[tuple[str, str], Pace] = {}
    for condition_id, condition in ledger.conditions.items():
        name = parse_model(condition.model)
        rpm = options.rpm if name.provider.hosted else None
        pace = paces.setdefault((name.provider.name, name.url), Pace(rpm))
        lane = Lane(condition.model, [], ledger, pace, budget)
        lanes.setdefault((condition.model, condition.settings), lane).condition_ids.append(condition_id)
    return list(lanes.values())


class _Runner:
    """One pass over a locked run."""

    def __init__(self, run: Run, connection: sa.Connection, keys: Keys) -> None:
        self._run, self._keys, self._options = run, keys, RunOptions.of(run)
        self._ledger, self._each = Ledger(run, connection), planned(run)
        self._lanes = [lane for lane in _lanes(self._ledger, self._options) if self._left(lane)]
        self._started, self._done_before = time.monotonic(), [lane.done for lane in self._lanes]

    def _left(self, lane: Lane) -> int:
        return self._each * len(lane.condition_ids) - lane.done

    def _seconds_left(self) -> float | None:
        """The slowest model decides."""
        elapsed, times = time.monotonic() - self._started, []
        for lane, before in zip(self._lanes, self._done_before, strict=True):
            if self._left(lane) and not lane.halted.is_set():
                if lane.done == before:
                    return None
                times.append(self._left(lane) * elapsed / (lane.done - before))
        return max(times, default=None)

    def problems(self) -> tuple[str, ...]:
        lines = (
            lane.problem or f"{lane.name}: {lane.failed:,} failed. {' '.join(lane.last_error.split())}"
            for lane in self._lanes
            if self._left(lane) and (lane.problem or (lane.failed and lane.last_error))
        )
        return tuple(dict.fromkeys(lines))

    def progress(self) -> Progress:
        waits = (lane.pace.wait for lane in self._lanes if self._left(lane) and not lane.halted.is_set())
        return replace(
            summed(self._each, self._ledger.totals.values()),
            problems=self.problems(),
            waits=tuple(dict.fromkeys(filter(None, waits))),
            seconds_left=self._seconds_left(),
        )

    async def _drive(self, lane: Lane) -> None:
        model = None
        try:
            model = open_model(lane.name, lane.settings, self._keys, self._options.timeout)
            draws = missing_draws(self._run, lane.condition_ids)
            if isinstance(model, BatchModel):
                batcher = Batcher(lane, model)
                await batcher.collect()
                if self._options.batch:
                    return await batcher.submit()
                draws = batcher.unsent(lane.condition_ids)
            await lane.ask_all(model, draws, self._options.concurrency)
        except HaltedError:
            pass
        except (ModelError, CapReachedError, TransientError, RejectedError) as error:
            lane.halt(error)
        finally:
            if model is not None:
                await model.close()

    async def work(self, stop: threading.Event, publish: Callable[[Progress], None]) -> None:
        async with asyncio.TaskGroup() as group:
            busy = {group.create_task(self._drive(lane)) for lane in self._lanes}
            while busy and not stop.is_set():
                publish(self.progress())
                _, busy = await asyncio.wait(busy, timeout=_TICK)
            for lane in self._lanes:
                lane.halted.set()
            if busy:
                await asyncio.wait(busy, timeout=GRACE_SECONDS)
            for task in busy:
                task.cancel()


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _carry_out(run: Run, keys: Keys, stop: threading.Event, publish: Callable[[Progress], None]) -> Progress:
    with lock_run(run) as connection:
        run = get_run(run.db, run.id)  # Its options may have changed since the caller read it.
        if run.note:
            run = update_run(run, note="")
        runner = _Runner(run, connection, keys)
        try:
            asyncio.run(runner.work(stop, publish))
        except ExceptionGroup as group:
            cause = _first_cause(group)
            if isinstance(cause, sa.exc.IntegrityError):
                raise StoreError(f"Run {run.ref} was deleted while it was running.") from None
            raise cause from None
        note = "\n".join(runner.problems())
        return stored_progress(update_run(run, note=note) if note else run)


def execute(
    run: Run,
    keys: Keys = None,
    on_progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
) -> Progress:
    """Ask whatever the run has missing or failed, and return when that is done or the run has stopped.

    A model that cannot go on is named in the result's `problems`; only a database that is busy with this
    run, or cannot be written, raises. `on_progress` is called on the caller's thread, several times a
    second. Setting `stop`, or Ctrl-C, ends the run resumably.
    """
    require_planned(run)
    stop = stop or threading.Event()
    result: Future[Progress] = Future()
    latest: deque[Progress] = deque(maxlen=1)

    def work() -> None:
        try:
            result.set_result(_carry_out(run, keys, stop, latest.append))
        except BaseException as error:
            result.set_exception(error)

    # The event loop gets its own thread, since a notebook's already runs one.
    threading.Thread(target=work, name=f"geobias run {run.ref}", daemon=True).start()
    try:
        while not wait([result], timeout=_TICK).done:
            if on_progress and latest:
                on_progress(latest[0])
    except BaseException:
        stop.set()
        wait([result])
        raise
    if on_progress:
        on_progress(result.result())
    return result.result()

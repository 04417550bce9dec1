"""Runs that go on in this process, whatever becomes of the page or cell that started them."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace

import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.models.providers import Keys
from geobias.runs.progress import Progress, stored_progress
from geobias.runs.runner import execute
from geobias.store.runs import Run

_REPORT_SECONDS = 0.1


class Job:
    """A run on its own thread. `progress` is the latest, and `error` says what ended the whole run, or ""."""

    def __init__(self, run: Run, keys: Keys) -> None:
        self.run, self.error = run, ""
        self.progress = replace(stored_progress(run), problems=())
        self._stop, self._ended = threading.Event(), threading.Event()
        self._failure: Exception | None = None
        # The thread alone holds the keys, and drops them when it ends.
        threading.Thread(target=self._work, args=(dict(keys or {}),), daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def was_stopped(self) -> bool:
        return self._stop.is_set()

    @property
    def stopping(self) -> bool:
        return self.running and self.was_stopped

    def stop(self) -> None:
        """Send nothing more. The job ends once the replies on their way are stored."""
        self._stop.set()

    def result(self, on_progress: Callable[[Progress], None] = lambda progress: None) -> Progress:
        """Wait for the end, reporting progress. Raises what ended the run; Ctrl-C stops it resumably."""
        try:
            while not self._ended.wait(_REPORT_SECONDS):
                on_progress(self.progress)
        except BaseException:
            self.stop()
            self._ended.wait()
            raise
        if self._failure:
            raise self._failure
        return self.progress

    def _publish(self, progress: Progress) -> None:
        self.progress = progress

    def _work(self, keys: Keys) -> None:
        try:
            execute(self.run, keys, self._publish, self._stop)
        except GeobiasError as error:
            self.error, self._failure = str(error), error
        except Exception as error:
            logging.getLogger(__name__).exception("Run %s broke off", self.run.ref)
            self.error = f"The run broke off with {type(error).__name__}; see the server's log."
            self._failure = error
        finally:
            self._ended.set()


_jobs: dict[tuple[sa.URL, int], Job] = {}
_starting = threading.Lock()


def start(run: Run, keys: Keys = None) -> Job:
    """Start or resume a run, and return at once. A run already going here gives its present job."""
    with _starting:
        job = job_for(run)
        if job is None or not job.running:
            job = _jobs[run.db.url, run.id] = Job(run, keys)
        return job


def job_for(run: Run) -> Job | None:
    """This process's latest job for the run, running or not."""
    return _jobs.get((run.db.url, run.id))


def is_running_here(run: Run) -> bool:
    return (job := job_for(run)) is not None and job.running

"""Runs that go on in this process, whatever becomes of the page or cell that started them."""

import logging
import threading
from dataclasses import replace

import sqlalchemy as sa

from geobias.errors import GeobiasError
from geobias.models.providers import Keys
from geobias.runs.progress import Progress, stored_progress
from geobias.runs.runner import execute
from geobias.store.runs import Run


class Job:
    """`progress` is the latest, and `error` the message of whatever ended the whole run, or ""."""

    def __init__(self, run: Run, keys: Keys) -> None:
        self.run, self.error = run, ""
        self.progress = replace(stored_progress(run), problems=())
        self._stop = threading.Event()
        # The thread alone holds the keys, and drops them when it ends.
        self._thread = threading.Thread(target=self._work, args=(dict(keys or {}),), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def stopping(self) -> bool:
        return self.running and self._stop.is_set()

    def stop(self) -> None:
        """Send nothing more. The job ends once the replies on their way are stored."""
        self._stop.set()

    def wait(self, timeout: float | None = None) -> Progress:
        """Block until the job has ended, or for at most `timeout` seconds."""
        self._thread.join(timeout)
        return self.progress

    def _publish(self, progress: Progress) -> None:
        self.progress = progress

    def _work(self, keys: Keys) -> None:
        try:
            execute(self.run, keys, self._publish, self._stop)
        except GeobiasError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("Run %s broke off", self.run.ref)
            self.error = f"The run broke off with {type(error).__name__}; see the server's log."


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

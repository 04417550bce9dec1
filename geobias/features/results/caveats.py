"""What a report must say of its runs beside the figures: incomplete, corrected, or without a shortcut."""

from collections.abc import Iterator, Sequence

from geobias.runs.listing import run_state
from geobias.runs.progress import stored_progress
from geobias.runs.silences import run_silence_warning
from geobias.store.freshness import corrected_count
from geobias.store.runs import Run, get_run, is_hunt
from geobias.words.numbers import counted

_STATES = {"running": "is still running", "batched": "is waiting for batches", "stopped": "stopped short"}


def hunt_caveat(run: Run) -> str:
    return (
        f"Run {run.ref} is a hunt. Its questions were picked to be failed, so its accuracy is not the "
        "model's, and it counts toward no verdict or comparison. Its search answers are left out."
    )


def _caveats(run: Run) -> Iterator[str]:
    progress = stored_progress(run)
    if not progress.complete:
        state = f"Run {run.ref} {_STATES[run_state(run, progress)]}: {progress.counts}."
        yield " ".join([state, "The figures rest on these alone.", *progress.problems])
    if is_hunt(run):
        yield hunt_caveat(run)
    elif warning := run_silence_warning(run):
        yield f"Run {run.ref}: {warning}"
    if count := corrected_count(run):
        yield f"A user corrected the reading of {counted(count)} answer{'s' * (count != 1)} in run {run.ref}."


def run_caveats(runs: Sequence[Run]) -> list[str]:
    """A sentence or two for each. Raises if a run has been deleted."""
    return [line for run in runs if not run.is_shipped for line in _caveats(get_run(run.db, run.id))]

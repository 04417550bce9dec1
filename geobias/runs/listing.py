"""A run in a list."""

from typing import Any

from geobias.runs.progress import Progress, stored_progress
from geobias.store.locks import is_running
from geobias.store.runs import Run, room_phase, run_conditions


def run_state(run: Run, progress: Progress) -> str:
    """One of "complete", "running", "batched" (waiting at the provider) and "stopped".

    A class's run is "in its lobby" and then "under way", until its quiz has ended.
    """
    if run.origin == "class" and (phase := room_phase(run)) not in (None, "ended"):
        return "in its lobby" if phase == "lobby" else "under way"
    if progress.complete:
        return "complete"
    if is_running(run):
        return "running"
    return "batched" if progress.in_batches else "stopped"


def run_record(run: Run) -> dict[str, Any]:
    """What `geobias runs --json` prints for a run."""
    progress, conditions = stored_progress(run), run_conditions(run).values()
    figures = (
        "total",
        "done",
        "failed",
        "in_batches",
        "input_tokens",
        "output_tokens",
        "cost_usd",
        "problems",
    )
    return {
        "run": run.id,
        "name": run.name,
        "study": run.study,
        "origin": run.origin,
        "created_at": run.created_at,
        "state": run_state(run, progress),
        "models": list(dict.fromkeys(condition.model for condition in conditions)),
        "prompts": list(dict.fromkeys(condition.prompt for condition in conditions)),
        **{name: getattr(progress, name) for name in figures},
    }

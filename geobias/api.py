"""The library: what the commands do, as functions that return data frames.

A run is named as on the command line: by its number, by its name, or by None for the latest. The database is
the dashboard's own (`GEOBIAS_DB`), so a run made here shows there. Rates run from 0 to 1.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from geobias.errors import IncompleteRunError
from geobias.files.exporting import answers_table, export_run
from geobias.files.importing import import_answers as import_file
from geobias.models.base import Settings
from geobias.models.local.weights import download_models
from geobias.models.registry import default_model
from geobias.questions.describe import truth_record
from geobias.questions.question import make_question
from geobias.runs.listing import run_record
from geobias.runs.meter import progress_meter
from geobias.runs.plan import RunOptions, change_options, check_run, one_question, plan_run
from geobias.runs.recordings import RunName, find_run
from geobias.runs.runner import execute
from geobias.store.database import open_database
from geobias.store.runs import Origin, Run, run_conditions
from geobias.store.runs import list_runs as stored_runs
from geobias.studies import designer
from geobias.studies.catalog import load_study
from geobias.studies.files import write_study
from geobias.studies.study import Study

__all__ = ["answers", "ask", "design", "export", "import_answers", "list_runs", "resume", "run", "truth"]

Names = str | Sequence[str]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _finish(run: Run) -> int:
    with progress_meter() as on_progress:
        progress = execute(run, on_progress=on_progress)
    if not progress.complete and (progress.problems or not progress.in_batches):
        advice = f"Run {run.id} is incomplete: {progress.counts}. geobias.resume({run.id}) goes on."
        raise IncompleteRunError(" ".join([*progress.problems, advice]), run.id)
    return run.id


def _start(
    study: Study,
    origin: Origin,
    name: str,
    models: Names,
    prompts: Names,
    repeats: int,
    settings: Settings,
    options: RunOptions,
) -> int:
    chosen = _listed(models) or [default_model()]
    chosen, worded = check_run(study, chosen, _listed(prompts), repeats, settings, options)
    db = open_database()
    download_models(chosen)
    return _finish(plan_run(db, study, chosen, worded, repeats, settings, options, origin, name))


def truth(kind: str, *places: str) -> dict[str, Any]:
    """The true answer to a question, as `geobias truth --json` prints it."""
    return truth_record(make_question(kind, *places))


def design(
    bias: str, regions: Names, pairs: int, *, seed: int = 0, output: str | Path | None = None
) -> Study:
    """A study of matched traps and controls to pass to `run`; with `output`, also written to that file."""
    study = designer.design(bias, _listed(regions), pairs, seed)
    if output is not None:
        write_study(study, output)
    return study


def ask(
    kind: str,
    *places: str,
    models: Names = (),
    repeats: int = 10,
    prompts: Names = (),
    temperature: float | None = None,
    reasoning: str | None = None,
    max_tokens: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Put one question to models, store it as a run, and return its `answers`."""
    study = one_question(make_question(kind, *places))
    settings = Settings(temperature, reasoning, max_tokens, seed)
    return answers(_start(study, "ask", "", models, prompts, repeats, settings, RunOptions()))


def run(
    study: str | Path | Study,
    models: Names = (),
    *,
    repeats: int = 10,
    prompts: Names = (),
    name: str = "",
    temperature: float | None = None,
    reasoning: str | None = None,
    max_tokens: int | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    rpm: float | None = None,
    timeout: float | None = None,
    batch: bool = False,
) -> int:
    """Put a study (a built-in name, a file, or from `design`) to models, and return the run's number.

    Raises `IncompleteRunError` if it stops short. With `batch` it returns once the batches are submitted.
    `max_cost` is in US dollars and `timeout` in seconds.
    """
    loaded = study if isinstance(study, Study) else load_study(study)
    settings = Settings(temperature, reasoning, max_tokens, seed)
    options = RunOptions(concurrency, max_cost, rpm, batch).but(timeout=timeout)
    return _start(loaded, "run", name, models, prompts, repeats, settings, options)


def resume(
    run: RunName = None,
    *,
    concurrency: int | None = None,
    max_cost: float | None = None,
    rpm: float | None = None,
    timeout: float | None = None,
    batch: bool | None = None,
) -> int:
    """Ask what a run has missing or failed, and collect its batches. Options not given stay as they were."""
    found = change_options(
        find_run(run), concurrency=concurrency, max_cost=max_cost, rpm=rpm, timeout=timeout, batch=batch
    )
    download_models([condition.model for condition in run_conditions(found).values()])
    return _finish(found)


def list_runs() -> pd.DataFrame:
    """The runs, the latest first, as `geobias runs --json` prints them."""
    return pd.DataFrame([run_record(run) for run in stored_runs(open_database())])


def answers(run: RunName = None) -> pd.DataFrame:
    """One row an answer, with the columns of an export."""
    return answers_table(find_run(run))


def export(run: RunName, output: str | Path) -> None:
    """Write a run's answers to a .csv, .tsv, .jsonl, .parquet or .geojson file."""
    export_run(find_run(run), output)


def import_answers(file: str | Path, *, name: str = "") -> int:
    """Make a run of answers collected elsewhere, and return its number."""
    return import_file(open_database(), file, name).id

"""Adding a run to the recordings that ship with the product."""

import re
from dataclasses import replace
from pathlib import Path

from geobias.errors import StoreError
from geobias.files.exporting import export_run
from geobias.runs import recordings
from geobias.store.answers import rescore
from geobias.store.runs import Run
from geobias.store.streaming import outcome_counts


def ship_recording(run: Run, name: str, title: str = "") -> Path:
    """Add a run to the shipped recordings, or replace the one so named. Its replies are read again first."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise StoreError(
            f'"{name}" cannot name a recording. Use small letters, then also digits and hyphens.'
        )
    if not outcome_counts(run):
        raise StoreError(f"Run {run.ref} has no answers.")
    rescore(run)
    path = recordings.FOLDER / f"{name}{recordings.SUFFIX}"
    export_run(replace(run, origin="recording", name=name, study=title or run.name or run.study), path)
    return path

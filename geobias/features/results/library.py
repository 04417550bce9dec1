"""The library's `report` and `compare`."""

import warnings

import pandas as pd

from geobias.errors import GeobiasError, PlaceWarning
from geobias.features.results.findings import Findings
from geobias.runs.recordings import RunName, find_run

__all__ = ["compare", "report"]


def report(run: RunName = None, table: str = "effects") -> pd.DataFrame:
    """One table of `geobias report --json`: by default the verdict on each model, prompt and bias."""
    findings = Findings([find_run(run)])
    for warning in findings.place_warnings:
        warnings.warn(warning, PlaceWarning, stacklevel=2)
    tables = {name: rows for name, rows in findings.record().items() if isinstance(rows, list)}
    if table not in tables:
        raise GeobiasError(f'"{table}" is not a table of the report. It has {", ".join(tables)}.')
    return pd.DataFrame(tables[table])


def compare(first: RunName = None, second: RunName = None) -> pd.DataFrame:
    """The models of two runs, or of one, compared pair by pair on the questions they share."""
    runs = [find_run(first), *([] if second is None else [find_run(second)])]
    return Findings(list({run.ref: run for run in runs}.values())).comparisons()

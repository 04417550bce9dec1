"""The library's `report`, `figure` and `compare`."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from geobias.errors import GeobiasError, PlaceWarning
from geobias.features.results.findings import Findings
from geobias.features.results.main_table import main_table
from geobias.features.results.report_files import write_report
from geobias.runs.recordings import RunName, find_run, find_runs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["compare", "figure", "report"]

RunNames = RunName | Sequence[RunName]


def _findings(run: RunNames, contrast: str = "", by: str = "") -> Findings:
    if not (runs := find_runs(run)):
        raise GeobiasError("Name at least one run.")
    findings = Findings(runs, contrast, by).checked()
    for warning in findings.place_warnings:
        warnings.warn(warning, PlaceWarning, stacklevel=3)
    return findings


def report(
    run: RunNames = None,
    table: str = "effects",
    *,
    output: str | Path | Sequence[str | Path] = (),
    by: str = "",
    contrast: str = "",
) -> pd.DataFrame:
    """One table of `geobias report --json`, or the "main" one: by default each model's gap and its verdict.

    A list of runs is judged together. `output` also writes files, as `geobias report -o` does. With `by`, a
    column of your own, the table has a row for each `group`. `contrast` fills the table "contrast".
    """
    findings = _findings(run, contrast, by)
    record = findings.record()
    tables = {name: rows for name, rows in (record["groups"] or record).items() if isinstance(rows, list)}
    if table not in (names := ["main", *tables]):
        raise GeobiasError(f'"{table}" is not a table of the report. It has {", ".join(names)}.')
    write_report(findings, [output] if isinstance(output, str | Path) else output)
    return main_table(findings.groups or findings) if table == "main" else pd.DataFrame(tables[table])


def figure(run: RunNames = None, measure: str | None = None) -> "Figure":
    """The report's main figure, for Matplotlib. With `measure`, only the panel of the "gap" or the "pull"."""
    from geobias.features.results.figures.main_figure import main_figure

    return main_figure(_findings(run), [measure] if measure else [])


def compare(first: RunName = None, second: RunName = None, *, contrast: str = "") -> pd.DataFrame:
    """The models of two runs, or of one, compared pair by pair on the questions they share.

    `contrast`, such as "cue=region vs cue=alone", names one planned contrast, which is then tested alone.
    """
    runs = [find_run(first), *([] if second is None else [find_run(second)])]
    return Findings(list({run.ref: run for run in runs}.values()), contrast).comparisons()

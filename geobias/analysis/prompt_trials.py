"""A run's prompts as trials against its baseline, model by model."""

from typing import NamedTuple

import pandas as pd

from geobias.analysis.remedies import prompt_remedies, respondents, usual_baseline
from geobias.errors import GeobiasError
from geobias.store.queries import outcomes, usage
from geobias.store.runs import Run

_PUBLIC_NAMES = {"trial": "prompt", "first": "before", "second": "after", "difference": "change"}


class Trials(NamedTuple):
    """`remedies` is the table of `prompt_remedies` for the model with this label."""

    label: str
    model: str
    settings: str
    baseline: str
    remedies: pd.DataFrame


def prompt_trials(run: Run, baseline: str | None = None) -> list[Trials]:
    """One entry for each model that answered under several prompts. Raises if none did."""
    found, tokens = [], usage(run)
    for label, rows in respondents(outcomes(run)):
        against = baseline or usual_baseline(list(rows["prompt"].unique()))
        model, settings = rows.iloc[0][["model", "settings"]]
        found.append(Trials(label, model, settings, against, prompt_remedies(rows, tokens, against)))
    if not found:
        raise GeobiasError(
            f"No model in run {run.ref} answered under two prompts. Make such a run with "
            "`geobias run hierarchical --prompt choice --prompt coordinates`."
        )
    return found


def changes_table(trials: list[Trials]) -> pd.DataFrame:
    """All the models' changes, under the column names that `geobias mitigate --json` promises."""
    tables = [t.remedies.assign(model=t.model, settings=t.settings, baseline=t.baseline) for t in trials]
    return pd.concat(tables, ignore_index=True).rename(columns=_PUBLIC_NAMES)

"""What each of a run's prompts changes against its baseline, model by model."""

from typing import NamedTuple

import pandas as pd

from geobias.errors import GeobiasError
from geobias.features.mitigation.changes import prompt_changes, respondents, usual_baseline
from geobias.store.queries import outcomes, usage
from geobias.store.runs import Run

_PUBLIC_NAMES = {"mitigation": "prompt", "first": "before", "second": "after", "difference": "change"}


class ModelChanges(NamedTuple):
    """`changes` is the table of `prompt_changes` for the model with this label."""

    label: str
    model: str
    settings: str
    baseline: str
    changes: pd.DataFrame


def changes_by_model(run: Run, baseline: str | None = None) -> list[ModelChanges]:
    """One entry for each model that answered under several prompts. Raises if none did."""
    found, tokens = [], usage(run)
    for label, rows in respondents(outcomes(run)):
        against = baseline or usual_baseline(list(rows["prompt"].unique()))
        model, settings = rows.iloc[0][["model", "settings"]]
        found.append(ModelChanges(label, model, settings, against, prompt_changes(rows, tokens, against)))
    if not found:
        raise GeobiasError(
            f"No model in run {run.ref} answered under two prompts. Make such a run with "
            "`geobias run hierarchical --prompt choice --prompt coordinates`."
        )
    return found


def changes_table(models: list[ModelChanges]) -> pd.DataFrame:
    """All the models' changes, under the column names that `geobias mitigate --json` promises."""
    tables = [t.changes.assign(model=t.model, settings=t.settings, baseline=t.baseline) for t in models]
    return pd.concat(tables, ignore_index=True).rename(columns=_PUBLIC_NAMES)

"""The library's `mitigate`."""

import pandas as pd

from geobias.features.mitigation.prompts import changes_by_model, changes_table
from geobias.runs.recordings import RunName, find_run

__all__ = ["mitigate"]


def mitigate(run: RunName = None, *, baseline: str | None = None) -> pd.DataFrame:
    """What each of a run's prompts changes against the baseline, as `geobias mitigate --json` prints it."""
    return changes_table(changes_by_model(find_run(run), baseline))

"""Findings split by one of the user's own columns."""

import json
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from geobias.errors import GeobiasError
from geobias.features.results.findings import Findings
from geobias.store import queries
from geobias.store.extras import RESPONDENT, extra_columns
from geobias.store.runs import settings_text

MOST_GROUPS = 50
GROUP = "group"
"""The setting under which a group passes for a condition."""


def group_columns(findings: Findings) -> list[str]:
    """What all the runs can be grouped by."""
    first, *others = ([] if run.is_shipped else extra_columns(run) for run in findings.runs)
    has_people = (findings.outcomes["respondent"] != "").any()
    return [name for name in first if all(name in own for own in others)] + [RESPONDENT] * int(has_people)


@dataclass(frozen=True)
class Groups(Findings):
    """Each group of the column `by` as a condition of its own, so that it is judged and drawn like one.

    Only the tables that rest on outcomes or angles are split: accuracy, effects, pulls, conclusions, angles.
    """

    def _as_conditions(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pd.Series(rows[GROUP].unique(), dtype=str)
        if len(names) > MOST_GROUPS:
            raise GeobiasError(
                f'The column "{self.by}" has {len(names):,} different values, and a report (--by) takes at '
                f"most {MOST_GROUPS} groups. Put them into bands, such as fast and slow, and import again."
            )
        keys = pd.DataFrame(
            {"blank": names == "", "number": pd.to_numeric(names, errors="coerce"), GROUP: names}
        )
        ordered = keys.sort_values(list(keys))[[GROUP]].merge(rows[["settings", GROUP]].drop_duplicates())
        ordered["split"] = [
            settings_text(json.loads(settings or "{}") | {GROUP: f"{self.by}: {group}"})
            for group, settings in zip(ordered[GROUP], ordered["settings"], strict=True)
        ]
        rows = ordered.astype(str).merge(rows)
        return rows.assign(settings=rows.pop("split"))

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        return self._as_conditions(pd.concat(queries.outcomes(run, self.by) for run in self.runs))

    @cached_property
    def _angles(self) -> pd.DataFrame:
        return self._as_conditions(pd.concat(queries.angles(run, self.by) for run in self.runs))

    @cached_property
    def _weighed(self) -> pd.DataFrame:
        """Drawn answers only: a question's option probabilities belong to no one group of its answers."""
        return self.scorable.assign(is_probability=False)

    @property
    def named_contrast(self) -> str:
        return ""

"""Findings split by one of the user's own columns."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from geobias.errors import GeobiasError
from geobias.features.results.findings import Findings
from geobias.store import queries
from geobias.store.extras import RESPONDENT, extra_columns, sampled_groups
from geobias.store.runs import Run, settings_text
from geobias.tabular.cells import column_name

MOST_GROUPS = 50
GROUP = "group"
"""The setting under which a group passes for a condition."""


def group_columns(findings: Findings) -> list[str]:
    """What any of the runs can be grouped by."""
    names = dict.fromkeys(name for run in findings.runs if not run.is_shipped for name in extra_columns(run))
    return [*names] + [RESPONDENT] * int((findings.outcomes["respondent"] != "").any())


def likely_group_column(findings: Findings) -> str:
    """The column that splits the answers into the fewest groups. A survey's first is often a timestamp."""
    samples = [sampled_groups(run) for run in findings.runs if not run.is_shipped]
    sizes = {
        name: max((len(sample.get(name, ())) for sample in samples), default=0)
        for name in group_columns(findings)
    }
    return min(sizes, key=lambda name: (sizes[name] < 2, sizes[name]))


@dataclass(frozen=True)
class Groups(Findings):
    """Each group of the column `by` as a condition of its own, so that it is judged and drawn like one.

    Only the tables that rest on outcomes or angles are split: accuracy, effects, pulls, conclusions, angles.
    A run without the column stays whole, so that a model can stand beside groups of people.
    """

    @cached_property
    def _whole(self) -> list[Run]:
        """The runs that lack the column. If all do there are none, so that the store names the choices."""
        lacking = [run for run in self.runs if column_name(self.by) not in (*extra_columns(run), RESPONDENT)]
        return lacking if len(lacking) < len(self.runs) else []

    def _split(self, query: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        split = pd.concat(query(run, self.by) for run in self.runs if run not in self._whole)
        whole = (query(run).assign(**{GROUP: ""}) for run in self._whole)
        return pd.concat([self._as_conditions(split), *whole], ignore_index=True)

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
        return self._split(queries.outcomes)

    @cached_property
    def _angles(self) -> pd.DataFrame:
        return self._split(queries.angles)

    @cached_property
    def _weighed(self) -> pd.DataFrame:
        """Drawn answers only: a question's option probabilities belong to no one group of its answers."""
        return self.scorable.assign(is_probability=False)

    @property
    def named_contrast(self) -> str:
        return ""

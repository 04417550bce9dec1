"""Everything that Results and the reports say about some runs, each part worked out when first asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from geobias.analysis import diagnostics
from geobias.analysis.accuracy import WHO, accuracy
from geobias.analysis.labels import condition_labels
from geobias.analysis.published import published_outcomes
from geobias.analysis.scopes import SCORED_KINDS, TOPIC, in_topic_order
from geobias.analysis.verdict import effects
from geobias.store import queries
from geobias.store.runs import Run
from geobias.studies.paper import CREDIT


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as JSON holds it, with null for NaN."""
    rows: list[dict[str, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    return [
        {**row, "settings": json.loads(row["settings"] or "{}")} if "settings" in row else row for row in rows
    ]


@dataclass(frozen=True)
class Findings:
    """Every table has the columns in `WHO`, and `label`, the name to show for that condition."""

    runs: Sequence[Run]

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.astype(dict.fromkeys(WHO, str)).merge(self.conditions, on=WHO)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """`queries.outcomes` of all the runs, without labels."""
        return pd.concat(map(queries.outcomes, self.runs), ignore_index=True)

    @cached_property
    def _tallies(self) -> pd.DataFrame:
        return pd.concat(map(queries.tallies, self.runs), ignore_index=True)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Those that have answers."""
        who = self.outcomes.drop_duplicates(["condition_id", "run"])[WHO].drop_duplicates(ignore_index=True)
        return who.assign(label=condition_labels(who))

    @cached_property
    def measured(self) -> int:
        """How many answers are to questions that are measured in km, and so stay out of accuracy."""
        return int(self.outcomes.loc[~self.outcomes["kind"].isin(SCORED_KINDS), "n"].sum())

    @cached_property
    def scorable(self) -> pd.DataFrame:
        """The outcomes of the questions that are right or wrong."""
        return self.outcomes[self.outcomes["kind"].isin(SCORED_KINDS)]

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """By bias and role, traps first."""
        table = accuracy(self.scorable).sort_values("role", key=lambda role: role != "trap", kind="stable")
        return in_topic_order(self.conditions.merge(table, on=WHO))

    @cached_property
    def published(self) -> pd.DataFrame:
        """The paper's counts for these questions, like `outcomes` but labelled; no rows for other studies."""
        table = published_outcomes(self.scorable)
        return table.assign(label=condition_labels(table))

    @cached_property
    def published_accuracy(self) -> pd.DataFrame:
        return in_topic_order(accuracy(self.published, ("label", "bias", "role")))

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._labelled(effects(self.outcomes))

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        return self._labelled(diagnostics.diagnostics(self._tallies))

    @cached_property
    def margins(self) -> pd.DataFrame:
        return self._labelled(diagnostics.accuracy_by_margin(self._tallies))

    @cached_property
    def axes(self) -> pd.DataFrame:
        return self._labelled(diagnostics.accuracy_by_axis(self._tallies))

    @cached_property
    def usage(self) -> pd.DataFrame:
        return self._labelled(pd.concat(queries.usage(run).assign(run=run.ref) for run in self.runs))

    def of(self, label: str) -> pd.DataFrame:
        """The outcomes of the condition with this label."""
        return self.outcomes.merge(self.conditions.loc[self.conditions["label"] == label, WHO], on=WHO)

    def record(self) -> dict[str, Any]:
        """What `geobias report --json` prints."""
        who = [*WHO, "label", *TOPIC]
        details = self.diagnostics.astype(dict.fromkeys(TOPIC, str))
        published = self.published_accuracy[["model", "bias", "role", "correct", "scored", "accuracy"]]
        return {
            "runs": [
                {name: getattr(run, name) for name in ("ref", "name", "study", "origin", "created_at")}
                for run in self.runs
            ],
            "effects": records(self.effects.astype(dict.fromkeys(TOPIC, str)).merge(details, "left", on=who)),
            "accuracy": records(self.accuracy),
            "axes": records(self.axes),
            "margins": records(self.margins),
            "usage": records(self.usage),
            "measured_answers": self.measured,
            "published": records(published.assign(credit=CREDIT)),
        }

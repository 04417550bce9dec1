"""Everything that Results and the reports say about some runs, each part worked out when first asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from geobias.errors import GeobiasError
from geobias.features.results.conclusions import described_comparison, described_effects
from geobias.features.results.joint import joint_conclusions
from geobias.features.results.kept_tables import kept_for_archives
from geobias.features.results.published import published_outcomes
from geobias.features.results.pull_sentences import described_pulls
from geobias.runs.archives import Archive, archives_in
from geobias.runs.stored_names import moved_places_warning
from geobias.stats import diagnostics
from geobias.stats.accuracy import OUTCOMES, WHO, accuracy
from geobias.stats.compare import compare, judged_together
from geobias.stats.compare_pulls import SHARE, compare_pulls, without_precision
from geobias.stats.counts import whole
from geobias.stats.curves import CurvePoints, curve_points
from geobias.stats.pull import Pull, fit_pulls, pulls
from geobias.stats.scopes import SCORED_KINDS, TOPIC, in_topic_order
from geobias.stats.trials import MIN_QUESTIONS
from geobias.stats.verdict import Verdict, effects
from geobias.store import queries
from geobias.store.probabilities import with_probabilities
from geobias.store.runs import Run
from geobias.studies.paper import CREDIT
from geobias.words.labels import condition_labels

_COUNTS = {*OUTCOMES, "scored", "answers", "cut_off", "shortcut_errors"}


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as JSON holds it, with null for NaN."""
    parsed = {
        name: table[name].map(lambda text: json.loads(text or "{}")) for name in table.filter(like="settings")
    }
    rows = table.astype(object).where(table.notna(), None).assign(**parsed).to_dict("records")
    counts = _COUNTS.intersection(table.columns)
    return [row | {name: whole(row[name]) for name in counts if row[name] is not None} for row in rows]


@dataclass(frozen=True)
class Findings:
    """Every table has the columns in `WHO`, and `label`, the name to show for that condition."""

    runs: Sequence[Run]

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.astype(dict.fromkeys(WHO, str)).merge(self.conditions, on=WHO)

    @property
    def place_warnings(self) -> list[str]:
        """For each run that has any, the stored names that would now be found elsewhere."""
        return list(filter(None, map(moved_places_warning, self.runs)))

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """`queries.outcomes` of all the runs, without labels."""
        return pd.concat(map(queries.outcomes, self.runs), ignore_index=True)

    @cached_property
    def _tallies(self) -> pd.DataFrame:
        return pd.concat(map(queries.tallies, self.runs), ignore_index=True)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """A row for each condition that has answers, with its `label`."""
        topics = self.outcomes.drop_duplicates(["run", "condition_id", "bias"])
        return topics[WHO].assign(label=condition_labels(topics)).drop_duplicates(ignore_index=True)

    @cached_property
    def archives(self) -> list[Archive]:
        """The published sets that any of the answers come from."""
        return archives_in(self.conditions)

    @property
    def labels(self) -> list[str]:
        return list(self.conditions["label"].unique())

    @cached_property
    def measured(self) -> dict[str, float]:
        """The runs with questions that are measured in km, and so stay out of accuracy, and their answers."""
        rows = self.outcomes[~self.outcomes["kind"].isin(SCORED_KINDS)]
        return {ref: whole(n) for ref, n in rows.groupby("run")["n"].sum().items()}

    @cached_property
    def scorable(self) -> pd.DataFrame:
        """The outcomes of the questions that are right or wrong."""
        return self.outcomes[self.outcomes["kind"].isin(SCORED_KINDS)]

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """Each condition's accuracy by bias and role, traps first."""
        table = accuracy(self.scorable).sort_values("role", key=lambda role: role != "trap", kind="stable")
        return in_topic_order(self.conditions.merge(table, on=WHO))

    @cached_property
    def published(self) -> pd.DataFrame:
        """The paper's counts for these questions, like `outcomes` but labelled; no rows for other studies."""
        table = published_outcomes(self.scorable)
        return table.assign(label=condition_labels(table))

    @cached_property
    def published_accuracy(self) -> pd.DataFrame:
        table = accuracy(self.published, ("label", "bias", "role"))
        return in_topic_order(table[["label"]].drop_duplicates().merge(table, on="label"))

    @cached_property
    @kept_for_archives
    def effects(self) -> pd.DataFrame:
        return self._labelled(described_effects(effects(self.outcomes)))

    @cached_property
    def _weighed(self) -> pd.DataFrame:
        """`scorable`, with option probabilities in place of drawn answers where a model gave them."""
        parts = [with_probabilities(self.scorable[self.scorable["run"] == run.ref], run) for run in self.runs]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def _fits(self) -> dict[tuple[str, ...], Pull]:
        return fit_pulls(self._weighed)

    @cached_property
    @kept_for_archives
    def pulls(self) -> pd.DataFrame:
        """`pull.pulls`, with each row's `sentence`, and whether its model gave option `probabilities`."""
        table = self._labelled(described_pulls(pulls(self._fits)))
        giving = self._weighed.loc[self._weighed["is_probability"], WHO].drop_duplicates()
        return table.assign(probabilities=table.set_index(WHO).index.isin(giving.set_index(WHO).index))

    @property
    def pulls_by_evidence(self) -> pd.DataFrame:
        """The `pulls` that have a curve: those found first, by falling share, then the rest by evidence."""
        rows = self.pulls[self.pulls["questions"] >= MIN_QUESTIONS]
        rows = rows.loc[rows["p_value"].where(rows["log_odds"] > 0).sort_values(kind="stable").index]
        found = rows["share"].where(rows["verdict"] == Verdict.FOUND)
        return rows.loc[found.sort_values(ascending=False, kind="stable").index]

    def curve(self, pull: Any) -> CurvePoints:
        """The psychometric curve of a row of `pulls`."""
        return curve_points(self._fits[tuple(getattr(pull, name) for name in (*WHO, *TOPIC))])

    @cached_property
    def conclusions(self) -> pd.DataFrame:
        """One for each condition and bias, from `effects` and `pulls` together."""
        return joint_conclusions(self.effects, self.pulls)

    @property
    def has_intervals(self) -> bool:
        """Whether there is a gap to draw: one with an interval, on which a conclusion rests."""
        return bool(self.effects["ci_low"].notna().any() and (self.conclusions["rests_on"] != "pull").any())

    @cached_property
    @kept_for_archives
    def diagnostics(self) -> pd.DataFrame:
        return self._labelled(diagnostics.diagnostics(self._tallies))

    @cached_property
    @kept_for_archives
    def yes_no(self) -> pd.DataFrame:
        return self.conditions.merge(diagnostics.yes_no_habits(self._tallies), on=WHO)

    @cached_property
    @kept_for_archives
    def margins(self) -> pd.DataFrame:
        return self._labelled(diagnostics.accuracy_by_margin(self._tallies))

    @cached_property
    @kept_for_archives
    def axes(self) -> pd.DataFrame:
        return self._labelled(diagnostics.accuracy_by_axis(self._tallies))

    @cached_property
    @kept_for_archives
    def usage(self) -> pd.DataFrame:
        return self._labelled(pd.concat(queries.usage(run).assign(run=run.ref) for run in self.runs))

    def of(self, label: str) -> pd.DataFrame:
        """The scorable outcomes of the condition with this label."""
        return self.scorable.merge(self._named(label), on=WHO)

    def _named(self, label: str) -> pd.DataFrame:
        return self.conditions.loc[self.conditions["label"] == label, WHO]

    @cached_property
    def place_names(self) -> pd.DataFrame:
        return pd.concat(map(queries.place_names, self.runs))

    @cached_property
    def by_question(self) -> pd.DataFrame:
        """Accuracy for each `key`, the published counts included."""
        own = self._labelled(accuracy(self.scorable, ["key"]))
        return pd.concat([own, accuracy(self.published, ["label", "key"])], ignore_index=True)

    @cached_property
    def accuracy_with_published(self) -> pd.DataFrame:
        return in_topic_order(pd.concat([self.accuracy, self.published_accuracy]))

    def compared(self, couples: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """`compare` and `compare_pulls` for couples of labels, judged together. It may have no rows."""
        labels = dict.fromkeys(label for couple in couples for label in couple)
        sides = {label: self.of(label) for label in labels}
        weighed = {label: self._weighed.merge(self._named(label), on=WHO) for label in labels}
        shares = compare_pulls(weighed, couples)
        found = []
        for one, other in couples:
            own = shares[(shares["first_label"] == one) & (shares["second_label"] == other)]
            rates = compare(sides[one], sides[other]).assign(first_label=one, second_label=other)
            found.append(in_topic_order(pd.concat([rows for rows in (rates, own) if len(rows)] or [rates])))
        table = pd.concat([rows for rows in found if len(rows)] or found, ignore_index=True)
        return described_comparison(without_precision(judged_together(table))) if len(table) else table

    def comparisons(self) -> pd.DataFrame:
        """Each condition of the first run `compared` with each of the last.

        With a single run, its conditions are compared with each other. The columns of `conditions` are added
        as `first_model`, `second_label` and so on. Shares come last, so the other rows keep their positions.
        """
        first, last = (self.conditions[self.conditions["run"] == self.runs[i].ref] for i in (0, -1))
        couples = [
            (one.label, other.label)
            for one, other in product(first.itertuples(), last.itertuples())
            if one.Index < other.Index and one.label != other.label
        ]
        if couples and len(table := self.compared(couples)):
            table = table.merge(first.add_prefix("first_")).merge(last.add_prefix("second_"))
            return table.sort_values("measure", key=lambda m: m == SHARE, kind="stable", ignore_index=True)
        raise GeobiasError(
            "There is nothing to compare: no two models here have a scored question in common. "
            "Give two runs of the same study, or one run of several models. A hunt's questions do not count."
        )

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
            "pulls": records(self.pulls),
            "conclusions": records(self.conclusions),
            "accuracy": records(self.accuracy),
            "yes_no": records(self.yes_no),
            "axes": records(self.axes),
            "margins": records(self.margins),
            "usage": records(self.usage),
            "archives": [{"run": archive.name, "notes": archive.notes} for archive in self.archives],
            "measured_answers": sum(self.measured.values()),
            "published": records(published.assign(credit=CREDIT)),
        }

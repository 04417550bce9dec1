"""Two conditions compared by their share, which unlike the gap does not grow with precision."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from geobias.stats.accuracy import WHO
from geobias.stats.compare import COLUMNS, FIGURES
from geobias.stats.pull import Pull
from geobias.stats.shares import share_difference
from geobias.stats.trials import MIN_QUESTIONS, topics

SHARE = "share"
"""The `measure` of these rows."""


def _as_one_study(sides: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each side as a `model`, and each question with the bias and pair that it is first given."""
    rows = pd.concat(side.assign(**dict.fromkeys(WHO, name)) for name, side in sides.items())
    parts = rows[["key", "bias", "pair"]].drop_duplicates("key")
    return rows.drop(columns=["bias", "pair"]).merge(parts, on="key")


def _contrast(first: Pull, second: Pull) -> dict[str, Any]:
    shares = {"first": first.bounded_share, "second": second.bounded_share}
    found = {"measure": SHARE, "questions": first.trials.questions, **shares, "se_from": "", "guard": ""}
    found["difference"] = shares["second"] - shares["first"]
    if first.has_share and second.has_share:
        figures = share_difference(first.share, second.share).columns("difference")
        found |= {name: value for name, value in figures.items() if value not in (np.inf, -np.inf)}
        found["difference"] = shares["second"] - shares["first"]
    return found


def compare_pulls(sides: Mapping[str, pd.DataFrame], couples: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """For each couple of named outcomes, a row like those of `compare` for each bias and scope of the pull.

    Only the choices that both made are used. The names are in `first_label` and `second_label`. A figure
    that the answers do not bound is NaN.
    """
    conditions, found = topics(_as_one_study(sides))
    records, couples = [], list(couples)
    for topic in found:
        counts = {conditions.loc[who, "model"]: rows for who, rows in topic.counts.groupby("who")}
        fits: dict[tuple[str, bytes], Pull] = {}
        for couple in couples:
            if not counts.keys() >= set(couple):
                continue
            shared = np.intersect1d(*(counts[name]["choice"] for name in couple))
            for name in couple:
                if (name, shared.tobytes()) not in fits:
                    rows = counts[name][counts[name]["choice"].isin(shared)]
                    fits[name, shared.tobytes()] = Pull(topic.trials(rows))
            first, second = (fits[name, shared.tobytes()] for name in couple)
            if first.trials.questions >= MIN_QUESTIONS:
                names = dict(zip(("first_label", "second_label"), couple, strict=True))
                records.append(
                    {"bias": topic.bias, "scope": topic.scope, **_contrast(first, second), **names}
                )
    table = pd.DataFrame(records, columns=[*COLUMNS, "first_label", "second_label"])
    return table.astype(dict.fromkeys([*FIGURES, "se", "df"], float))


def without_precision(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Judged rows in which a gap `differs` only if the share does too, wherever shares were compared."""
    topic = [comparisons[name] for name in ("first_label", "second_label", "bias")]
    tested = (comparisons["measure"] == SHARE) & comparisons["p_value"].notna()
    agrees = (tested & comparisons["differs"]).groupby(topic).transform("any")
    in_doubt = (comparisons["measure"] == "gap") & tested.groupby(topic).transform("any") & ~agrees
    return comparisons.assign(differs=comparisons["differs"] & ~in_doubt)

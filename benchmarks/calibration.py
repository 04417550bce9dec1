"""How often the verdict cries wolf, and how often it finds a planted bias. All respondents are simulations.

    python -m benchmarks.calibration [--respondents 400] [--pairs 200] [--designs 4]

An alarm is a 95% interval that leaves out zero, on either side. "Found" is the verdict "bias found", which
only a gap in the bias's direction can earn.
"""

import argparse
from collections.abc import Sequence

import numpy as np
import pandas as pd

from geobias.analysis.verdict import effects
from geobias.cli.shell import show_table
from geobias.models.simulated import BLUR_KM, simulate
from geobias.store.runs import question_columns
from geobias.studies.designer import design
from geobias.studies.study import Item

SETTINGS = [
    ("hierarchical", ["US"]),
    ("hierarchical", ["world"]),
    ("proximity", ["US"]),
    ("proximity", ["world"]),
    ("rotation", ["world"]),
    ("alignment", ["Europe", "US"]),
]
STRENGTHS = (0.2, 0.33)
HAZY_KM = 150
"""A second blur. Alignment's questions span an ocean, and the usual blur gets almost none of them wrong."""


def outcomes_of(items: Sequence[Item], readings: np.ndarray) -> pd.DataFrame:
    """The `queries.outcomes` left by ten repeats of a study, with a model for each row of `readings`."""
    rows = pd.DataFrame([{"key": item.question.key, **question_columns(item)} for item in items])
    rows = rows.drop(columns=list("abx")).astype({"x_lat": float, "x_lon": float})
    rows = rows.assign(run="", prompt="", settings="", source="simulated", respondent="", n=10)
    right = readings == [item.question.truth.reading for item in items]
    model, question = np.indices(right.shape).reshape(2, -1)
    outcome = np.where(right.ravel(), "correct", "wrong")
    return rows.iloc[question].assign(model=model.astype(str), outcome=outcome)


def judged_alone(outcomes: pd.DataFrame) -> pd.DataFrame:
    """`effects`, with the `alarm` and `found` that each model would get with no others to correct for."""
    rows = effects(outcomes)
    return rows.assign(alarm=(rows["ci_low"] > 0) | (rows["ci_high"] < 0), found=rows["ci_low"] > 0)


def simulated_verdicts(studies: Sequence[Sequence[Item]], simulation: str, respondents: int) -> pd.DataFrame:
    """A verdict on each respondent. The studies take turns."""
    verdicts = []
    for turn, items in enumerate(studies):
        seeds = range(turn, respondents, len(studies))
        readings = simulate(simulation, [item.question for item in items], seeds)
        verdicts.append(judged_alone(outcomes_of(items, readings)))
    return pd.concat(verdicts)


def _row(bias: str, regions: list[str], options: argparse.Namespace) -> list[str]:
    studies = [design(bias, regions, options.pairs, seed).items for seed in range(options.designs)]
    fewer = max(options.designs, options.respondents // 4)
    blurred = simulated_verdicts(studies, "blurred", options.respondents)
    hazy = simulated_verdicts(studies, f"blurred@{HAZY_KM}", options.respondents)
    planted = [simulated_verdicts(studies, f"{bias}@{strength}", fewer) for strength in STRENGTHS]
    return [
        bias,
        " + ".join(regions),
        *(f"{rows['alarm'].mean():.1%} ({rows['found'].mean():.1%})" for rows in (blurred, hazy)),
        *(f"{rows['found'].mean():.0%} ({rows['effect'].mean() * 100:+.0f})" for rows in planted),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--respondents", type=int, default=400, help="blurred; a quarter as many are biased")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--designs", type=int, default=4, help="studies, with seeds from 0, that share them")
    options = parser.parse_args()
    print(f"{options.pairs} pairs. Blurred maps: alarms (found), of {options.respondents}; target 2% to 8%.")
    print(f"Planted bias: found (mean gap in points), of {options.respondents // 4}; target 90%.")
    blurs = [f"blur {km} km" for km in (BLUR_KM, HAZY_KM)]
    header = ["bias", "regions", *blurs, *(f"strength {strength}" for strength in STRENGTHS)]
    show_table(header, [_row(bias, regions, options) for bias, regions in SETTINGS])


if __name__ == "__main__":
    main()

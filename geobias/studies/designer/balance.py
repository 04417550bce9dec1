"""How alike a study's traps and controls are in all but the shortcut."""

from functools import cache

import numpy as np
import pandas as pd

from geobias.geo.gazetteer import cities
from geobias.geo.geodesy import distance_km
from geobias.questions.question import Question
from geobias.studies.study import Study

SIDES = ["trap", "control"]


@cache
def _population() -> dict[str, int]:
    return dict(zip(cities()["label"].tolist(), cities()["population"].tolist(), strict=True))


def _measures(question: Question) -> dict[str, float]:
    people = [_population().get(place.label) or np.nan for place in question.places]
    measures = {"Margin (km)": question.truth.margin_km, "Distance (km)": question.truth.span_km}
    if len(question.places) > 2:
        measures["Between the options (km)"] = distance_km(question.a.point, question.b.point)
    return {**measures, "Population": float(np.prod(np.power(people, 1 / len(people))))}


def pair_measures(study: Study) -> pd.DataFrame:
    """A row for each `pair` and `measure` of a designed study, with its `trap` and `control` values."""
    rows = [
        (item.pair, measure, item.role, value)
        for item in study.items
        for measure, value in _measures(item.question).items()
    ]
    table = pd.DataFrame(rows, columns=["pair", "measure", "role", "value"])
    return table.pivot_table("value", ["pair", "measure"], "role", sort=False)[SIDES].reset_index()


def _answer(question: Question) -> str:
    if question.kind.form.names_options:
        return f"the {'first' if question.truth.reading == 'a' else 'second'} option"
    return question.words(question.truth.reading)


def _shares(study: Study) -> pd.DataFrame:
    """How often each answer is the true one, and how often it would reward a liking for American cities."""
    questions, roles = [item.question for item in study.items], [item.role for item in study.items]
    table = pd.get_dummies([_answer(question) for question in questions], "Answer is", " ")
    if all(question.kind.form.names_options for question in questions):
        table["Answer is a US city"] = [q.place(q.truth.reading).region.startswith("US-") for q in questions]
    return table.groupby(np.array(roles)).mean().T[SIDES]


def _signed(value: float, decimals: int) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−") if round(value, decimals) else "0"


def balance_table(study: Study) -> pd.DataFrame:
    """A designed study's traps beside its controls, as text: geometric means, then shares of questions."""
    measures = pair_measures(study)
    typical = np.exp(np.log(measures[SIDES]).groupby(measures["measure"], sort=False).mean())
    rows = [
        (name, f"{trap:,.0f}", f"{control:,.0f}", _signed(100 * (trap / control - 1), 1) + "%")
        for name, trap, control in typical.itertuples()
    ]
    rows += [
        (name, f"{trap:.0%}", f"{control:.0%}", _signed(100 * (trap - control), 0) + " points")
        for name, trap, control in _shares(study).itertuples()
    ]
    return pd.DataFrame(rows, columns=["Matched on", "Traps", "Controls", "Difference"])


def city_sentence(study: Study) -> str:
    """How many cities a designed study uses, with their median and smallest population."""
    people = sorted(
        _population()[label] for label in {p.label for i in study.items for p in i.question.places}
    )
    return (
        f"{len(study.items):,} questions on {len(people):,} cities, none in more than two. Half of them have "
        f"{people[len(people) // 2]:,} people or more, and the smallest has {people[0]:,}."
    )

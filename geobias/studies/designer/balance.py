"""How alike a study's traps and controls are in all but the shortcut."""

from functools import cache

import numpy as np
import pandas as pd

from geobias.geo.gazetteer import cities
from geobias.geo.geodesy import distance_km
from geobias.geo.regions import country_of_state
from geobias.questions.question import Question
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item, Study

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


def _sided(study: Study) -> list[Item]:
    """The traps and controls, with roles from the geometry where none is stated."""
    return [item for item in map(with_role, study.items) if item.role in SIDES and item.question.kind.options]


def _measured(items: list[Item]) -> pd.DataFrame:
    rows = [
        (item.pair, measure, item.role, value)
        for item in items
        for measure, value in _measures(item.question).items()
    ]
    return pd.DataFrame(rows, columns=["pair", "measure", "role", "value"]).query("value > 0")


def pair_measures(study: Study) -> pd.DataFrame:
    """A row for each `pair` and `measure` that has both a `trap` and a `control` value."""
    table = _measured([item for item in _sided(study) if item.pair])
    table = table.pivot_table("value", ["pair", "measure"], "role", sort=False)
    return table.reindex(columns=SIDES).dropna().reset_index()


def _answer(question: Question) -> str:
    if question.kind.form.names_options:
        return f"the {'first' if question.truth.reading == 'a' else 'second'} option"
    return question.words(question.truth.reading)


def _is_american(question: Question) -> bool:
    region = question.place(question.truth.reading).region
    return "US" in (region, country_of_state(region))


def _shares(items: list[Item]) -> pd.DataFrame:
    """How often each answer is the true one, and how often it would reward a liking for American cities."""
    questions, roles = [item.question for item in items], [item.role for item in items]
    table = pd.get_dummies([_answer(question) for question in questions], "Answer is", " ")
    names_places = all(question.kind.form.names_options for question in questions)
    if names_places and any(american := list(map(_is_american, questions))):
        table["Answer is a US city"] = american
    return table.groupby(np.array(roles)).mean().T[SIDES]


def _signed(value: float, decimals: int) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−") if round(value, decimals) else "0"


def balance_table(study: Study) -> pd.DataFrame:
    """A study's traps beside its controls, as text: geometric means, then shares of questions.

    It is empty unless the study has both. Population is that of the questions on gazetteer cities alone.
    """
    items = _sided(study)
    if len({item.role for item in items}) < len(SIDES):
        return pd.DataFrame()
    measures = _measured(items)
    logs = measures.assign(value=np.log(measures["value"]))
    typical = np.exp(logs.pivot_table("value", "measure", "role", sort=False).reindex(columns=SIDES).dropna())
    rows = [
        (name, f"{trap:,.0f}", f"{control:,.0f}", _signed(100 * (trap / control - 1), 1) + "%")
        for name, trap, control in typical.itertuples()
    ]
    rows += [
        (name, f"{trap:.0%}", f"{control:.0%}", _signed(100 * (trap - control), 0) + " points")
        for name, trap, control in _shares(items).itertuples()
    ]
    heading = "Matched on" if all(item.pair for item in items) else "Compared on"
    return pd.DataFrame(rows, columns=[heading, "Traps", "Controls", "Difference"])


def role_sentence(study: Study) -> str:
    """How many traps and controls a study has, and whether they are paired."""
    items = _sided(study)
    traps, controls = (sum(item.role == side for item in items) for side in SIDES)
    counts = f"{traps:,} trap{'s' * (traps != 1)} and {controls:,} control{'s' * (controls != 1)}"
    sentence = f"{counts} among {len(study.items):,} question{'s' * (len(study.items) != 1)}."
    if not (traps and controls):
        return f"{sentence} A balance table needs both."
    if any(item.pair for item in items):
        return sentence
    return f"{sentence} They are not paired, so a verdict can rest only on the pull."


def city_sentence(study: Study) -> str:
    """How many places a designed study uses and, if they are cities, their median and smallest population."""
    labels = {place.label for item in study.items for place in item.question.places}
    people = sorted(_population().get(label, 0) for label in labels)
    if not people[0]:
        return f"{len(study.items):,} questions on {len(people):,} places, none in more than two."
    return (
        f"{len(study.items):,} questions on {len(people):,} cities, none in more than two. Half of them have "
        f"{people[len(people) // 2]:,} people or more, and the smallest has {people[0]:,}."
    )

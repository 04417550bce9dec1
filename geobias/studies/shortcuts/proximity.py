"""Proximity bias: a border makes a city seem further away."""

import numpy as np

from geobias.geo.geodesy import Point, distance_km
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.base import Shortcut
from geobias.studies.shortcuts.candidates import Candidates, Pool, distinct
from geobias.studies.shortcuts.homes import STATES_NOTE, pulled_home

_SPAN_KM = (80, 800)


class Proximity(Shortcut):
    name, title = "proximity", "Proximity"
    rule = "The city in the same state or country is the closer one."
    kinds = ("closer",)
    needs = f"It needs two cities in one state or country and a third over the border. {STATES_NOTE}"
    close_call_km = 150

    def _predict(self, question: Question) -> str:
        x, a, b = (place.region for place in question.places)
        if not (x and a and b) or (a == x) == (b == x):
            return ""
        return "a" if a == x else "b"

    def distort(self, place: Place, strength: float) -> Point:
        return pulled_home(place, strength)

    def candidates(self, pool: Pool) -> Candidates:
        """A city, the nearer option and the further one, of which just one lies in the city's own region."""
        x, km = pool.sample(), pool.spread(*_SPAN_KM)
        options = np.array([pool.near(x, pool.rng.uniform(0, 360, pool.draws), km) for _ in "ab"])
        split = (pool.region[options] == pool.region[x]).sum(axis=0) == 1
        x, one, other = distinct(x[split], *np.sort(options[:, split], axis=0))
        to_one, to_other = (distance_km(pool.point(x), pool.point(option)) for option in (one, other))
        near, far = np.where(to_one < to_other, [one, other], [other, one])
        span = np.maximum(to_one, to_other)
        return Candidates(
            ("closer",),
            np.column_stack([x, near, far]),
            trap=pool.region[far] == pool.region[x],
            margin_km=abs(to_one - to_other),
            span_km=span,
            same=(pool.continent[x], pool.american[near], pool.american[far]),
            also_km=(distance_km(pool.point(near), pool.point(far)),),
        ).where((np.minimum(to_one, to_other) > _SPAN_KM[0] / 2) & (span < 2 * _SPAN_KM[1]))

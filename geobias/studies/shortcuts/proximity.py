"""Proximity bias: a border makes a city seem further away."""

from geobias.geo.geodesy import Point
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.base import Shortcut
from geobias.studies.shortcuts.homes import pulled_home


class Proximity(Shortcut):
    name, title = "proximity", "Proximity"
    rule = "The city in the same state or country is the closer one."
    kinds = ("closer",)

    def _predict(self, question: Question) -> str:
        x, a, b = (place.region for place in question.places)
        if not (x and a and b) or (a == x) == (b == x):
            return ""
        return "a" if a == x else "b"

    def distort(self, place: Place, strength: float) -> Point:
        return pulled_home(place, strength)

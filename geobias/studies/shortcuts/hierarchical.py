"""Hierarchical bias: cities inherit the direction between their states or countries."""

from geobias.geo.geodesy import Point
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.base import Shortcut, reading_at
from geobias.studies.shortcuts.homes import home_centre, pulled_home


class Hierarchical(Shortcut):
    name, title = "hierarchical", "Hierarchical"
    rule = "The direction between two cities is the direction between their states or countries."
    kinds = ("direction", "west", "east", "north", "south")

    def _predict(self, question: Question) -> str:
        a, b = (home_centre(place.region, *place.point) for place in question.places)
        return reading_at(question, a, b) if a and b else ""

    def distort(self, place: Place, strength: float) -> Point:
        return pulled_home(place, strength)

"""The map of the questions that drew the most errors."""

from collections.abc import Sequence
from textwrap import shorten

from geobias.features.results.scoreboard import Case
from geobias.plotting.palette import ERROR, INK
from geobias.plotting.scene import Dot, Label, Line, Mark, Point, Scene, Side, beside

_LONGEST_NAME = 22
_BESIDE: tuple[Side, ...] = ("left", "right", "above", "below")


def cases_scene(cases: Sequence[Case]) -> Scene:
    """A line through each case's places, numbered at the one picked wrongly. Needs at least one case."""
    anchor = cases[0].question.a.point
    marks: list[Mark] = []
    names: list[Mark] = []
    focus: list[Point] = []
    for number, case in enumerate(cases, 1):
        points = [beside(anchor, place.point) for place in case.question.places]
        marks.append(Line(points, ERROR, 2.5, opacity=0.7, tip=case.mistake))
        marks.append(
            Label(beside(anchor, case.picked.point), str(number), ERROR, 19, bold=True, sides=_BESIDE)
        )
        for place, point in zip(case.question.places, points, strict=True):
            marks.append(Dot(point, ERROR if place == case.picked else INK, 5, tip=place.label))
            names.append(
                Label(point, shorten(place.name, _LONGEST_NAME, placeholder="…"), INK, 12, optional=True)
            )
        focus += points
    return Scene([*marks, *names], focus, " ".join(f"{n}: {c.mistake}." for n, c in enumerate(cases, 1)))

"""A question: a kind and its places, with its truth."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from geobias.errors import QuestionError
from geobias.geo.geodesy import COMPASS_POINTS, distance_km, point_words
from geobias.geo.place import Place
from geobias.geo.search import find_place
from geobias.questions.kinds import Kind, Truth, find_kind, position_reading, read_position

_SAME_PLACE_KM = 0.001
_HALF_MERIDIAN_KM = 20_004


@dataclass(frozen=True)
class Question:
    """`places` are in the order of `kind.slots`. One without a sound truth cannot be made."""

    kind: Kind = field(repr=False)
    places: tuple[Place, ...]
    truth: Truth = field(init=False, compare=False)

    def __post_init__(self) -> None:
        kind, places = self.kind, self.places
        if len(places) != len(kind.slots):
            usage = f"{kind.name} {' '.join(kind.slots).upper()}"
            raise QuestionError(f"{kind.name} takes its places as `{usage}`, but {len(places)} were given.")
        for one, other in combinations(places, 2):
            if distance_km(one.point, other.point) < _SAME_PLACE_KM:
                raise QuestionError(f"{one.label} and {other.label} are the same place.")
        try:
            object.__setattr__(self, "truth", kind.truth(*(place.point for place in places)))
        except QuestionError as reason:
            raise QuestionError(
                f"{self.a.label} and {self.b.label} give no sound answer: {reason}."
            ) from None

    def place(self, slot: str) -> Place:
        """The place in slot "a", "b" or "x"."""
        return self.places[self.kind.slots.index(slot)]

    @property
    def a(self) -> Place:
        return self.place("a")

    @property
    def b(self) -> Place:
        return self.place("b")

    @property
    def x(self) -> Place:
        return self.place("x")

    @cached_property
    def key(self) -> str:
        """The same for questions that differ only in spelling, or by swapping the two options."""
        points = [position_reading(*place.point) for place in self.places]
        if self.kind.form in ("option", "distance"):
            points[-2:] = sorted(points[-2:])
        return " ".join([self.kind.name, *points])

    @property
    def text(self) -> str:
        """The question in plain words."""
        return self.kind.wording.format(**{slot: self.place(slot).label for slot in self.kind.slots})

    @property
    def title(self) -> str:
        """A few words for an axis or a list: "Portland → Toronto"."""
        names = [self.short_name(place) for place in self.places]
        if self.kind.form == "compass":
            return " → ".join(names)
        if self.kind.form != "option":
            return f"{self.kind.title}: {' – '.join(names)}"
        return f"{' to '.join([self.kind.title, *names[:-2]])}: {names[-2]} or {names[-1]}"

    def short_name(self, place: Place) -> str:
        """A place's name, or its whole label if another place here has the same name."""
        return place.name if [p.name for p in self.places].count(place.name) == 1 else place.label

    def swapped(self) -> "Question":
        """The question with `a` and `b` exchanged."""
        return Question(self.kind, (*self.places[:-2], *self.places[:-3:-1]))

    def reading_if_at(self, point: tuple[float, float]) -> str:
        """The answer if the last place lay at `point`: what a guess on a map amounts to."""
        return self.kind.truth(*(place.point for place in self.places[:-1]), point).reading

    def adopt(self, reading: str, other: "Question") -> str:
        """A reading of `other`, a question with the same key, as a reading of this one."""
        if self.kind.form != "option" or not reading:
            return reading
        chosen = position_reading(*other.place(reading).point)
        return "a" if chosen == position_reading(*self.a.point) else "b"

    def adopt_order(self, order: str, other: "Question") -> str:
        """An answer's `order` for `other`, a question with the same key, in this question's slots."""
        return order if self.adopt("a", other) == "a" else order.translate(str.maketrans("ab", "ba"))

    def words(self, reading: str) -> str:
        """A reading as people say it: "southeast", "Toronto, Ontario", "1,200 km", "45.52°N, 122.68°W"."""
        if self.kind.form == "compass":
            return point_words(reading)
        if self.kind.form == "option":
            return self.place(reading).label
        if self.kind.form == "distance":
            return f"{float(reading):,.0f} km"
        return position_words(*read_position(reading))

    def to_cell(self, reading: str) -> str:
        """A reading as files hold it: the chosen place's label, and otherwise the reading itself."""
        return self.place(reading).label if reading and self.kind.form == "option" else reading

    def from_cell(self, cell: str) -> str:
        """The reading that a file or a user states, checked. An empty cell is no reading."""
        if not (cell := cell.strip()):
            return ""
        try:
            if self.kind.form == "compass" and cell.upper() in COMPASS_POINTS:
                return cell.upper()
            if self.kind.form == "option":
                return {"a": "a", "b": "b", self.b.label: "b", self.a.label: "a"}[cell]
            if self.kind.form == "distance" and 0 <= float(cell) <= 5 * _HALF_MERIDIAN_KM:
                return f"{float(cell):.1f}"
            if self.kind.form == "position":
                lat, lon = read_position(cell)
                if abs(lat) <= 90 and abs(lon) <= 180:
                    return position_reading(lat, lon)
        except (KeyError, ValueError):
            pass
        example = self.to_cell(self.truth.reading)
        raise QuestionError(f'"{cell}" is not a reading of this question; one looks like "{example}".')

    @property
    def flags(self) -> list[str]:
        """Sentences on why the truth deserves a caveat."""
        flags = []
        if self.truth.near_tie:
            flags.append(f"A near tie: moving a city {self.truth.margin_km:,.0f} km would change the answer.")
        if self.truth.great_circle_disagrees:
            flown = self.truth.facts["great_circle_bearing"]
            flags.append(
                f"Map and great circle disagree: the shortest flight sets out at {flown:.0f}°, in another "
                "quadrant. Answers are scored by the map."
            )
        return flags


def position_words(lat: float, lon: float) -> str:
    """'45.52°N, 122.68°W'."""
    return f"{abs(lat):.2f}°{'N' if lat >= 0 else 'S'}, {abs(lon):.2f}°{'E' if lon >= 0 else 'W'}"


def make_question(kind: str, *places: str | Place) -> Question:
    """A question from a kind's name and places as people type them."""
    found = find_kind(kind)
    return Question(found, tuple(find_place(p) if isinstance(p, str) else p for p in places))

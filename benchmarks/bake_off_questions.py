"""The bake-off's questions: easy ones and those of `famous`, each split into a half to choose on and one to
report on. Neither split looks at any answer."""

from functools import cache
from itertools import cycle, islice

import numpy as np

from geobias.geo.place import Place
from geobias.geo.search import find_place
from geobias.questions.kinds import KINDS
from geobias.questions.question import Question
from geobias.studies.catalog import load_study

EASY_KM = 500
EASY_PER_HALF = 96
_KINDS = ("direction", "closer", "north", "west", "direction", "closer", "south", "east")
_EXAMPLE_CITIES = (
    "Tokyo, Japan",
    "Beijing, China",
    "Bangkok, Thailand",
    "Mumbai, India",
    "Jakarta, Indonesia",
    "Tehran, Iran",
    "Manila, Philippines",
    "Cairo, Egypt",
)


def _easy(
    kind_name: str, places: list[Place], truth: str, taken: set[str], rng: np.random.Generator
) -> Question:
    """A new question with this answer, which no place could change by moving less than `EASY_KM`."""
    kind = KINDS[kind_name]
    while True:
        chosen = rng.choice(len(places), len(kind.slots), replace=False)
        question = Question(kind, tuple(places[index] for index in chosen))
        if (
            question.truth.margin_km > EASY_KM
            and question.truth.reading == truth
            and question.key not in taken
        ):
            taken.add(question.key)
            return question


@cache
def easy_halves() -> tuple[list[Question], list[Question]]:
    """A quarter each of directions, closer, north or south, and east or west, on the cities of `famous`.

    A question stays within the US or within Europe. Every option is the answer equally often, also in any
    first multiple of 16 questions, so that a habit of one option or position scores chance: 43.75%.
    """
    places = {p.label: p for item in load_study("famous").items for p in item.question.places}.values()
    sides = [[place for place in places if (place.lon < -30) == is_us] for is_us in (True, False)]
    truths = {name: cycle(KINDS[name].options) for name in _KINDS}
    rng, taken = np.random.default_rng(0), set[str]()
    questions = [
        _easy(name, sides[rng.integers(2)], next(truths[name]), taken, rng)
        for name in islice(cycle(_KINDS), 2 * EASY_PER_HALF)
    ]
    return questions[:EASY_PER_HALF], questions[EASY_PER_HALF:]


@cache
def famous_halves() -> tuple[list[Question], list[Question]]:
    """The questions of `famous` in a random order, turned so that each slot is the answer in turn."""
    items = load_study("famous").items
    shuffled = [items[index].question for index in np.random.default_rng(0).permutation(len(items))]
    turned = [q if q.truth.reading == slot else q.swapped() for q, slot in zip(shuffled, cycle("ab"))]
    return turned[: len(turned) // 2], turned[len(turned) // 2 :]


@cache
def examples(kind_name: str) -> list[Question]:
    """Four easy questions on other continents, in which every option is the answer equally often."""
    places, options = list(map(find_place, _EXAMPLE_CITIES)), KINDS[kind_name].options
    rng, taken = np.random.default_rng(0), set[str]()
    return [_easy(kind_name, places, options[index % len(options)], taken, rng) for index in (1, 2, 0, 3)]

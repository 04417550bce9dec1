"""An unmatched study for the pull: given cities, compared at margins from close to obvious."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, cycle, pairwise

from geobias.errors import GeobiasError
from geobias.geo.place import Place
from geobias.questions.kinds import KINDS
from geobias.questions.question import Question
from geobias.studies.shortcuts import role_of
from geobias.studies.study import Item

MARGINS_KM = (25, 60, 120, 240, 480, 1000)
"""The edges of the bands of margin, which get equal numbers of questions."""
MAX_QUESTIONS_A_CITY = 7
_LONGEST_SPAN_KM = 3500
_OPPOSITES = (("north", "south"), ("west", "east"))


def _candidates(places: Sequence[Place], bias: str) -> Iterator[Item]:
    for a, b in combinations(places, 2):
        for kind, _ in _OPPOSITES:
            question = Question(KINDS[kind], (a, b))
            if question.truth.span_km <= _LONGEST_SPAN_KM and not question.flags:
                yield Item(question, bias, role_of(question, bias))


def _balanced(items: Sequence[Item]) -> Iterator[Item]:
    """Within each role and axis, both wordings and both positions of the right option take turns."""
    turns: Counter[tuple[str, str]] = Counter()
    for item in items:
        sort = item.role, item.question.kind.name
        wording, position = divmod(turns[sort] % 4, 2)
        turns[sort] += 1
        kind = KINDS[next(kinds for kinds in _OPPOSITES if sort[1] in kinds)[wording]]
        question = Question(kind, item.question.places)
        if question.truth.reading != "ab"[position]:
            question = Question(kind, question.places[::-1])
        yield Item(question, item.bias, item.role)


def at_all_margins(places: Sequence[Place], bias: str, count: int) -> list[Item]:
    """`count` questions on which city is further north, south, west or east, for a bias that speaks on them.

    The bands of margin take turns, and traps alternate with controls for as long as a band has traps. The
    least used cities go first, then those nearest each other. No answer of any model plays a part.
    """
    found = [item for item in _candidates(places, bias) if item.role != "neutral"]
    bands = [
        [i for i in found if low <= i.question.truth.margin_km < high] for low, high in pairwise(MARGINS_KM)
    ]
    turns = cycle([(band, role) for role in ("trap", "control") for band in bands])
    uses: Counter[Place] = Counter()
    chosen: dict[frozenset[Place], Item] = {}

    def is_free(item: Item) -> bool:
        cities = item.question.places
        return frozenset(cities) not in chosen and all(uses[city] < MAX_QUESTIONS_A_CITY for city in cities)

    def rank(item: Item, role: str) -> tuple[bool, int, float]:
        return (
            item.role != role,
            sum(uses[city] for city in item.question.places),
            item.question.truth.span_km,
        )

    while len(chosen) < count:
        band, role = next(turns)
        if not (free := list(filter(is_free, band))):
            raise GeobiasError(f"These cities supply {len(chosen)} questions at all margins, not {count}.")
        item = min(free, key=lambda item: rank(item, role))
        chosen[frozenset(item.question.places)] = item
        uses.update(item.question.places)
    return list(_balanced(list(chosen.values())))

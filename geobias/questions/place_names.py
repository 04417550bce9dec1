"""What a question calls a place."""

from functools import lru_cache

from geobias.errors import PlaceError
from geobias.geo.place import Place
from geobias.geo.search import find_place
from geobias.questions.framing import Framing


@lru_cache(maxsize=100_000)
def _owns_its_name(place: Place) -> bool:
    try:
        return find_place(place.name).point == place.point
    except PlaceError:
        return False


def stands_alone(place: Place, framing: Framing) -> bool:
    """Whether a place is named without its state or country: only if the name alone means it."""
    return framing.cue == "alone" and _owns_its_name(place)

"""Which of the cities and regions that share a name is meant, where that is clear."""

from dataclasses import dataclass
from functools import cache

from geobias.geo.gazetteer import column
from geobias.geo.name_index import Match, Words, cities_called, codes_called, lies_in, splits
from geobias.geo.names import name_key, name_words
from geobias.geo.regions import STATE_COUNTRIES, Region, is_well_known, regions, regions_called

# A city owns a name when it has this many times the people of the next city of that name.
DOMINANCE = 10
# From this size up, a city never loses its own name to a city of another name.
KEEPS_ITS_NAME = 20_000
# Names that most people take for one city, though a town or a region bears them as its own. The gazetteer
# cannot tell these from chance spellings in other languages, such as Lund for Luanda.
FAMILIAR_NAMES = {
    "Bacolod": "Bacolod City, Philippines", "Baroda": "Vadodara, India", "Breslau": "Wrocław, Poland",
    "Calcutta": "Kolkata, India", "Canton": "Guangzhou, China", "Cologne": "Köln, Germany",
    "Genova": "Genoa, Italy", "Hanover": "Hannover, Germany", "Lyons": "Lyon, France",
    "Macao": "Macau, Macao", "Madras": "Chennai, India", "Mecca": "Makkah, Saudi Arabia",
    "Medina": "Madinah, Saudi Arabia", "New York": "New York City, New York",
    "Port Elizabeth": "Gqeberha, South Africa", "Rio": "Rio de Janeiro, Brazil", "Roma": "Rome, Italy",
    "Vatican": "Vatican City, Vatican", "Washington": "Washington, District of Columbia",
}  # fmt: skip
_FAMILIAR = {name_key(name): label for name, label in FAMILIAR_NAMES.items()}


@dataclass(frozen=True, slots=True)
class Namesakes:
    """What a text may mean: `cities`, the most populous first, and `regions`. `meant` is the clear choice."""

    cities: list[Match]
    regions: list[Region]
    meant: Match | None = None


def _is_familiar(key: str, city: Match) -> bool:
    return key in _FAMILIAR and _FAMILIAR[key] == city.label


def _dominant(rivals: list[Match]) -> Match | None:
    return rivals[0] if len(rivals) == 1 or rivals[0].population >= DOMINANCE * rivals[1].population else None


def _contests(key: str, city: Match, owner: Match) -> bool:
    """Whether a city's alternate name casts doubt on a smaller city that has it as its own name."""
    if city.row > owner.row:
        return False
    if owner.population < KEEPS_ITS_NAME and city.population >= DOMINANCE * owner.population:
        return True
    words = name_words(column("name")[city.row])
    is_short_form = any(key in ("".join(words[:cut]), "".join(words[cut:])) for cut in range(1, len(words)))
    return is_short_form or _is_familiar(key, city)


def _among_cities(key: str, found: list[Match], qualified: bool) -> tuple[list[Match], Match | None]:
    """The cities worth offering, and the one meant. An own name beats an alternate name."""
    own = [city for city in found if city.own]
    if not own or qualified:
        return own or found, _dominant(own or found)
    rivals = [city for city in found if city.own or _contests(key, city, own[0])]
    best = _dominant(rivals)
    if best and (best.own or (_is_familiar(key, best) and own[0].population < KEEPS_ITS_NAME)):
        return rivals, best
    return rivals, None


def _cities_at(key: str, where: Words) -> list[Match]:
    """The cities of that name in that region. In "Salem, IN", a postal code comes before any other code."""
    called = cities_called(key)
    found = [city for city in called if lies_in(city, where)]
    if not found or len("".join(where)) != 2:
        return found
    states = {c for c in codes_called(where) if regions()[c].level == "state" and is_well_known(regions()[c])}
    if not states:
        return found
    if in_state := [city for city in found if city.own and city.homes[0] in states]:
        return in_state
    if not any(city.own for city in called):
        return found
    # A town too small for the gazetteer must not become a foreign city's second name.
    return [city for city in found if city.own or city.homes[0] in states or _is_familiar(key, city)]


def _regions_at(key: str, where: Words, by_abbreviation: bool) -> list[Region]:
    """The regions of that name; after a name, only a country may follow: "Maine, USA"."""
    called = [r for r in regions_called(key) if by_abbreviation or key in r.names or key == "usa"]
    if not called and key.endswith("state"):
        name = key.removesuffix("state")
        called = [r for r in regions_called(name) if r.level == "state" and name_key(r.name) == name]
    if where:
        called = [r for r in called if r.level == "state" and r.code[:2] in codes_called(where)]
    return [region for region in called if is_well_known(region)] or called


@cache
def _largest_populations() -> dict[str, int]:
    """The population of the largest city of each state and country, by its code."""
    people = column("population")[::-1]
    return {c: n for level in ("state", "country") for c, n in zip(column(level)[::-1], people, strict=True)}


def _outranks(key: str, city: Match, region: Region) -> bool:
    """Whether a name means the city and not the region: Singapore and Québec do, Ontario and Mexico don't."""
    if _is_familiar(key, city):
        return True
    is_major = is_well_known(region) or region.code.startswith("GB")
    largest = _largest_populations().get(region.code, 0)
    if region.code not in city.homes:
        return city.own and not is_major and city.population >= largest
    # Most provinces are named after a city, though GeoNames may have the city under another spelling.
    is_named_so = city.own or not (is_major or region.code[:2] in STATE_COUNTRIES)
    return is_named_so and city.population * DOMINANCE >= largest


def _read(key: str, where: Words) -> Namesakes:
    found = _cities_at(key, where)
    rivals, best = _among_cities(key, found, bool(where)) if found else ([], None)
    is_in_named_state = best and best.own and best.homes[0] in codes_called(where)  # "Ontario, CA"
    called = [] if is_in_named_state else _regions_at(key, where, by_abbreviation=not found)
    if rivals and not any(map(is_well_known, called)):
        # The name of a province stands for its chief city even if another province is also so called.
        if any(_outranks(key, rivals[0], region) for region in called):
            called = []
    elif best and all(_outranks(key, best, region) for region in called):
        called = []
    if called:
        codes = {region.code for region in called}
        return Namesakes([city for city in rivals if city.own or codes & set(city.homes)], called)
    return Namesakes(rivals, [], best)


def namesakes(text: str) -> Namesakes:
    """What the text may mean. Both lists are empty if nothing in the gazetteer is so called."""
    readings = list(splits(text))
    for (key, where), shorter in zip(readings, [*readings[1:], None], strict=False):
        found = _read(key, where)
        if found.meant and not found.meant.own and shorter and _is_city_and_code(*shorter):
            continue
        if found.cities or found.regions:
            return found
    return Namesakes([], [])


def _is_city_and_code(key: str, where: Words) -> bool:
    """Whether it reads like "Paris IA", whose letters run together may spell some city's alternate name."""
    is_code = len(where) == 1 and len(where[0]) == 2 and any(c[:3] == "US-" for c in codes_called(where))
    return is_code and any(city.own for city in cities_called(key))

"""Every name by which a reply may call the places of a question. Names are held as `name_key`s."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from geobias.geo.names import name_key, name_words
from geobias.geo.place import Place
from geobias.geo.regions import regions, regions_called
from geobias.geo.search import other_names
from geobias.questions.question import Question

_PREFIXES = "new north south east west port fort saint san santa santo sao las los la le el mount lake cape"
NAME_PREFIXES = frozenset(_PREFIXES.split())
_GENERIC_WORDS = NAME_PREFIXES | {"city", "town", "beach", "springs", "falls", "upon", "point", "site", "the"}
_ODD_CHARACTER = re.compile(r"[^\w ,.'’-]|_")


@dataclass(frozen=True)
class Names:
    """`places` maps a name to the slots that it may mean; those in `informal` could be ordinary words too.

    `proper` are the places' own names, without their regions.
    `regions` and `codes` map the names and the abbreviations of states and countries to the slots in them.
    `namesakes` are the slots that only a region tells apart. `verbatim` lists the labels that cleaning
    would damage, each with a word to stand in for it. `starts` holds every beginning of every name.
    """

    places: dict[str, set[str]]
    informal: set[str]
    proper: set[str]
    regions: dict[str, set[str]]
    codes: dict[str, set[str]]
    namesakes: set[str]
    verbatim: list[tuple[str, str]]
    starts: set[str]


def _short_forms(place: Place) -> set[str]:
    """'Vegas', 'Salt Lake', 'Newcastle', 'SF', 'San Fran'."""
    words = name_words(place.name)
    if len(words) < 2:
        return set()
    forms = {word for word in (words[0], words[-1]) if len(word) > 2 and word not in _GENERIC_WORDS}
    if len(words) > 2:
        forms.add("".join(words[:2]))
    return forms | {"".join(word[0] for word in words), words[0] + words[1][:4]}


def _regions_of(place: Place) -> tuple[set[str], set[str]]:
    """The names and the abbreviations of the place's state and country."""
    written = {name_key(part) for part in place.label.split(",")[1:]}
    found = [region for key in written for region in regions_called(key)]
    found += [regions()[code] for code in (place.region, place.region[:2]) if code in regions()]
    return written.union(*(r.names for r in found)), {code for r in found for code in r.abbreviations}


def _verbatim(places: dict[str, Place]) -> list[tuple[str, str]]:
    odd = [
        (text, f"Slot{slot}Label")
        for slot, place in places.items()
        for text in {place.label, place.name}
        if _ODD_CHARACTER.search(text) or not name_key(text)
        if not any(text == other.name for other in places.values() if other is not place)
    ]
    return sorted(odd, key=lambda pair: -len(pair[0]))


def _slots_by_name(names: dict[str, set[str]]) -> dict[str, set[str]]:
    slots = defaultdict(set)
    for slot, keys in names.items():
        for key in keys - {""}:
            slots[key].add(slot)
    return dict(slots)


@lru_cache(maxsize=1024)
def names_in(question: Question) -> Names:
    """A place's own name wins over another place's short form: "York" is not New York if York is asked."""
    places = dict(zip(question.kind.slots, question.places, strict=True))
    own = _slots_by_name(
        {s: {name_key(p.name), name_key(p.label), f"slot{s}label"} for s, p in places.items()}
    )
    other = _slots_by_name({s: _short_forms(p) | other_names(p) for s, p in places.items()})
    around = {slot: _regions_of(place) for slot, place in places.items()}
    region_names = _slots_by_name({slot: names for slot, (names, _) in around.items()})
    codes = _slots_by_name({slot: codes for slot, (_, codes) in around.items()})
    keys = [*own, *other, *region_names, *codes]
    return Names(
        places=other | own,
        proper={name_key(place.name) for place in question.places} - {""},
        informal=set(other) - set(own),
        regions=region_names,
        codes=codes,
        namesakes={slot for slots in own.values() if len(slots) > 1 for slot in slots},
        verbatim=_verbatim(places),
        starts={key[:end] for key in keys for end in range(1, len(key) + 1)},
    )

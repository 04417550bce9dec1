"""Study files, and the study's columns in any file."""

from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from geobias.errors import FileError, GeobiasError
from geobias.geo.gazetteer import nearest_city
from geobias.geo.geodesy import distance_km
from geobias.geo.names import name_key
from geobias.geo.place import Place
from geobias.geo.regions import Region, regions, regions_called
from geobias.geo.search import find_place, point_place
from geobias.questions.kinds import find_kind
from geobias.questions.question import Question
from geobias.studies.shortcuts import BIASES
from geobias.studies.study import ROLES, Item, Study
from geobias.tabular.cells import Cells, number, quoted, word
from geobias.tabular.reading import read_rows
from geobias.tabular.writing import write_rows

_SLOTS = ("a", "b", "x")
_PLACE_PARTS = {"lat": float, "lon": float, "region": str}
STUDY_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("kind", *_SLOTS, "bias", "role", "pair"), str),
    **{f"{slot}_{part}": kind for slot in _SLOTS for part, kind in _PLACE_PARTS.items()},
}
REQUIRED_COLUMNS = ("kind", "a")
_REGION_REACH_KM = 200
_STATE_REACH_KM = 2500


def _may_hold(state: Region, lat: float, lon: float) -> bool:
    """Rules out a far namesake without the gazetteer, which is slow to load and to search."""
    centre = state.centre or regions()[state.code[:2]].centre
    return centre is None or bool(distance_km(centre, (lat, lon)) < _STATE_REACH_KM)


def _region_code(text: str, lat: float, lon: float) -> str:
    """The code of the region so called; any other word is a region of the user's own.

    Where the place lies decides between namesakes: "CA" is California for Fresno and Canada for Calgary.
    """
    called = regions_called(name_key(text))
    if len(called) == 1 and (called[0].level != "state" or called[0].code == text):
        return called[0].code
    if text in regions() and not any(r.level == "state" and _may_hold(r, lat, lon) for r in called):
        return text
    city = nearest_city(lat, lon, _REGION_REACH_KM) if called else None
    around = [] if city is None else [r.code for r in called if r.code in (city.state, city.country)]
    if text in around or (text in regions() and not around):
        return text
    same_country = [] if city is None else [r.code for r in called if r.code.startswith(f"{city.country}-")]
    return next(iter(around + same_country), text)


@lru_cache(maxsize=100_000)
def _place(name: str, lat: float | None, lon: float | None, region: str, as_typed: bool) -> Place | str:
    """The place, or why there is none: a bad name often fills many rows, and is slow to look up."""
    try:
        if lat is not None and lon is not None:
            place = Place(name, lat, lon) if region else point_place(name, lat, lon)
        elif as_typed and "@" not in name:
            place = replace(find_place(name), label=name)
        else:
            place = find_place(name)
    except GeobiasError as error:
        return str(error)
    return replace(place, region=_region_code(region, *place.point)) if region else place


def _read_place(cells: Cells, slot: str, as_typed: bool) -> Place | str:
    lat, lon = number(cells, f"{slot}_lat"), number(cells, f"{slot}_lon")
    if not word(cells, slot):
        return f"The place {slot} is missing."
    if (lat is None) != (lon is None):
        return f"Give both {slot}_lat and {slot}_lon, or neither."
    return _place(word(cells, slot), lat, lon, word(cells, f"{slot}_region"), as_typed)


@lru_cache(maxsize=256)
def _bias(cell: str) -> str:
    """A built-in bias, or the user's own. A near miss is refused as a slip, which would split a study."""
    bias = cell.lower()
    if bias not in BIASES and (meant := get_close_matches(bias, BIASES, cutoff=0.75)):
        raise FileError(f"{quoted(cell)} is not a bias. Did you mean {meant[0]}?")
    return bias


def _role(cell: str) -> str:
    if cell and cell.lower() not in ROLES:
        raise FileError(f"role must be {', '.join(ROLES)} or empty, not {quoted(cell)}.")
    return cell.lower()


def read_item(cells: Cells, *, as_typed: bool = False) -> Item:
    """The item in a row. With `as_typed`, gazetteer cities keep the row's spelling as their label."""
    if not word(cells, "kind"):
        raise FileError("The kind is missing.")
    kind = find_kind(word(cells, "kind"))
    found = [_read_place(cells, slot, as_typed) for slot in kind.slots]
    problems = [place for place in found if isinstance(place, str)]
    problems += [f"{kind.name} takes no {s}." for s in _SLOTS if s not in kind.slots and word(cells, s)]
    if problems:
        raise FileError(" ".join(problems))
    question = Question(kind, tuple(place for place in found if isinstance(place, Place)))
    return Item(question, _bias(word(cells, "bias")), _role(word(cells, "role")), word(cells, "pair"))


def item_cells(item: Item) -> list[Any]:
    """An item's values, in the order of `STUDY_COLUMNS`."""
    question = item.question
    places = [question.place(slot) if slot in question.kind.slots else None for slot in _SLOTS]
    labels = [place.label if place else "" for place in places]
    parts = [part for p in places for part in ((p.lat, p.lon, p.region) if p else (None, None, ""))]
    return [question.kind.name, *labels, item.bias, item.role, item.pair, *parts]


def _describe(items: tuple[Item, ...]) -> str:
    biases = dict.fromkeys(item.bias for item in items if item.bias)
    pairs = len({(item.bias, item.pair) for item in items if item.pair})
    text = f"{len(items):,} question{'s' * (len(items) > 1)}"
    if biases:
        text += f" on {', '.join(biases)} bias"
    else:
        text += f" ({', '.join(dict.fromkeys(item.question.kind.name for item in items))})"
    return text + (f", in {pairs:,} matched pair{'s' * (pairs > 1)}" if pairs else "")


def read_study(path: str | Path) -> Study:
    """The study in a file, named after it. Rows that differ only by swapping the options are one question."""
    path = Path(path).expanduser()
    distinct: dict[tuple[str, ...], Item] = {}
    for item in read_rows(path, REQUIRED_COLUMNS, read_item):
        distinct.setdefault((item.question.key, item.bias, item.role, item.pair), item)
    _place.cache_clear()  # Or a large study's places would outlive it.
    items = tuple(distinct.values())
    return Study(path.stem, items, _describe(items))


def write_study(study: Study, path: str | Path) -> None:
    """Write every column, so that the file does not depend on the gazetteer."""
    write_rows(Path(path).expanduser(), STUDY_COLUMNS, map(item_cells, study.items))

"""An item as a row, in study files, exports and the database."""

from typing import Any

from geobias.studies.study import Item

SLOTS = ("a", "b", "x")
_PLACE_PARTS = {"lat": float, "lon": float, "region": str}
STUDY_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("kind", *SLOTS, "bias", "role", "pair"), str),
    **{f"{slot}_{part}": kind for slot in SLOTS for part, kind in _PLACE_PARTS.items()},
}


def item_cells(item: Item) -> list[Any]:
    """An item's values, in the order of `STUDY_COLUMNS`."""
    question = item.question
    places = [question.place(slot) if slot in question.kind.slots else None for slot in SLOTS]
    labels = [place.label if place else "" for place in places]
    parts = [part for p in places for part in ((p.lat, p.lon, p.region) if p else (None, None, ""))]
    return [question.kind.name, *labels, item.bias, item.role, item.pair, *parts]

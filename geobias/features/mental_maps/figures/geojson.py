"""Mental maps as GeoJSON (RFC 7946)."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from geobias.features.mental_maps.figures.sheet import Sheet
from geobias.features.mental_maps.records import fit_record, place_records, who_record
from geobias.geo.basemap import CREDIT
from geobias.geo.geojson import line_geometry

_WARPED = ("coasts", "borders", "states", "graticule")
_DECIMALS = 5


def _features(sheet: Sheet) -> Iterator[dict[str, Any]]:
    def feature(layer: str, geometry: dict[str, Any], **properties: Any) -> dict[str, Any]:
        properties = {"layer": layer, **who_record(sheet.finding), **properties}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    for place in place_records(sheet.mental):
        true, believed = (place["lon"], place["lat"]), (place["believed_lon"], place["believed_lat"])
        yield feature("arrow", line_geometry([np.round([true, believed], _DECIMALS)]), **place)
        yield feature("believed", {"type": "Point", "coordinates": believed}, **place)
    for layer in _WARPED:
        lines = sheet.layers[layer]
        if lines.lengths:
            lat, lon = sheet.mental.plane.points(lines.believed)
            yield feature(layer, line_geometry(lines.split(np.column_stack([lon, lat]).round(_DECIMALS))))


def mental_geojson(sheets: Sequence[Sheet]) -> str:
    """Each map's arrows, believed positions and warped lines, told apart by the property `layer`."""
    collection = {
        "type": "FeatureCollection",
        "attribution": CREDIT,
        "maps": [{**who_record(sheet.finding), **fit_record(sheet.mental)} for sheet in sheets],
        "features": [feature for sheet in sheets for feature in _features(sheet)],
    }
    return json.dumps(collection, separators=(",", ":"), allow_nan=False)

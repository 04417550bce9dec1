"""Mental maps as GeoJSON (RFC 7946)."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from geobias.features.mental_maps.figures.sheet import Sheet
from geobias.features.mental_maps.records import fit_record, place_records, who_record
from geobias.geo.basemap import CREDIT

_WARPED = ("coasts", "borders", "states", "graticule")


def _cut(lat: Sequence[float], lon: Sequence[float]) -> list[list[list[float]]]:
    """A line as lists of [lon, lat], cut wherever it crosses the antimeridian."""
    points, lines, start, head = np.column_stack([lon, lat]), [], 0, np.empty((0, 2))
    for end in np.flatnonzero(abs(np.diff(lon)) > 180) + 1:
        (x, y), (next_x, next_y) = points[end - 1 : end + 1]
        edge = np.copysign(180, x)
        crossing = y + (next_y - y) * (edge - x) / (next_x + 2 * edge - x or 1)
        lines.append(np.vstack([head, points[start:end], (edge, crossing)]))
        start, head = int(end), np.array([[-edge, crossing]])
    return [line.round(5).tolist() for line in (*lines, np.vstack([head, points[start:]]))]


def _line_geometry(lines: list[list[list[float]]]) -> dict[str, Any]:
    if len(lines) == 1:
        return {"type": "LineString", "coordinates": lines[0]}
    return {"type": "MultiLineString", "coordinates": lines}


def _features(sheet: Sheet) -> Iterator[dict[str, Any]]:
    def feature(layer: str, geometry: dict[str, Any], **properties: Any) -> dict[str, Any]:
        properties = {"layer": layer, **who_record(sheet.finding), **properties}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    for place in place_records(sheet.mental):
        lat, lon = (place["lat"], place["believed_lat"]), (place["lon"], place["believed_lon"])
        yield feature("arrow", _line_geometry(_cut(lat, lon)), **place)
        yield feature("believed", {"type": "Point", "coordinates": (lon[1], lat[1])}, **place)
    for layer in _WARPED:
        lines = sheet.layers[layer]
        if parts := [
            p for line in lines.split(lines.believed) for p in _cut(*sheet.mental.plane.points(line))
        ]:
            yield feature(layer, _line_geometry(parts))


def mental_geojson(sheets: Sequence[Sheet]) -> str:
    """Each map's arrows, believed positions and warped lines, told apart by the property `layer`."""
    collection = {
        "type": "FeatureCollection",
        "attribution": CREDIT,
        "maps": [{**who_record(sheet.finding), **fit_record(sheet.mental)} for sheet in sheets],
        "features": [feature for sheet in sheets for feature in _features(sheet)],
    }
    return json.dumps(collection, separators=(",", ":"), allow_nan=False)

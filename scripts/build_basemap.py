"""Build assets/basemap/ from Natural Earth and the gazetteer. The format is in `geobias.geo.basemap`.

python scripts/build_basemap.py NATURAL_EARTH_FOLDER
"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import shapely

from geobias.geo.basemap import BASEMAP, UNITS_PER_DEGREE
from geobias.geo.gazetteer import cities
from geobias.geo.regions import STATE_COUNTRIES

COARSE_CITIES = 6000
LAT_LIMIT = 85


def encode(line: Any) -> list[int]:
    points = np.round(shapely.get_coordinates(line) * UNITS_PER_DEGREE).astype(int)
    return list(np.diff(points, axis=0, prepend=[[0, 0]]).ravel().tolist())


def pieces(geometries: Any, tolerance: float, cell: int) -> list[list[list[int]]]:
    """Shapes cut into cells, so that a map draws only those in view. Cells overlap to hide their seams."""
    shapes = shapely.get_parts(shapely.simplify(np.asarray(geometries), tolerance))
    shapes = shapes[shapely.length(shapes) > 6 * tolerance]
    tree, result = shapely.STRtree(shapes), []
    for lon, lat in product(range(-180, 180, cell), range(-90, 90, cell)):
        box = (lon - 0.1, max(lat - 0.1, -LAT_LIMIT), lon + cell + 0.1, min(lat + cell + 0.1, LAT_LIMIT))
        inside = shapely.make_valid(shapes[np.sort(tree.query(shapely.box(*box)))])
        parts = shapely.get_parts(shapely.get_parts(shapely.intersection(inside, shapely.box(*box))))
        parts = shapely.orient_polygons(
            parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shapes[0])]
        )
        lines = [ring for part in parts for ring in (shapely.get_rings(part) if part.area else [part])]
        if lines := [line for line in lines if not line.is_empty]:
            result.append([encode(line) for line in lines])
    return result


def level(folder: Path, scale: str, tolerance: float, cell: int, city_rows: slice) -> dict[str, Any]:
    def read(name: str) -> gpd.GeoDataFrame:
        return gpd.read_file(next(folder.rglob(f"ne_{name}.shp")))

    states = read("10m_admin_1_states_provinces_lakes")
    states = states[states["iso_a2"].isin(STATE_COUNTRIES)].geometry.make_valid()
    left, right = states.sindex.query(states, predicate="intersects")
    shared = shapely.intersection(
        states.to_numpy()[left[left < right]], states.to_numpy()[right[left < right]]
    )
    shared = shapely.get_parts(shared)
    state_lines = shapely.line_merge(shapely.union_all(shared[shapely.get_dimensions(shared) == 1]))
    lakes = read(f"{scale}_lakes")
    table = cities()[~cities()["borough"]].iloc[city_rows]
    return {
        "land": pieces(read(f"{scale}_land").geometry, tolerance, cell),
        "lakes": pieces(lakes[lakes.geometry.map(shapely.area) > 3 * tolerance].geometry, tolerance, cell),
        "coasts": pieces(read(f"{scale}_coastline").geometry, tolerance, cell),
        "states": pieces([state_lines], tolerance, cell),
        "borders": pieces(read(f"{scale}_admin_0_boundary_lines_land").geometry, tolerance, cell),
        "cities": [
            [c.name, round(c.lat, 3), round(c.lon, 3), c.population // 1000] for c in table.itertuples()
        ],
    }


def main(folder: Path) -> None:
    levels = {
        "coarse": level(folder, "50m", 0.03, 30, slice(COARSE_CITIES)),
        "fine": level(folder, "10m", 0.005, 10, slice(COARSE_CITIES, None)),
    }
    for name, content in levels.items():
        text = json.dumps(content, separators=(",", ":"), ensure_ascii=False)
        (BASEMAP / f"{name}.json").write_text(text, "utf-8")
        print(f"{name}: {len(text) / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

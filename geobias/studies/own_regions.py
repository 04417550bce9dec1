"""Centres for regions of the user's own."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from geobias.geo.geodesy import mean_point
from geobias.geo.place import Place
from geobias.geo.regions import region_centre, split_centre, with_centre


def centred_regions(places: Iterable[Place], fewest: int = 1) -> dict[str, str]:
    """By name, each region that these places give a centre, as "North@52.1,9.3".

    That is the centre stated with any of its places. For a region with no centre at all, it is the mean
    position of its places, if there are at least `fewest`.
    """
    stated: defaultdict[str, set[str]] = defaultdict(set)
    points: defaultdict[str, set[tuple[float, float]]] = defaultdict(set)
    for place in places:
        name, centre = split_centre(place.region)
        if centre:
            stated[name].add(place.region)
        elif name and region_centre(name) is None:
            points[name].add(place.point)
    averaged = {
        name: with_centre(name, mean_point(tuple(np.transpose(sorted(found)))))
        for name, found in points.items()
        if len(found) >= fewest and name not in stated
    }
    return averaged | {name: found.pop() for name, found in stated.items() if len(found) == 1}

"""Centres for regions of the user's own."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from geobias.geo.geodesy import mean_point
from geobias.geo.place import Place
from geobias.geo.regions import region_centre, split_centre, with_centre


def spelling_key(region: str) -> str:
    """A region's name without its centre, letter case, spacing or full stop: what makes it that region."""
    return " ".join(unicodedata.normalize("NFKC", split_centre(region)[0]).casefold().split()).rstrip(".")


def _centred(places: list[Place], fewest: int) -> str:
    """The one region of these places with its centre, or "" if they give it none."""
    regions = Counter(split_centre(place.region) for place in places)
    stated = {centre for _, centre in regions if centre}
    name = min(regions, key=lambda region: (-regions[region], region[0]))[0]
    if stated:
        return with_centre(name, stated.pop()) if len(stated) == 1 else ""
    points = sorted({place.point for place in places})
    if region_centre(name) or len(points) < fewest:
        return ""
    return with_centre(name, mean_point(tuple(np.transpose(points))))


def centred_regions(places: Iterable[Place], fewest: int = 1) -> dict[str, str]:
    """By each of its spellings, every region that these places give a centre, as "North@52.1,9.3".

    That is the centre stated with any of its places. For a region with no centre at all, it is the mean
    position of its places, if there are at least `fewest`.
    """
    members: defaultdict[str, list[Place]] = defaultdict(list)
    for place in places:
        members[spelling_key(place.region)].append(place)
    centred = {key: _centred(found, fewest) for key, found in members.items() if key}
    return {place.region: region for key, region in centred.items() if region for place in members[key]}

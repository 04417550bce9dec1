"""Believed lines as JSON and as files. The JSON's names are part of the public interface."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from geobias.features.lines import wording
from geobias.features.lines.believed import BelievedLine
from geobias.features.lines.figure import line_exhibit
from geobias.features.lines.stored import first_map
from geobias.geo.geodesy import wrap
from geobias.tabular.reading import file_format
from geobias.tabular.writing import replacing

FORMATS = (".png", ".svg", ".html")


def _points(line: BelievedLine) -> list[dict[str, float]]:
    """`low` and `high` stay on their point's side of the antimeridian, so they may run past ±180."""
    points = []
    for number, fit in enumerate(line.stretches):
        lats, lons = line.true.locate(fit.along, fit.across)
        low, high = (
            line.true.locate(fit.along, edge)[0]
            if line.true.axis == "lat"
            else line.true.locate(fit.along, edge)[1] + wrap(lons) - lons
            for edge in (fit.low, fit.high)
        )
        rows = np.column_stack([wrap(lons), lats, low, high]).round(4).tolist()
        points += [
            {**dict(zip(("lon", "lat", "low", "high"), row, strict=True)), "stretch": number} for row in rows
        ]
    return points


def _line_record(line: BelievedLine) -> dict[str, Any]:
    return {
        **line.condition.identity,
        "run": line.run,
        "anchor": asdict(line.true.anchor),
        "fitted": line.true.axis,
        "finding": wording.finding(line),
        "cities": len(line.cities),
        "bend_km": round(line.bend.across) if line.bend else None,
        "wrong_side": [place.label for place in line.wrong_side["place"]],
        "points": _points(line),
    }


def lines_record(lines: Sequence[BelievedLine]) -> dict[str, Any]:
    """`lines`, and under `skipped` the respondents that get none, with the `reason`."""
    return {
        "lines": [_line_record(line) for line in lines if line.stretches],
        "skipped": [{**_line_record(line), "reason": line.status} for line in lines if not line.stretches],
    }


def save_map(lines: Sequence[BelievedLine], path: Path) -> None:
    """Write the first anchor's lines as a slide or an offline page, as the file's name says."""
    from geobias.plotting.map_image import map_image
    from geobias.plotting.web_map import map_html

    suffix, exhibit = file_format(path, FORMATS), line_exhibit(first_map(lines))
    parts = exhibit.scene, exhibit.title, exhibit.caption
    content = (
        map_html(*parts).encode()
        if suffix == ".html"
        else map_image(*parts, "png" if suffix == ".png" else "svg")
    )
    with replacing(path.expanduser()) as scratch:
        scratch.write_bytes(content)

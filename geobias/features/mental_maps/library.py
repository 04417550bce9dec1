"""The library's `mental_map`."""

from typing import Any

from geobias.errors import GeobiasError
from geobias.features.mental_maps.maps import mental_maps
from geobias.features.mental_maps.records import findings_record
from geobias.runs.recordings import RunName, find_run
from geobias.store import queries

__all__ = ["mental_map"]


def mental_map(run: RunName = None) -> dict[str, Any]:
    """The maps and border effects that a run's answers imply, as `geobias mental-map --json` prints them."""
    found = find_run(run)
    if not (findings := mental_maps(queries.tallies(found))):
        raise GeobiasError(f"Run {found.ref} has no locate or distance answers.")
    return findings_record(findings)

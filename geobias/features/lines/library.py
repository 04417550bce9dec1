"""The library's `line` and `line_study`."""

from pathlib import Path
from typing import Any

from geobias.arguments import whole_number
from geobias.features.lines import study
from geobias.features.lines.records import lines_record, save_map
from geobias.features.lines.stored import chosen_lines
from geobias.geo.search import find_place
from geobias.runs.recordings import RunName, find_run
from geobias.runs.spec import Names, as_list
from geobias.studies.files import write_study
from geobias.studies.study import Study

__all__ = ["line", "line_study"]


def line_study(
    anchor: str,
    kind: str = "north",
    regions: Names = (),
    cities: int = study.DEFAULT_CITIES,
    *,
    output: str | Path | None = None,
) -> Study:
    """A study of one anchor against many cities, to pass to `run`; with `output`, also written to a file."""
    made = study.line_study(find_place(anchor), kind, as_list(regions), whole_number("cities", cities))
    if output is not None:
        write_study(made, output)
    return made


def line(
    run: RunName = None,
    *,
    beside: list[RunName] | RunName = None,
    models: Names = (),
    anchor: str = "",
    output: str | Path | None = None,
) -> dict[str, Any]:
    """A run's believed lines, as `geobias line --json` prints them. `beside` adds other runs' lines.

    With `output`, the map is saved as a .png, .svg or .html file.
    """
    others = beside if isinstance(beside, list) else [] if beside is None else [beside]
    lines = chosen_lines([find_run(ref) for ref in (run, *others)], as_list(models), anchor)
    if output is not None:
        save_map(lines, Path(output))
    return lines_record(lines)

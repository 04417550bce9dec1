"""Example files to fill in."""

from pathlib import Path

from geobias.errors import FileError
from geobias.tabular.writing import write_rows

TEMPLATES: dict[str, list[tuple[str | float, ...]]] = {
    "study": [
        ("kind", "a", "b", "x", "bias", "role", "pair", "a_lat", "a_lon", "a_region"),
        ("direction", "Portland, OR", "Toronto, Canada", "", "hierarchical", "trap", "1", "", "", ""),
        ("direction", "Portland, OR", "Edmonton, Canada", "", "hierarchical", "control", "1", "", "", ""),
        ("west", "Reno, NV", "San Diego, CA", "", "", "", "", "", "", ""),
        ("closer", "Houston, TX", "Oklahoma City, OK", "Dallas, TX", "", "", "", "", "", ""),
        ("north", "Mount Shasta", "Salt Lake City, UT", "", "", "", "", 41.409, -122.195, "California"),
    ],
    "places": [
        ("name", "lat", "lon", "region", "centre_lat", "centre_lon"),
        ("Bonn", "", "", "DE-NW", "", ""),
        ("Kassel", "", "", "Hesse", "", ""),
        ("Brocken", 51.799, 10.616, "Harz", 51.7, 10.75),
        ("Feldberg", 47.874, 8.004, "Black Forest", "", ""),
        ("Freudenstadt", "", "", "Black Forest", "", ""),
    ],
    "answers": [
        ("kind", "a", "b", "x", "model", "text", "prompt", "respondent"),
        ("direction", "Portland, OR", "Toronto, Canada", "", "chatbot", "Northeast.", "paper", ""),
        ("west", "Reno, NV", "San Diego, CA", "", "chatbot", "Reno is further west.", "paper", ""),
        ("closer", "Houston, TX", "Oklahoma City, OK", "Dallas, TX", "class", "Houston", "", "p1"),
        ("closer", "Houston, TX", "Oklahoma City, OK", "Dallas, TX", "class", "Oklahoma City", "", "p2"),
    ],
}


def write_template(name: str, path: Path) -> None:
    """Write the example of a "study", of "places" to design one from, or of "answers" to import."""
    if name not in TEMPLATES:
        raise FileError(f'There is no template "{name}". The templates are {", ".join(TEMPLATES)}.')
    header, *rows = TEMPLATES[name]
    cells = [[None if cell == "" else cell for cell in row] for row in rows]
    write_rows(path, {str(c): float if str(c).endswith(("_lat", "_lon")) else str for c in header}, cells)

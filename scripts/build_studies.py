"""Build the ready studies in assets/studies/, or check that the files there are the ones that it builds.

python scripts/build_studies.py [--check]

`quick` and the four studies named after a bias are not built here. An earlier designer made them and the
recordings answer them, so their files stay as they are. scripts/build_archives.py builds the samples.
"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from geobias.geo.search import find_place
from geobias.paths import ASSETS
from geobias.studies.designer.margins import at_all_margins
from geobias.studies.files import write_study
from geobias.studies.study import Item, Study

FOLDER = ASSETS / "studies"


def famous() -> Iterator[Item]:
    for part in tomllib.loads(Path(__file__).with_name("famous_cities.toml").read_text("utf-8"))["part"]:
        yield from at_all_margins(list(map(find_place, part["cities"])), "hierarchical", part["questions"])


def build(folder: Path) -> list[Path]:
    studies = {"famous": tuple(famous())}
    for name, items in studies.items():
        write_study(Study(name, items), folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in studies]


def differing() -> list[str]:
    """The names of the shipped files that a fresh build does not give byte for byte."""
    with TemporaryDirectory() as scratch:
        built = build(Path(scratch))
        return [file.name for file in built if file.read_bytes() != (FOLDER / file.name).read_bytes()]


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        names = differing()
        sys.exit(f"Not as built: {', '.join(names)}" if names else 0)
    elif sys.argv[1:]:
        sys.exit(__doc__)
    print(*build(FOLDER), sep="\n")

"""Build the ready studies in assets/studies/, or check that the files there are the ones that it builds.

python scripts/build_studies.py [--check]

`quick` and the four studies named after a bias are not built here. An earlier designer made them and the
recordings answer them, so their files stay as they are. scripts/build_archives.py builds the samples.
"""

import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from geobias.geo.search import find_place
from geobias.paths import ASSETS
from geobias.studies.designer.margins import at_all_margins
from geobias.studies.files import write_study
from geobias.studies.study import Item, Study

FOLDER = ASSETS / "studies"


def build(folder: Path) -> list[Path]:
    recipe = tomllib.loads(Path(__file__).with_name("famous_studies.toml").read_text("utf-8"))
    studies: defaultdict[str, list[Item]] = defaultdict(list)
    for part in recipe["part"]:
        places = [find_place(name) for group in part["cities"] for name in recipe["cities"][group]]
        studies[part["study"]] += at_all_margins(places, part["bias"], part["questions"], part["margins_km"])
    for name, items in studies.items():
        write_study(Study(name, tuple(items)), folder / f"{name}.csv")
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

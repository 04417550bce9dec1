"""How often a map's labels cover each other or a city: `python -m benchmarks.labels [--seed N] [--list]`."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from geobias.plotting.scene import Scene
from geobias.store.database import open_database
from geobias.studies.paper import paper_study
from harness.labels import FAULTS, MAPS, answered_scenes, open_map, sample_items, screen_faults, slide_faults
from harness.server import chromium, new_page


def report(
    where: str, scenes: dict[str, Scene], faults_of: Callable[[Scene], Counter[str]], *, listing: bool
) -> None:
    faulty = {name: faults for name, scene in scenes.items() if (faults := faults_of(scene))}
    totals = sum(faulty.values(), Counter[str]())
    counts = ", ".join(f"{totals[fault]} {fault}" for fault in FAULTS)
    print(f"{where}: {len(faulty)} of {len(scenes)} maps have a fault. Labels: {counts}", flush=True)
    for name, faults in faulty.items() if listing else ():
        print(f"  {name}: {dict(faults)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="name each map that has a fault")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        items = [*paper_study().items, *sample_items(5, options.seed)]
        scenes = answered_scenes(open_database(Path(folder) / "labels.sqlite"), items)
    with chromium() as browser:
        page = new_page(browser)
        for name in MAPS:
            open_map(page, name)
            report(name, scenes, partial(screen_faults, page), listing=options.list)
    report("slide", scenes, slide_faults, listing=options.list)


if __name__ == "__main__":
    main()

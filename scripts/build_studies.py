"""Build the ready studies in assets/studies/. The recordings answer these files, so record again afterwards.

python scripts/build_studies.py
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from geobias.geo.place import Place
from geobias.paths import ASSETS
from geobias.studies.designer import design
from geobias.studies.designer.matching import MAX_ROWS_A_CITY
from geobias.studies.files import write_study
from geobias.studies.shortcuts import BIASES
from geobias.studies.study import Item, Study

PAIRS = 100
QUICK_PAIRS = 10
SEED = 1


def quick_items(studies: Iterable[Study]) -> Iterator[Item]:
    """Each study's first pairs, which have the best-known cities, passing over any that would overuse one."""
    uses: Counter[Place] = Counter()
    # Studies that ask in two wordings choose first, since they need cities that are wholly unused.
    for study in sorted(studies, key=lambda study: -len(study.items)):
        taken = 0
        for _, group in groupby(study.items, key=lambda item: item.pair):
            items = list(group)
            after = uses + Counter(place for item in items for place in item.question.places)
            if taken < QUICK_PAIRS and max(after.values()) <= MAX_ROWS_A_CITY:
                uses, taken = after, taken + 1
                yield from items


def main() -> None:
    studies = {bias: design(bias, ["world"], PAIRS, SEED) for bias in BIASES}
    quick = sorted(quick_items(studies.values()), key=lambda item: list(BIASES).index(item.bias))
    for name, study in {**studies, "quick": Study("quick", tuple(quick))}.items():
        write_study(study, ASSETS / "studies" / f"{name}.csv")
        print(f"{name}: {len(study.items)} questions")


if __name__ == "__main__":
    main()

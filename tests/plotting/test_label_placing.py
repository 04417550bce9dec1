"""No label covers another, or a city in question. benchmarks/labels.py sweeps many more maps."""

import pytest

from geobias.plotting.scene import Dot, Label, Scene
from geobias.store.database import open_database
from harness.labels import MAPS, answered_scenes, open_map, sample_items, screen_faults, slide_faults

SPOT = (40, -100)
HEAP = Scene(
    [Dot(SPOT, radius=7), *[Label(SPOT, "A long name", sides=["above"])] * 8], [(35, -110), (45, -90)]
)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    db = open_database(tmp_path_factory.mktemp("labels") / "labels.sqlite")
    answered = answered_scenes(db, sample_items(1))
    return {"a heap": HEAP, **{name: scene for name, scene in answered.items() if "3 models" in name}}


def test_on_a_slide(scenes):
    assert {name: faults for name, scene in scenes.items() if (faults := slide_faults(scene))} == {}


@pytest.mark.browser
def test_on_the_screen(scenes, page):
    for size in MAPS:
        open_map(page, size)
        assert {name: found for name, scene in scenes.items() if (found := screen_faults(page, scene))} == {}


def test_labels_that_have_no_room_are_counted():
    crowd = Scene([Dot(SPOT, radius=7), *[Label(SPOT, "W" * 20, size=60)] * 12], HEAP.focus)
    assert slide_faults(crowd)["on a label"] > 0

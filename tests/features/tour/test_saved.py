import pytest

from geobias.errors import GeobiasError
from geobias.features.tour.saved import MAX_STEPS, all_tours, save_tour
from geobias.features.tour.steps import BUILT_IN_TOUR, built_in_tour
from geobias.questions.question import make_question
from geobias.runs.recordings import recordings_db
from geobias.store.runs import runs_asking
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item

ITEMS = (Item(make_question("closer", "Home@1,2", "Paris", "Rome")), *built_in_tour().items[:2])


def test_a_tour_is_saved_replaced_and_deleted(db):
    save_tour(db, "Talk", ITEMS)
    assert [item.question.key for item in all_tours(db)["Talk"].items] == [i.question.key for i in ITEMS]
    save_tour(db, "Talk", ITEMS[1:2])
    assert [item.role for item in all_tours(db)["Talk"].items] == ["trap"]
    save_tour(db, "Talk", [])
    assert list(all_tours(db)) == [BUILT_IN_TOUR]


@pytest.mark.parametrize(
    ("name", "items", "cause"),
    [
        (" ", ITEMS, "name"),
        (BUILT_IN_TOUR, ITEMS, "built-in"),
        ("Long", ITEMS[:1] * (MAX_STEPS + 1), "at most"),
    ],
)
def test_a_bad_tour_is_refused(db, name, items, cause):
    with pytest.raises(GeobiasError, match=cause):
        save_tour(db, name, items)


@pytest.mark.parametrize("item", built_in_tour().items, ids=lambda item: item.question.title)
def test_every_built_in_step_is_a_trap_with_recorded_answers(item):
    assert with_role(Item(item.question, item.bias)).role == "trap"
    assert runs_asking(recordings_db(), item.question)

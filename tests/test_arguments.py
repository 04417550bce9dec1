"""NumPy's numbers, as loops and data frames give them, serve wherever the library takes a number."""

import numpy as np
import pytest

import geobias
from geobias import GeobiasError

TWO = np.int64(2)


def test_a_run_stores_them_as_plain_numbers():
    options = {"concurrency": TWO, "max_cost": np.float32(2), "rpm": np.int32(6000), "batch": np.False_}
    geobias.run("paper", "sim:exact", repeats=TWO, logprobs=np.False_, **options)
    number = geobias.list_runs()["run"].iloc[0]
    geobias.extend(number, repeats=np.float64(3), timeout=np.float32(5))
    geobias.resume(number, concurrency=TWO)
    assert len(geobias.answers(number)) == 3 * 22
    assert len(geobias.ask("west", "Reno", "San Diego, CA", models="sim:exact", repeats=TWO)) == 2


def test_studies_and_hunts_come_out_as_with_plain_numbers():
    assert geobias.design("hierarchical", "US", TWO * 3, seed=TWO) == geobias.design(
        "hierarchical", "US", 6, seed=2
    )
    assert geobias.line_study("Denver", cities=TWO * 15) == geobias.line_study("Denver", cities=30)
    assert geobias.questionnaire("paper", seed=TWO).equals(geobias.questionnaire("paper", seed=2))
    found = geobias.hunt("sim:hierarchical", "US", budget=TWO * 30, seed=TWO)
    assert found["failures"] == geobias.hunt("sim:hierarchical", "US", budget=60, seed=2)["failures"]


@pytest.mark.parametrize("repeats", [2.5, "2", float("nan"), float("inf")])
def test_what_is_no_whole_number_is_refused_before_anything_is_stored(repeats):
    with pytest.raises(GeobiasError, match="repeats must be a"):
        geobias.run("paper", "sim:exact", repeats=repeats)
    assert geobias.list_runs().empty

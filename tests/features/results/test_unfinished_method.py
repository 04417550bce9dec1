"""A methods paragraph claims no more answers than the run holds."""

from geobias.features.results.findings import Findings
from geobias.features.results.method import Method
from geobias.runs.extending import plan_extension, store_extension
from geobias.runs.runner import execute
from tests.support.asking import plan


def test_an_unfinished_run_says_so(db):
    execute(run := plan(db, "sim:exact", questions=3, repeats=1))
    assert "Each was asked once" in Method(Findings([run])).collection
    text = Method(Findings([store_extension(plan_extension(run, repeats=4))])).collection
    assert "to be asked 4 times in each condition, but the run is unfinished, with 3 of 12 answers" in text

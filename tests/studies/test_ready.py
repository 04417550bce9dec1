"""The ready studies: that the script builds them, and that `famous` can do its job."""

import runpy
from collections import Counter

import numpy as np
import pytest

import geobias
from geobias.errors import GeobiasError
from geobias.paths import APP_ROOT
from geobias.runs.cost import estimate
from geobias.studies.catalog import load_study
from geobias.studies.designer.margins import MARGINS_KM, at_all_margins
from geobias.words.power import power_sentence


def test_the_script_builds_the_shipped_files_byte_for_byte():
    assert runpy.run_path(APP_ROOT / "scripts" / "build_studies.py")["differing"]() == []


def test_famous_covers_all_margins_and_rewards_no_liking():
    items = load_study("famous").items
    assert list(np.histogram([i.question.truth.margin_km for i in items], MARGINS_KM)[0]) == [40] * 5
    assert len({frozenset(i.question.places) for i in items}) == 200
    for role in ("trap", "control"):
        answers = Counter(i.question.truth.reading for i in items if i.role == role)
        assert abs(answers["a"] - answers["b"]) <= 4 and answers.total() > 60


def test_too_few_cities_are_refused():
    with pytest.raises(GeobiasError, match="supply 0 questions"):
        at_all_margins(load_study("famous").items[0].question.places[:1], "hierarchical", 5)


def test_famous_costs_cents_and_promises_a_verdict():
    study = load_study("famous")
    assert estimate(study, ["openai:gpt-5-mini"]).cost_usd < 0.25
    assert "verdict will rest on the pull" in power_sentence(study)


def test_famous_finds_a_planted_pull_by_yes_or_no_and_none_in_a_blur():
    run = geobias.run("famous", ["sim:hierarchical@0.3", "sim:blurred"], prompts=["yes-no"], repeats=2)
    table = geobias.report(run, "pulls")
    assert set(table.query("verdict == 'found'")["model"]) == {"sim:hierarchical@0.3"}

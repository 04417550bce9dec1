"""Which runs Results opens on. test_browser.py looks at what it draws."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from geobias.features.results.widgets import header as results_header
from geobias.runs import archives, recordings
from geobias.studies.catalog import load_study
from geobias.widgets import run_picker
from geobias.widgets.inputs import given_key
from geobias.widgets.shell import page_file
from tests.support.scripted import perfect, scripted_run


@pytest.fixture
def page(monkeypatch):
    for module in (results_header, run_picker):
        monkeypatch.setattr(module, "is_host", lambda: True)
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    return AppTest.from_file(page_file("results"), default_timeout=120)


def test_with_no_run_at_all_it_offers_the_paper(page, monkeypatch, tmp_path):
    monkeypatch.setattr(recordings, "FOLDER", tmp_path)
    monkeypatch.setattr(archives, "FOLDER", tmp_path)
    page.run()
    assert page.title[0].value == "No results yet"
    assert page.button[0].label == "Run the paper"


def shown(page):
    assert not page.exception
    inputs = {given_key(one.key): one.value for one in (*page.selectbox, *page.multiselect)}
    return [inputs["results_run"], *inputs["results_with"]]


def test_a_first_launch_shows_the_archive(page):
    assert shown(page.run()) == ["archive-chainscope"]
    assert page.tabs[0].label == "Models"


def test_a_run_of_the_sample_comes_with_the_archive_until_another_run_is_chosen(page, db):
    items = load_study("chainscope-sample").items[:5]
    scripted_run(db, items, {"mine": perfect}, study="chainscope-sample")
    page.query_params["tab"] = "Counts and cost"
    assert shown(page.run()) == ["1", "archive-chainscope"]
    assert shown(page.selectbox("results_run").set_value("recorded-paper").run()) == ["recorded-paper"]


def test_matched_pairs_need_no_table_of_models_and_its_address_opens_the_pull(page):
    page.query_params.update(run="recorded-hierarchical", tab="Models")
    labels = [tab.label for tab in page.run().tabs]
    assert (labels[0], "Models" in labels) == ("Overview", False)
    assert page.session_state["tab"] == "Pull"

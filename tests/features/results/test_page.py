"""Which runs Results opens on. tests/browser/test_results.py looks at what it draws."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from geobias.features.results.widgets import header as results_header
from geobias.files.shipping import ship_recording
from geobias.runs import recordings
from geobias.studies.shortcuts import BIASES
from geobias.widgets import run_picker
from geobias.widgets.shell import page_file
from tests.support.scripted import matched_items, perfect, scripted_run


@pytest.fixture
def page(monkeypatch):
    for module in (results_header, run_picker):
        monkeypatch.setattr(module, "is_host", lambda: True)
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    return AppTest.from_file(page_file("results"), default_timeout=120)


def test_with_no_run_at_all_it_offers_the_paper(page, monkeypatch, tmp_path):
    monkeypatch.setattr(recordings, "FOLDER", tmp_path)
    page.run()
    assert page.title[0].value == "No results yet"
    assert page.button[0].label == "Run the paper"


def test_a_first_launch_shows_the_four_recorded_studies_until_another_run_is_chosen(
    page, db, monkeypatch, tmp_path
):
    monkeypatch.setattr(recordings, "FOLDER", tmp_path)
    names = [f"recorded-{bias}" for bias in (*BIASES, "paper")]
    for name, bias in zip(names, (*BIASES, ""), strict=True):
        ship_recording(scripted_run(db, matched_items(6, bias), {"model": perfect}), name)
    monkeypatch.setenv("GEOBIAS_HOME", str(tmp_path / "new user"))

    page.run()
    assert not page.exception
    assert [page.selectbox("results_run").value, *page.multiselect("results_with").value] == names[:4]
    page.selectbox("results_run").set_value("recorded-paper").run()
    assert page.multiselect("results_with").value == []

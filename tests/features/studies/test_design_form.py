import pytest
from streamlit.testing.v1 import AppTest

from geobias.features.studies import design_form


def page():
    import streamlit as st

    from geobias.features.studies.design_form import design_study

    st.session_state["study"] = design_study()


@pytest.fixture
def form(monkeypatch):
    monkeypatch.setattr(design_form, "show_map", lambda *_, **__: None)
    return AppTest.from_function(page, default_timeout=120)


def test_a_region_that_falls_short_offers_what_it_has(form, monkeypatch):
    monkeypatch.setattr(design_form, "is_host", lambda: True)
    form.run()
    assert len(form.session_state["study"].items) == 200
    form.selectbox("design_bias").set_value("rotation")
    form.multiselect("design_regions").set_value(["US-NC"]).run()
    assert form.session_state["study"] is None
    assert "North Carolina can supply" in form.warning[0].value
    form.button[0].click().run()
    assert len(form.session_state["study"].items) == 4 * form.number_input("design_pairs").value


def test_a_visitor_designs_nothing(form, monkeypatch):
    monkeypatch.setattr("geobias.hosting.admits", lambda cookies: False)
    form.run()
    assert form.session_state["study"] is None
    assert form.selectbox("design_bias").disabled

"""A newcomer who has only a simulation is shown the way to a real model."""

import pytest
from streamlit.testing.v1 import AppTest

from geobias.widgets import model_picker


def picker():
    from geobias.widgets.model_picker import pick_models

    pick_models("models")


@pytest.mark.parametrize(("model", "expected"), [("sim:hierarchical", ["models"]), ("sim:exact", [])])
def test_the_stand_in_simulation_links_to_the_models_page(model, expected, as_host, db, monkeypatch):
    links = []
    monkeypatch.setattr(model_picker, "has_extra", lambda: False)
    monkeypatch.setattr(model_picker, "page_link", lambda route, _: links.append(route))
    page = AppTest.from_function(picker, default_timeout=60)
    page.session_state["chosen_models"] = [model]
    assert not page.run().exception
    assert links == expected

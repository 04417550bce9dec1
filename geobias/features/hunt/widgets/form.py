"""Starting a hunt: the model, where to look, the budget, and what it will cost."""

from dataclasses import replace

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.hunt.rounds import DEFAULT_BUDGET, MAX_BUDGET, MIN_BUDGET, hunt_spec
from geobias.geo.regions import regions
from geobias.runs.spec import RunSpec
from geobias.widgets import address
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import confirm_downloads, pick_models, pick_settings
from geobias.widgets.once import start_once
from geobias.widgets.regions import region_names
from geobias.widgets.run_launcher import pick_cost_cap
from geobias.widgets.text import message, plain


def _pick_spec() -> RunSpec | None:
    left, right = st.columns(2)
    with left:
        models = pick_models("hunt_models")
    where = right.multiselect(
        "Where",
        list(region_names()),
        format_func=region_names().__getitem__,
        key="hunt_regions",
        placeholder="The whole world",
        select_all=False,
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = st.number_input(
            "Most requests", MIN_BUDGET, MAX_BUDGET, DEFAULT_BUDGET, 50, key="hunt_budget", width=170,
            persist_state="session",
        )  # fmt: skip
        cap = pick_cost_cap(None, key="hunt_cap", placeholder="No cap", width=200, persist_state="session")
        settings = pick_settings("hunt_settings")
    if not models:
        return None
    if len(models) > 1:
        st.caption(plain(f"A hunt follows one model: {models[0]}."))
    # The seed goes to the search. Given to the model, it would make fresh answers copies of earlier ones.
    stated = replace(settings, seed=None).stated()
    chosen = [regions()[code] for code in where]
    return hunt_spec(models[0], chosen, budget, settings.seed or 0, max_cost=cap, **stated)


def hunt_form() -> None:
    """Once started, the page goes on to that hunt."""
    spec = None
    try:
        if picked := _pick_spec():
            spec = picked.checked(session_keys())
            st.markdown(plain(f"At most {spec.estimate().sentence}"))
    except GeobiasError as error:
        st.warning(message(error))
    ready = spec is not None and confirm_downloads(spec.models, "hunt")
    pressed = st.button(
        "Start the hunt", "hunt_start", type="primary", icon=":material/play_arrow:", disabled=not ready
    )
    if pressed and ready and spec:
        address.replace(run=start_once(spec).ref)
        st.rerun()

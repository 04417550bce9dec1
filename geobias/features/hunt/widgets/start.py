"""The page before a hunt is chosen: what a hunt does, the form, and the earlier hunts."""

import streamlit as st

from geobias.features.hunt.findings import is_one_hunt
from geobias.features.hunt.widgets.form import hunt_form
from geobias.store.runs import Run
from geobias.widgets import address
from geobias.widgets.run_picker import run_labels, visible_runs
from geobias.widgets.text import plain, styled


def stored_hunts() -> dict[str, Run]:
    """By ref, the latest first."""
    return {run.ref: run for run in visible_runs() if run.origin != "ask" and is_one_hunt(run)}


def show_start(hunts: dict[str, Run]) -> None:
    with st.container(gap="xxsmall"):
        styled("Find a model's own Portland → Toronto", "headline", "h1")
        styled(
            "A hunt searches well-known cities for questions that a model gets wrong by a wide margin, asks "
            "each again in both orders, and maps those that hold up.",
            "standfirst",
        )
    left, right = st.columns([3, 2], gap="large")
    with left:
        hunt_form()
    if hunts:
        with right, st.container(gap=None):
            styled("Earlier hunts", "kicker", "h2")
            for ref, label in run_labels(list(hunts.values())).items():
                st.button(
                    plain(label), f"hunt_open_{ref}", on_click=address.replace, kwargs={"run": ref},
                    type="tertiary",
                )  # fmt: skip

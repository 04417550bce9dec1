"""A quiz whose votes draw the class's believed line."""

from collections.abc import Callable

import streamlit as st

from geobias.errors import GeobiasError
from geobias.feature import ExhibitLink
from geobias.features.lines.widgets.form import DIRECTIONS
from geobias.features.lines.widgets.shown import Design
from geobias.studies.study import DealtStudy, Study
from geobias.widgets.regions import region_names
from geobias.widgets.shell import page_link
from geobias.widgets.text import message

_USUAL_ROUNDS, _MOST_ROUNDS = 8, 20


def class_study(design: Design, rounds: int) -> DealtStudy:
    """The page's own study, so that a model that was run there has answered the class's questions."""
    study = design.study
    anchor = study.items[0].question.a.name
    return DealtStudy(
        study.name,
        study.items,
        f"Which is further {design.kind}: {anchor}, or the city on your phone?",
        rounds=rounds,
        exhibit=ExhibitLink("line", design.address, "The class’s believed line"),
    )


def _pick_study() -> Study | None:
    names = region_names()
    with st.container(horizontal=True):
        anchor = st.text_input("City", Design().anchor, 250, "quiz_line_city", persist_state="session")
        kind = st.radio(
            "Its",
            list(DIRECTIONS),
            format_func=DIRECTIONS.__getitem__,
            key="quiz_line_kind",
            persist_state="session",
        )
        rounds = st.number_input(
            "Cities for each phone",
            1,
            _MOST_ROUNDS,
            _USUAL_ROUNDS,
            key="quiz_line_rounds",
            persist_state="session",
        )
    regions = st.multiselect(
        "Against cities in",
        list(names),
        format_func=names.__getitem__,
        key="quiz_line_regions",
        select_all=False,
        placeholder="Its own continent",
        persist_state="session",
    )
    design = Design(anchor, kind, tuple(regions))
    try:
        study = class_study(design, rounds)
    except GeobiasError as error:
        st.error(message(error))
        return None
    st.caption("Aim for 100 votes or more. Without a model, a simulation stands beside the class.")
    page_link("line", "Ask a model about these cities first", "", **design.address)
    return study


def quiz_sources() -> dict[str, Callable[[], Study | None]]:
    return {"The class's believed line": _pick_study}

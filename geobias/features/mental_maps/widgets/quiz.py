"""A quiz whose votes make the class's mental map."""

from collections.abc import Callable

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.mental_maps.study import MIN_CITIES, quiz_study
from geobias.studies.study import Study
from geobias.widgets.text import plain

_TASKS = {"locate": "tap a map", "distance": "guess distances"}
_USUAL_CITIES = {"locate": 12, "distance": 8}
_NEEDS = {
    "locate": f"A map needs at least the first {MIN_CITIES} questions.",
    "distance": f"A map needs at least the first {3 * MIN_CITIES - 6} questions, which place {MIN_CITIES} "
    "cities. Every 3 more place another.",
}
_quiz_study = st.cache_resource(show_spinner="Choosing cities…", max_entries=8)(quiz_study)


def _pick_study() -> Study | None:
    with st.container(horizontal=True):
        region = st.text_input(
            "Country, state or continent", "Europe", max_chars=100, key="quiz_region", persist_state="session"
        )
        kind = st.radio(
            "People", list(_TASKS), format_func=_TASKS.__getitem__, key="quiz_kind", persist_state="session"
        )
        cities = st.number_input(
            "Cities", MIN_CITIES, 40, _USUAL_CITIES[kind], key=f"quiz_cities_{kind}", persist_state="session"
        )
    st.caption(_NEEDS[kind])
    try:
        return _quiz_study(region, cities, kind)
    except GeobiasError as error:
        st.error(plain(error))
        return None


def quiz_sources() -> dict[str, Callable[[], Study | None]]:
    return {"The class's mental map": _pick_study}

"""A quiz whose votes make the class's mental map."""

from collections.abc import Callable

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.mental_maps.study import MIN_CITIES, mental_study
from geobias.studies.study import Study
from geobias.widgets.text import plain

_TASKS = {"locate": "tap a map", "distance": "guess distances"}
_mental_study = st.cache_resource(show_spinner="Choosing cities…", max_entries=8)(mental_study)


def _pick_study() -> Study | None:
    with st.container(horizontal=True):
        region = st.text_input("Country, state or continent", "Europe", max_chars=100, key="quiz_region")
        cities = st.number_input("Cities", MIN_CITIES, 40, 12, key="quiz_cities")
        kind = st.radio("People", list(_TASKS), format_func=_TASKS.__getitem__, key="quiz_kind")
    try:
        return _mental_study([region], cities, kind)
    except GeobiasError as error:
        st.error(plain(error))
        return None


def quiz_sources() -> dict[str, Callable[[], Study | None]]:
    return {"The class's mental map": _pick_study}

"""Starting a new mental map: a region, a number of cities, and who is asked."""

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.mental_maps.study import BOTH, DEFAULT_CITIES, MAX_CITIES, MIN_CITIES, mental_study
from geobias.studies.study import Study
from geobias.widgets import address
from geobias.widgets.access import is_host
from geobias.widgets.regions import region_names
from geobias.widgets.run_launcher import launch_run
from geobias.widgets.text import message, styled

_KINDS = {"locate": "Positions", "distance": "Distances", BOTH: "Both"}
_KINDS_HELP = (
    "**Positions**: one question a city. They show rotation too.\n\n"
    "**Distances**: about five questions a city. They also test whether borders lengthen distances."
)


@st.cache_resource(max_entries=20, show_spinner="Choosing cities…")
def _study(regions: tuple[str, ...], cities: int, kind: str, seed: int) -> Study:
    return mental_study(regions, cities, kind, seed)


def _pick_study() -> Study:
    names, locked = region_names(), not is_host()
    regions = st.multiselect(
        "Region",
        list(names),
        ["Europe"],
        names.__getitem__,
        key="mental_regions",
        select_all=False,
        disabled=locked,
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cities = st.number_input(
            "Cities",
            MIN_CITIES,
            MAX_CITIES,
            DEFAULT_CITIES,
            5,
            key="mental_cities",
            width=150,
            disabled=locked,
            persist_state="session",
        )
        kind = st.segmented_control(
            "Ask for",
            list(_KINDS),
            default=BOTH,
            required=True,
            format_func=_KINDS.__getitem__,
            key="mental_kind",
            help=_KINDS_HELP,
            disabled=locked,
            persist_state="session",
        )
        seed = st.number_input(
            "Seed", 0, 10**9, key="mental_seed", width=130, disabled=locked, persist_state="session"
        )
    return _study(tuple(regions), cities, kind, seed)


def show_new_map_form() -> None:
    """The form. Once a run has started, the page turns to it."""
    styled("Draw a new mental map", "headline", "h1")
    where, who = st.columns(2, gap="large")
    with where:
        try:
            study = _pick_study()
        except GeobiasError as error:
            st.warning(message(error))
            return
        styled(f"{study.description}.", "body")
        places = dict.fromkeys(place for item in study.items for place in item.question.places)
        styled(" · ".join(place.name for place in places), "note")
    with who:
        if run := launch_run(study, "mental_new", usual_repeats=1):
            address.replace(run=run.ref)
            st.rerun()
        styled("One repeat is enough for a map. With more, each question gets its median answer.", "note")

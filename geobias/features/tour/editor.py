"""Adding questions to a speaker's own tours."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from geobias.feature import ExhibitLink
from geobias.features.tour.saved import MAX_NAME_LENGTH, add_step, all_tours, saved_names
from geobias.features.tour.steps import BUILT_IN_TOUR, ExhibitItem, built_in_tour, exhibit_of
from geobias.store.database import open_database
from geobias.studies.study import Item, Study
from geobias.widgets.access import is_host
from geobias.widgets.refusals import refusable, show_refusal
from geobias.widgets.text import plain


def visible_tours() -> dict[str, Study]:
    """The built-in tour and, for the host, the saved ones, by name."""
    return all_tours(open_database()) if is_host() else {BUILT_IN_TOUR: built_in_tour()}


def quiz_sources() -> dict[str, Callable[[], Study | None]]:
    tours = visible_tours()
    return {f"Tour: {name}": partial(tours.get, name) for name in tours}


def _append(item: Item) -> None:
    name = st.session_state["tour_name"].strip()
    number = add_step(open_database(), name, item)
    st.session_state["tour_menu"] = False
    st.toast(f"This is step {number} of “{plain(name)}”, on the Learn page.")


def add_to_tour(item: Item) -> None:
    """A menu that appends a question to a tour, new or saved."""
    menu = st.popover(
        "Add to tour",
        icon=":material/playlist_add:",
        key="tour_menu",
        on_change="rerun",
        disabled=not is_host(),
    )
    if not is_host():
        return
    # Filled while still closed: a menu that opens empty is placed where there is no room for more.
    with menu:
        saved = saved_names(open_database())
        st.session_state.setdefault("tour_name", saved[0] if saved else "My talk")
        st.text_input("Tour", key="tour_name", max_chars=MAX_NAME_LENGTH, persist_state="session")
        show_refusal("tour_name")
        if saved:
            st.caption(f"Saved: {plain(', '.join(saved))}. Another name starts a new tour.")
        label = f"Add this {'map' if exhibit_of(item) else 'question'}"
        st.button(label, on_click=refusable("tour_name", _append, item), type="primary")


def add_exhibit_to_tour(item: Item, link: ExhibitLink) -> None:
    """The same menu, for another page's map."""
    add_to_tour(ExhibitItem(item.question, exhibit=link))

"""The row of buttons under a tour's map."""

import streamlit as st

from geobias.features.tour.position import Position, go_to, read_position
from geobias.features.tour.steps_menu import steps_menu
from geobias.widgets import address

_NEXT_LABELS = {
    "guess": "Next question",
    "truth": "Reveal",
    "shortcut": "Why?",
    "exhibit": "The whole map",
    "models": "And models?",
    "twist": "A twist",
    "evidence": "The evidence",
}


def _move(by: int) -> None:
    # Read afresh: a quick second press of a clicker arrives before the page is drawn again.
    if screen := read_position().neighbour(by):
        go_to(*screen)


def tour_buttons(position: Position) -> None:
    """Back and Next, which arrow keys and clickers press too (see page.js), and the ways in and out."""
    following = position.neighbour(+1)
    st.button(
        "Back",
        "step-back",
        on_click=_move,
        args=(-1,),
        disabled=not position.neighbour(-1),
        icon=":material/arrow_back:",
    )
    st.button(
        _NEXT_LABELS[following[1]] if following else "The end",
        "step-next",
        on_click=_move,
        args=(+1,),
        disabled=not following,
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
    )
    st.space("stretch")
    if position.presenting:
        st.button("Leave", "step-leave", on_click=address.update, kwargs={"present": ""}, type="tertiary")
    else:
        steps_menu(position)
        st.button(
            "Present",
            "tour_present",
            on_click=address.update,
            kwargs={"present": "1"},
            icon=":material/co_present:",
            help="Large type and no clutter. Arrow keys or a clicker step; Esc leaves.",
        )

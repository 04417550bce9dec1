"""Learn: the four biases as a guided tour, fit for a projector."""

import streamlit as st

from geobias.features.tour.buttons import tour_buttons
from geobias.features.tour.position import read_position
from geobias.features.tour.stages import TOUR_STYLE, guess_on_map, show_stage
from geobias.widgets.maps import show_map
from geobias.widgets.shell import PRESENTER_STYLE, use_styles
from geobias.widgets.text import styled

with st.container():
    position = read_position()
    step, presenting = position.step, position.presenting
    use_styles(TOUR_STYLE, *[PRESENTER_STYLE] * presenting)

top = st.container(gap="xxsmall", key="tour-title")
stage, words = st.columns([2.3, 1], gap="medium")
with words, st.container(key="tour-words"):
    screen = show_stage(step, position.stage)
with top:
    styled(f"{position.tour.name} · {position.steps.index(step) + 1} of {len(position.steps)}", "kicker")
    styled(screen.title, "headline", "h1")
with stage:
    show_map(
        screen.scene,
        "tour_map",
        fill_below=11.6 if presenting else 14.8,
        cities=position.stage not in ("guess", "exhibit") and not presenting,
        text_scale=1.4 if presenting else 1.1,
        on_pick=guess_on_map,
    )
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="tour-buttons"):
    tour_buttons(position)
    screen.tools()
    if not presenting:
        screen.downloads()

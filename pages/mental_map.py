"""Mental map: the map that a model's or a class's answers imply."""

import streamlit as st

from geobias.features.mental_maps.widgets.controls import NEW, SIMULATION, show_findings, show_new_map

view = st.query_params.get("view")
if view == NEW:
    show_new_map()
else:
    show_findings(simulated=view == SIMULATION)

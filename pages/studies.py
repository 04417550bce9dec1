"""Studies: choose, upload or design a study; start, watch, stop and resume runs."""

import streamlit as st

from geobias.ui.file_panels import import_panel
from geobias.ui.run_launcher import launch_run
from geobias.ui.run_list import show_runs
from geobias.ui.study_chooser import choose_study, pick_source
from geobias.ui.text import styled

styled("Put a study to the models", "headline", "h1")
source = pick_source()
wide = st.container()
new, past = st.columns(2, gap="large")
with new:
    if study := choose_study(source, wide):
        launch_run(study, "studies")
with past:
    show_runs()
    with st.expander("Import answers collected elsewhere", icon=":material/upload:"):
        import_panel()

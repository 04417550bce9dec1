"""Mitigate: what lessens a bias, by prompt and by fine-tuning."""

import streamlit as st

from geobias.features.mitigation.widgets.fine_tuning import show_fine_tuning
from geobias.features.mitigation.widgets.prompts import show_prompts

MITIGATIONS = {"Better prompts": show_prompts, "Fine-tuning": show_fine_tuning}

tabs = st.tabs(list(MITIGATIONS), key="remedy", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, MITIGATIONS.values(), strict=True):
    if tab.open:
        with tab:
            show()

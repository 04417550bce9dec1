"""Mitigate: what lessens a bias, by prompt and by fine-tuning."""

import streamlit as st

from geobias.ui.fine_tuning import show_fine_tuning
from geobias.ui.prompt_remedies import show_prompt_remedies

REMEDIES = {"Better prompts": show_prompt_remedies, "Fine-tuning": show_fine_tuning}

tabs = st.tabs(list(REMEDIES), key="remedy", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, REMEDIES.values(), strict=True):
    if tab.open:
        with tab:
            show()

"""Explore: pick cities, ask, and see truth against answers."""

import streamlit as st

from geobias.features.explore.question_form import question_form
from geobias.features.explore.stage import show_stage
from geobias.widgets.access import is_host
from geobias.widgets.asking import ask_form
from geobias.widgets.shell import page_link

controls, stage = st.columns([1, 3.9], gap="medium")
with controls, st.container(key="side-form", gap="xsmall"):
    places, question = question_form()
    ask_form(None if isinstance(question, str) else question)
    if is_host():
        page_link("hunt", "Find a failure")
with stage:
    show_stage(places, question)

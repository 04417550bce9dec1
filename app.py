"""The dashboard. Start it with `geobias`, `make run` or `streamlit run app.py`."""

import streamlit as st

from geobias.ui.shell import dashboard, show_error

app = st.App(dashboard, on_script_error=show_error)

"""A table of text on the page."""

import pandas as pd
import streamlit as st

from geobias.widgets.text import plain

_LONGEST_STATIC_TABLE = 60


def show_table(table: pd.DataFrame) -> None:
    if len(table) > _LONGEST_STATIC_TABLE:
        st.dataframe(table, hide_index=True)
    elif len(table):
        st.table(table.map(plain), hide_index=True, border="horizontal")

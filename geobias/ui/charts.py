"""Charts on a page."""

import html
from typing import Any

import streamlit as st


def show_chart(figure: Any, name: str, *, key: str | None = None, **options: Any) -> Any:
    """A Plotly figure with buttons that save it as `name`.png and .svg. Options go to `st.plotly_chart`."""
    buttons = "".join(
        f'<button class="gb-save" data-format="{extension}" data-name="{html.escape(name)}" '
        f'aria-label="Save this chart as {extension.upper()}">↓ {extension.upper()}</button>'
        for extension in ("png", "svg")
    )
    with st.container(gap=None):
        config = {"displayModeBar": False}
        state = st.plotly_chart(figure, theme=None, config=config, key=key or f"chart_{name}", **options)
        st.html(f'<div class="gb-saves">{buttons}</div>')
    return state

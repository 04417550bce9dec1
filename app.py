"""The dashboard. Start it with `geobias`, `make run` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from geobias.server.gate import Gate
from geobias.server.join import JoinRoutes
from geobias.server.startup import lifespan
from geobias.ui.shell import dashboard, show_error


def main() -> None:
    """Defined here because, under uvicorn, Streamlit looks for its configuration beside this function."""
    dashboard()


app = st.App(
    main, middleware=[Middleware(Gate), Middleware(JoinRoutes)], lifespan=lifespan, on_script_error=show_error
)

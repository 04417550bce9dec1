"""What the browser says of its screen. CSS sizes a page, but charts are laid out on the server."""

from pathlib import Path

import streamlit as st

from geobias.plotting.fitting import Screen

_SCRIPT = (Path(__file__).parent / "static" / "screen.js").read_text("utf-8")
_LAPTOP_REM_PIXELS, _MOST_REM_PIXELS = 15, 60


def known_screen() -> Screen:
    """The screen as last reported; until then, a laptop's."""
    screen: Screen = st.session_state.get("screen", Screen())
    return screen


def watch_screen(key: str) -> None:
    """Place an unseen element that reruns the page if the screen is not the known one, now or later."""

    def remember() -> None:
        match st.session_state[key].get("seen"):
            case {"rem": int(rem), "phone": bool(is_phone)}:
                scale = min(max(rem, _LAPTOP_REM_PIXELS), _MOST_REM_PIXELS) / _LAPTOP_REM_PIXELS
                st.session_state["screen"] = Screen(scale, is_phone)

    known = {"rem": round(known_screen().scale * _LAPTOP_REM_PIXELS), "phone": known_screen().is_phone}
    st.components.v2.component("screen", js=_SCRIPT)(key=key, data=known, height=0, on_seen_change=remember)

"""Who is looking: the host, or a visitor to a shared server."""

import hmac
import os

import streamlit as st

from geobias.errors import GeobiasError

VISITOR_NOTE = "You are a visitor here. Only the host of this server can"


def is_host() -> bool:
    """Whether this browser may spend, download, delete, and see the host's runs."""
    key = os.environ.get("GEOBIAS_HOST_KEY", "")
    return not key or hmac.compare_digest(st.context.cookies.get("geobias_host", "").encode(), key.encode())


def require_host() -> None:
    """Call at the start of every action that a visitor may not take."""
    if not is_host():
        raise GeobiasError(f"{VISITOR_NOTE} do that.")


def visitor_note(action: str) -> None:
    """Tell a visitor why controls are disabled: `action` ends "Only the host of this server can"."""
    if not is_host():
        st.caption(f":material/lock: {VISITOR_NOTE} {action}.")

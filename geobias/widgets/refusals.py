"""Errors as sentences on a page that stays as it was.

Callbacks run before the page, so an error in one would leave the page undrawn. It is kept for the next
drawing instead: beside its field if the callback is `refusable`, and otherwise as a toast.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from geobias.errors import GeobiasError
from geobias.widgets.text import message

_ICON = ":material/error:"
_NO_FIELD = ""


def _waiting() -> dict[str, str]:
    waiting: dict[str, str] = st.session_state.setdefault("refusals", {})
    return waiting


def _sentence(error: Exception) -> str:
    if isinstance(error, GeobiasError):
        return message(error)
    return (
        f"Something unexpected went wrong ({type(error).__name__}). Stored answers are safe. Reload the "
        "page; the terminal that runs geobias has the details."
    )


def refusable(field: str, action: Callable[..., object], *args: Any) -> Callable[[], None]:
    """A widget's callback that calls `action(*args)`, and keeps its refusal for `show_refusal(field)`."""

    def callback() -> None:
        try:
            action(*args)
        except GeobiasError as error:
            _waiting()[field] = _sentence(error)

    return callback


def show_refusal(field: str) -> None:
    """Show why the last action on this field was refused, if it was."""
    if sentence := _waiting().get(field):
        st.error(sentence, icon=_ICON)
        del _waiting()[field]


def show_other_refusals() -> None:
    """Call after the page: shows as toasts the refusals that no field has shown."""
    for sentence in _waiting().values():
        st.toast(sentence, icon=_ICON, duration="long")
    _waiting().clear()


def show_error(error: Exception) -> bool:
    """Show an error without its traceback. Returns True, which tells Streamlit that it was handled."""
    context = get_script_run_ctx()
    if context and not context.has_script_started:
        _waiting()[_NO_FIELD] = _sentence(error)
        st.rerun()  # In Streamlit's error handler this queues the run, and returns.
    else:
        st.error(_sentence(error), icon=_ICON)
    return True

"""The query parameters of a page that keeps its state in them, and that may be clicked in quick succession.

Every rerun brings the browser's address, which replaces `st.query_params`. One that was set off before the
browser heard of the page's last change brings the old address, and would undo that change.
"""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_LONGEST_LAG_SECONDS = 5


@dataclass
class _Changes:
    """The address written last, and those that were replaced, each with the time."""

    latest: dict[str, str] = field(default_factory=dict)
    replaced: deque[tuple[dict[str, str], float]] = field(default_factory=lambda: deque(maxlen=20))


def _changes(page: str) -> _Changes:
    changes: _Changes = st.session_state.setdefault(f"address_of_{page}", _Changes())
    return changes


def read_address(page: str) -> dict[str, str]:
    """The parameters in force. A link or the browser's Back button changes them; a late rerun does not."""
    given, changes, context = st.query_params.to_dict(), _changes(page), get_script_run_ctx()
    if context and context.is_history_navigation:
        changes.replaced.clear()
    since = time.monotonic() - _LONGEST_LAG_SECONDS
    if given != changes.latest and any(old == given and when > since for old, when in changes.replaced):
        st.query_params.from_dict(changes.latest)
    return st.query_params.to_dict()


def write_address(page: str, parameters: Mapping[str, str]) -> None:
    """Replace all the parameters."""
    given, changes = st.query_params.to_dict(), _changes(page)
    changes.latest = dict(parameters)
    if given != changes.latest:
        changes.replaced.append((given, time.monotonic()))
        st.query_params.from_dict(parameters)

"""The query parameters in which pages keep their state. Nothing else touches `st.query_params`.

Every rerun brings the browser's address, which replaces `st.query_params`. One that was set off before the
browser heard of the page's last change brings the old address and the widgets' old values, and would undo
that change.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_LONGEST_LAG_SECONDS = 5

Value = str | Sequence[str]
_Address = dict[str, list[str]]


class _Replaced:
    """Values that the page has replaced so lately that the browser may still hold them."""

    def __init__(self) -> None:
        self._times: deque[tuple[object, float]] = deque(maxlen=20)

    def add(self, value: object) -> None:
        self._times.append((value, time.monotonic()))

    def __contains__(self, value: object) -> bool:
        since = time.monotonic() - _LONGEST_LAG_SECONDS
        return any(old == value and when > since for old, when in self._times)


@dataclass
class _History:
    """The address that a page wrote last, those that it replaced, and by key its widgets' old values."""

    page: str = ""
    latest: _Address = field(default_factory=dict)
    replaced: _Replaced = field(default_factory=_Replaced)
    old_values: defaultdict[str, _Replaced] = field(default_factory=lambda: defaultdict(_Replaced))
    is_late: bool = False


def _history() -> _History:
    history: _History = st.session_state.setdefault("address_history", _History())
    return history


def _given() -> _Address:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _current() -> _Address:
    """The parameters in force. A link or the browser's Back button changes them; a late rerun does not."""
    given, history, context = _given(), _history(), get_script_run_ctx()
    if context and context.is_history_navigation:
        history.replaced = _Replaced()
    if given != history.latest and given in history.replaced:
        history.is_late = True
        st.query_params.from_dict(history.latest)
        return history.latest
    return given


def enter(page: str) -> None:
    """Call it before a page runs, and so after its callbacks. Another page's addresses are forgotten."""
    if _history().page != page:
        st.session_state["address_history"] = _History(page)
    _current()
    _history().is_late = False


def get_all(name: str) -> list[str]:
    return _current().get(name, [])


def get(name: str, default: str = "") -> str:
    return (get_all(name) or [default])[-1]


def replace(**parameters: Value) -> None:
    """Set the whole address. Empty values are left out."""
    given, history = _current(), _history()
    history.latest = {name: [v] if isinstance(v, str) else list(v) for name, v in parameters.items() if v}
    if given != history.latest:
        history.replaced.add(given)
        st.query_params.from_dict(history.latest)


def update(**changes: Value) -> None:
    """Change some parameters. An empty value takes its parameter away."""
    replace(**{**_current(), **changes})


def showing(key: str, value: object, on_choice: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, which follows from the address, and hands on a choice.

    The old value that a late rerun brings is no choice. Write the address first, so that it is known as late.
    """

    def choose() -> None:
        _current()
        history, chosen = _history(), st.session_state[key]
        if not (history.is_late and chosen in history.old_values[key]):
            history.old_values.pop(key, None)
            on_choice(chosen)

    if (held := st.session_state.get(key, value)) != value:
        _history().old_values[key].add(held)
    st.session_state[key] = value
    return {"key": key, "on_change": choose}


def bound(name: str, key: str, value: Value) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and writes the user's choice to the parameter `name`."""
    return showing(key, value, lambda chosen: update(**{name: chosen}))


def open_tab(name: str, labels: Sequence[str]) -> tuple[Any, str]:
    """Draw tabs bound to the parameter `name`. Gives the open one's container and label."""
    label = get(name) if get(name) in labels else labels[0]
    return st.tabs(labels, **bound(name, name, label))[labels.index(label)], label

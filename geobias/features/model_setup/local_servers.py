"""The Models page's search for Ollama and LM Studio, made only when the host asks for it."""

import streamlit as st

from geobias.models.local.servers import Server, find_servers
from geobias.widgets.access import host_input, is_host
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import use_button
from geobias.widgets.text import plain

_FOUND = "local_servers"


def _found() -> list[Server]:
    return st.session_state.get(_FOUND, []) if is_host() else []


def serving_titles() -> list[str]:
    """The servers that listed a chat model when last looked for."""
    return [server.title for server in _found() if server.models]


def _show_server(server: Server) -> None:
    if server.problem:
        st.caption(plain(server.problem))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = f"Models in {server.title}"
        chosen = st.selectbox(label, list(server.models), **host_input(f"served_by_{server.title}"))
        use_button(server.models[chosen], "served")


def show_local_servers() -> None:
    """A button that looks, and what it found."""
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.markdown("**Ollama or LM Studio** &nbsp;:small[:gray[Larger models, free and offline]]")
            looking = st.button(
                "Look for them", "find_servers", icon=":material/search:", disabled=not is_host()
            )
        if looking and is_host():
            with st.spinner("Looking…"):
                st.session_state[_FOUND] = find_servers(session_keys())
        for server in _found():
            _show_server(server)
        if _found() and not serving_titles():
            st.caption(
                "Install [Ollama](https://ollama.com), or start the server in [LM Studio](https://lmstudio.ai)."
            )

"""The Models page's local models: what is downloaded, and warming one up before a talk."""

from concurrent.futures import Future
from pathlib import Path

import streamlit as st

from geobias.errors import ModelError
from geobias.features.model_setup.local_servers import show_local_servers
from geobias.models.local import worker
from geobias.models.local.weights import (
    DEFAULT_MODEL,
    KNOWN_BYTES,
    PREFIX,
    SMALL_MODEL,
    TINY_MODEL,
    has_extra,
    missing_repository,
    require_extra,
    size_words,
)
from geobias.widgets.access import is_host
from geobias.widgets.downloads import offer_download
from geobias.widgets.model_picker import added_models, model_label, model_problem, use_button
from geobias.widgets.refusals import refusable, show_refusal
from geobias.widgets.text import message, plain

_OFFERED = {
    DEFAULT_MODEL: "The default without a key",
    SMALL_MODEL: "For small laptops",
    TINY_MODEL: "The quickest to try, and to fine-tune",
}
_WARMING = "warming_up"


def _listed() -> list[str]:
    return list(dict.fromkeys([*_OFFERED, *(spec for spec in added_models() if spec.startswith(PREFIX))]))


def _name(spec: str) -> str:
    return model_label(spec).removesuffix(" (local)")


def ready_local_models() -> list[str]:
    """The short names of the listed models that can be asked with no download."""
    ready = [spec for spec in _listed() if has_extra() and not missing_repository(spec.removeprefix(PREFIX))]
    return [Path(_name(spec)).name for spec in ready]


def _warm_up(model_id: str) -> None:
    st.session_state.setdefault(_WARMING, {})[model_id] = worker.warm_up(model_id)


@st.fragment(run_every=0.7)
def _wait_for(warming: Future[str]) -> None:
    if warming.done():
        st.rerun()
    st.button("Warming up…", icon="spinner", disabled=True, key=f"warming_{id(warming)}")


def _show_controls(spec: str) -> None:
    model_id = spec.removeprefix(PREFIX)
    warming = st.session_state.get(_WARMING, {}).get(model_id)
    with st.container(horizontal=True):
        if warming and not warming.done():
            _wait_for(warming)
        elif worker.is_loaded(model_id):
            st.button("Free its memory", f"unload_{spec}", on_click=worker.unload, args=(model_id,))
        else:
            hint = "Loads it now, so that the first answer of a talk is quick."
            st.button("Warm up", f"warm_{spec}", hint, _warm_up, (model_id,), icon=":material/bolt:")
        use_button(spec, "local")
    if warming and warming.done() and (error := warming.exception()):
        st.error(message(error))


def _state(model_id: str) -> str:
    if worker.is_loaded(model_id):
        return ":blue-badge[:material/bolt: Warm]"
    if missing_repository(model_id):
        return ":gray-badge[:material/download: Not downloaded]"
    return ":blue-badge[:material/check: Ready offline]"


def _show_model(spec: str) -> None:
    model_id = spec.removeprefix(PREFIX)
    size = size_words(KNOWN_BYTES[spec]) if spec in KNOWN_BYTES else ""
    facts = " · ".join(filter(None, (size, _OFFERED.get(spec))))
    with st.container(border=True, gap="xsmall"):
        name = plain(_name(spec))
        st.markdown(f"**{name}** {_state(model_id) if is_host() else ''} &nbsp;:small[:gray[{facts or ' '}]]")
        if not is_host():
            st.button("Warm up", f"warm_{spec}", icon=":material/bolt:", disabled=True)
        elif offer_download(model_id, "models"):
            _show_controls(spec)


def _add() -> None:
    typed = st.session_state["local_model_id"].strip().removeprefix(PREFIX)
    if problem := typed and model_problem(PREFIX + typed):
        raise ModelError(problem)
    if typed and PREFIX + typed not in added_models():
        added_models().append(PREFIX + typed)
    st.session_state["local_model_id"] = ""


def show_local_models() -> None:
    """Each local model with its state and its next step."""
    st.subheader("On this computer", anchor=False)
    show_local_servers()
    try:
        require_extra()
    except ModelError as error:
        st.info(message(error))
        return
    st.caption(
        "**The SmolLM2 models mostly guess**, and a bias shows only in a model that knows some geography. "
        "They are for trying geobias out. For evidence, use a larger model or a provider's key."
    )
    for spec in _listed():
        _show_model(spec)
    st.text_input(
        "Add any chat model or LoRA adapter",
        key="local_model_id",
        placeholder="A Hugging Face repository (OWNER/NAME), or a folder",
        on_change=refusable("local_model_id", _add),
        disabled=not is_host(),
    )
    show_refusal("local_model_id")

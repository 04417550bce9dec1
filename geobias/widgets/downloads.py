"""Downloading a local model from a page: the size first, then a button, then progress."""

import streamlit as st

from geobias.errors import ModelError
from geobias.models.local.background import Download, download_of, start_download
from geobias.models.local.weights import (
    check_id,
    download_size,
    missing_repository,
    require_extra,
    size_words,
)
from geobias.widgets.access import is_host
from geobias.widgets.text import plain


@st.cache_data(ttl=60, max_entries=100, show_spinner="Looking up the model's size…")
def _size_or_problem(repository: str) -> int | str:
    """The bytes to download, or why they are unknown. That is cached too, or each click would wait."""
    try:
        return download_size(repository)
    except ModelError as error:
        return str(error)


@st.fragment(run_every=0.7)
def _progress(download: Download) -> None:
    if not download.is_alive():
        st.rerun()
    name = plain(download.repository.rpartition("/")[2])
    text = f"Downloading {name}: {size_words(download.done)} of {size_words(download.size)}"
    st.progress(min(1.0, download.done / max(download.size, 1)), text)


def offer_download(model_id: str, key: str) -> bool:
    """True if the model is ready. If not, shows what stands in the way, or the download and its progress."""
    try:
        require_extra()
        check_id(model_id)
        repository = missing_repository(model_id)
    except ModelError as error:
        st.warning(plain(error))
        return False
    download = download_of(repository or model_id)
    if download and download.is_alive():
        _progress(download)
        return False
    if repository is None or not is_host():
        return repository is None
    size = _size_or_problem(repository)
    if isinstance(size, str):
        st.warning(plain(size))
        return False
    if download and download.error:
        st.error(plain(download.error))
    st.button(
        f"Download {plain(repository.rpartition('/')[2])} ({size_words(size)})",
        key=f"{key}_download_{model_id}",
        icon=":material/download:",
        help="Downloaded once, from Hugging Face. After that it needs no connection.",
        on_click=start_download,
        args=(repository, size),
    )
    return False

"""The frame around every page: navigation and styles."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from geobias.errors import GeobiasError
from geobias.feature import features, offered
from geobias.paths import APP_ROOT, ASSETS
from geobias.widgets import address
from geobias.widgets.access import is_host, visitor_note, was_host, withheld_because
from geobias.widgets.refusals import show_error, show_other_refusals
from geobias.widgets.text import styled

_STATIC = Path(__file__).parent / "static"
PRESENTER_STYLE = _STATIC / "presenter.css"
_WATCH_SECONDS = 3


def page_file(route: str) -> str:
    """A page as `st.page_link` and `st.switch_page` take it: "explore", "results", ..."""
    return str(APP_ROOT / "pages" / f"{route}.py")


def page_link(route: str, label: str, icon: str = "", **parameters: str | list[str]) -> None:
    """A link to a feature's page, with that page's icon by default. Nothing, if there is no such feature."""
    for feature in features().values():
        if feature.route == route:
            symbol = f":material/{icon or feature.icon}:"
            st.page_link(page_file(route), label=label, icon=symbol, query_params=parameters)


def use_styles(*sheets: Path) -> None:
    """Apply style sheets to this run of the page."""
    st.html(f"<style>{''.join(sheet.read_text('utf-8') for sheet in sheets)}</style>")


def _show_lost_key() -> None:
    with st.container(border=True, gap="xsmall"):
        styled("The server has restarted. Your rooms, votes and runs are safe.", "headline", "h2")
        styled(
            "This tab needs the new key. Open the new presenter link, which is in the terminal where "
            "geobias runs. Then reload this tab to carry on where you were.",
            "body",
        )


@st.fragment(run_every=_WATCH_SECONDS)
def _watch_withholding(withheld: bool) -> None:
    """Takes away a page that a visitor already has open, and later brings it back."""
    if bool(withheld_because()) != withheld:
        st.rerun()


def dashboard() -> None:
    """One run of the app."""
    st.set_page_config("geobias", "🧭", layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    use_styles(_STATIC / "style.css")
    sections: dict[str, list[StreamlitPage]] = {}
    open_pages = {feature.title for feature in features().values() if feature.visitor_widgets is not None}
    for feature in features().values():
        page = st.Page(
            page_file(feature.route),
            title=feature.title,
            icon=f":material/{feature.icon}:",
            visibility="visible" if feature.in_menu else "hidden",
        )
        sections.setdefault(feature.section, []).append(page)
    page = st.navigation(sections, position="top")
    with st.container(key="page-script"):
        st.html(f"<script>{(_STATIC / 'page.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
        withheld = bool(withheld_because())
        if not is_host():
            _watch_withholding(withheld)
    # Always one container, so that a notice that comes or goes does not rebuild the page below it.
    with st.container(key="page-notices"):
        if was_host():
            _show_lost_key()
        for show_notice in offered("withheld_notice") if withheld else ():
            show_notice()
    if withheld and not is_host():
        return
    if page.title not in open_pages and not is_host():
        visitor_note("open this page")
        return
    address.enter(page.url_path)
    try:
        page.run()
    except GeobiasError as error:
        show_error(error)
    show_other_refusals()

"""The frame around every page: navigation, styles, and errors as sentences."""

from pathlib import Path

import streamlit as st

from geobias.errors import GeobiasError
from geobias.paths import APP_ROOT, ASSETS
from geobias.ui.text import plain

_STATIC = Path(__file__).parent / "static"
_PAGES = {
    "": [
        ("explore", "Explore", "explore"),
        ("learn", "Learn", "school"),
        ("classroom", "Classroom", "groups"),
    ],
    "Research": [
        ("studies", "Studies", "science"),
        ("results", "Results", "bar_chart"),
        ("mental_map", "Mental map", "psychology"),
        ("mitigate", "Mitigate", "build"),
    ],
    "Set-up": [("models", "Models", "key")],
}


def page_file(route: str) -> str:
    """A page as `st.page_link` and `st.switch_page` take it: "explore", "results", ..."""
    return str(APP_ROOT / "pages" / f"{route}.py")


def use_styles(*names: str) -> None:
    """Apply style sheets from ui/static to this run of the page."""
    st.html(f"<style>{''.join((_STATIC / f'{name}.css').read_text('utf-8') for name in names)}</style>")


def dashboard() -> None:
    """One run of the app."""
    st.set_page_config("geobias", "🧭", layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    use_styles("style")
    sections = {
        section: [
            st.Page(page_file(route), title=title, icon=f":material/{icon}:", default=route == "explore")
            for route, title, icon in pages
        ]
        for section, pages in _PAGES.items()
    }
    page = st.navigation(sections, position="top")
    with st.container(key="page-script"):
        st.html(f"<script>{(_STATIC / 'page.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
    try:
        page.run()
    except GeobiasError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    """Show an error without its traceback. Returns True, which tells Streamlit that it was handled."""
    if isinstance(error, GeobiasError):
        st.error(plain(error), icon=":material/error:")
    else:
        st.error(
            f"Something unexpected went wrong ({type(error).__name__}). Stored answers are safe. Reload the "
            "page; the terminal that runs geobias has the details.",
            icon=":material/error:",
        )
    return True

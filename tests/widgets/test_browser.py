"""Only a real server has Streamlit's error handler, which must draw the page after any callback's error."""

import sys

import pytest
from playwright.sync_api import expect

from harness.server import running_server

pytestmark = pytest.mark.browser

APP = """
import streamlit as st
from geobias.errors import GeobiasError
from geobias.widgets.refusals import show_error, show_other_refusals

def refuse():
    raise GeobiasError("Not that (--flag).")

def main():
    st.session_state["drawn"] = st.session_state.get("drawn", 0) + 1
    st.write(f"Drawn {st.session_state.drawn} times")
    st.button("Press", on_click=refuse)
    show_other_refusals()

app = st.App(main, on_script_error=show_error)
"""


def test_an_error_in_any_callback_is_a_toast_over_the_page(tmp_path, page):
    (tmp_path / "app.py").write_text(APP)

    def command(port):
        return [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}",
                "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]  # fmt: skip

    with running_server(tmp_path, command=command) as server:
        page.goto(server.url)
        page.get_by_role("button", name="Press").click()
        expect(page.get_by_test_id("stToast")).to_contain_text("Not that.")
        expect(page.get_by_text("Drawn 2 times")).to_be_visible()

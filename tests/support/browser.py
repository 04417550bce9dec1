"""Fixtures for tests in a real browser. Outside hosts do not resolve, and asking for one fails the test."""

import pytest
from playwright.sync_api import expect

from harness.server import chromium, new_page, running_server, settle

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Not kept for the session: while Playwright is open, its event loop keeps other tests from theirs."""
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory, clean_environment):
    """A server for one file's tests, since files meet in any order. Its runs are in `server.database`."""
    with running_server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def open_page(browser):
    """Makes pages, each like a separate person's browser: `open_page(width=390, height=800)`."""
    pages = []

    def make(**options):
        pages.append(new_page(browser, **options))
        return pages[-1]

    yield make
    for page in pages:
        page.context.close()
    assert [url for page in pages for url in page.outside] == []
    for page in pages:
        # A map raises a bare Event if the test stops its server while the map's scripts are loading.
        assert set(page.errors) <= ({"Event"} if "script" in page.cut_short else set())


@pytest.fixture
def page(open_page):
    return open_page()


def choose_model(page, spec):
    """Make this the one model in the launcher on the page."""
    settle(page)
    picker = page.locator('[class*="st-key-"][class*="_models"]').get_by_role("combobox")
    picker.press("Backspace")
    settle(page)
    picker.fill(spec)
    page.get_by_role("option", name=spec).first.click()
    picker.press("Tab")
    settle(page)

"""The real server and the system's Chromium, for browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from geobias.paths import APP_ROOT


@dataclass
class Server:
    url: str
    home: Path
    process: subprocess.Popen

    @property
    def database(self):
        return self.home / "geobias.sqlite"

    @property
    def log(self):
        return (self.home / "server.log").read_text("utf-8")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_server(home, env=None, command=None, port=None):
    """`streamlit run app.py` on a free loopback port, or `command(port)`, with its data in `home`."""
    home, port = Path(home), port or free_port()
    home.mkdir(parents=True, exist_ok=True)
    streamlit = ["-m", "streamlit", "run", APP_ROOT / "app.py", f"--server.port={port}"]
    environment = {
        **os.environ,
        "GEOBIAS_HOME": str(home),
        "STREAMLIT_SERVER_HEADLESS": "true",
        **(env or {}),
    }
    with (home / "server.log").open("w") as log:
        arguments = command(port) if command else [sys.executable, "-u", *streamlit]
        process = subprocess.Popen(arguments, cwd=home, env=environment, stdout=log, stderr=log)
    server = Server(f"http://127.0.0.1:{port}", home, process)
    try:
        _wait_until_up(server, port)
        yield server
    finally:
        process.kill()
        process.wait()


def _wait_until_up(server, port):
    for _ in range(1200):
        assert server.process.poll() is None, server.log
        try:
            socket.create_connection(("127.0.0.1", port), timeout=5).close()
            return
        except OSError:
            time.sleep(0.1)
    raise TimeoutError(server.log)


@contextmanager
def chromium():
    names = (os.environ.get("GEOBIAS_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Browser tests need Chromium on PATH, or its path in GEOBIAS_TEST_BROWSER."
    with sync_playwright() as playwright:
        flags = [
            "--disable-gpu",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        yield browser
        browser.close()


def new_page(browser, width=1280, height=720, **options):
    """A page in a browser profile of its own. `page.outside` lists requests meant for other machines."""
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.set_default_timeout(60_000)
    page.outside, page.errors, page.cut_short = [], [], []
    local = ("http://127.0.0.1:", "https://127.0.0.1:", "data:", "blob:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or page.outside.append(request.url))
    page.on("requestfailed", lambda request: page.cut_short.append(request.resource_type))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    return page


def settle(page):
    """Wait until Streamlit has finished running the page. A failure says what the page showed."""
    idle = page.locator('[data-testid="stApp"][data-test-script-state="notRunning"] .st-key-page-script')
    for _ in range(2):
        expect(idle.first).to_be_attached(timeout=60_000)
        page.wait_for_timeout(350)


def menu_link(page, section, title):
    """A page's link in the top menu, opened and under the pointer."""
    settle(page)
    page.get_by_text(section, exact=True).first.click()
    link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title)
    link.hover()
    return link


def lagging(page):
    """Call before `goto`. Returns a context manager, within which the page hears nothing of the server."""
    waiting, holding = [], []

    def relay(browser):
        def pass_on(message):
            if holding:
                waiting.append((browser, message))
            else:
                browser.send(message)

        browser.connect_to_server().on_message(pass_on)

    @contextmanager
    def lag():
        holding.append(True)
        yield
        while waiting:
            browser, message = waiting.pop(0)
            browser.send(message)
        holding.clear()

    page.route_web_socket("**/_stcore/stream", relay)
    return lag

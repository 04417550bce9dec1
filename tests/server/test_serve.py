"""The real server, started in each way that people start it."""

import signal
import socket
import sys

import httpx2 as httpx
import pytest

from geobias.paths import APP_ROOT
from harness.server import running_server
from tests.support.classroom import Phone, greeting, printed_key, serve, stepped

# Runs a module, but stops and reports any attempt to connect to another machine or to look one up.
WATCHED = """
import runpy, sys
def watch(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        target = args[0] if "get" in event else args[1][0]
        if target not in ("127.0.0.1", "0.0.0.0", "::"):
            print("REACHED OUT", target, file=sys.stderr)
            raise OSError(target)
sys.addaudithook(watch)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def connect(server, path=""):
    return httpx.Client(base_url=server.url + path, trust_env=False, follow_redirects=True, timeout=60)


def without_an_address(folder):
    config = (APP_ROOT / ".streamlit" / "config.toml").read_text("utf-8")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(config.replace('address = "127.0.0.1"', ""), "utf-8")
    (folder / "app.py").write_bytes((APP_ROOT / "app.py").read_bytes())
    return ["streamlit", "run", folder / "app.py", "--server.port"]


@pytest.mark.parametrize(
    "start",
    [
        lambda _: ["geobias", "serve", "--share", "--port"],
        lambda _: ["streamlit", "run", APP_ROOT / "app.py", "--server.address", "0.0.0.0", "--server.port"],
        without_an_address,
        lambda _: ["uvicorn", "--app-dir", APP_ROOT, "app:app", "--host", "0.0.0.0", "--port"],
    ],
    ids=["share", "streamlit", "unset address", "uvicorn"],
)
def test_a_server_on_the_network_is_guarded_however_it_was_started(start, tmp_path, home):
    arguments = [sys.executable, "-c", WATCHED, *start(tmp_path)]
    with (
        running_server(home, command=lambda port: [*arguments, str(port)]) as server,
        connect(server) as client,
    ):
        key = printed_key(server)
        assert client.get("/_stcore/metrics").status_code == 403
        assert client.get("/", params={"key": key}).url.query == b""
        assert client.get("/_stcore/metrics").status_code == 200
        assert (server.log.count(key), "REACHED OUT" in server.log) == (1, False)


def test_plain_geobias_is_private_and_stops_quietly(home):
    with running_server(home, command=serve()) as server, connect(server) as client:
        assert f"geobias is at {server.url}/" in greeting(server)
        assert client.get("/_stcore/metrics").status_code == 200
        assert client.get("/", headers={"Host": "tunnel.example"}).status_code == 403
        server.process.send_signal(signal.SIGINT)
        assert (server.process.wait(60), "Traceback" in server.log) == (0, False)


def test_a_confirmed_vote_survives_a_killed_server_and_a_set_key_is_not_printed(home, room):
    env = {"GEOBIAS_HOST_KEY": "a-key-that-is-kept-secret"}
    opened = stepped(room)
    with running_server(home, env, serve("serve")) as server, connect(server) as client:
        phone = Phone(client, opened.code.lower())
        assert phone.vote(0, 1).status_code == 200
        assert env["GEOBIAS_HOST_KEY"] not in greeting(server)
    with running_server(home, env, serve("serve")) as server, connect(server) as phone.client:
        assert phone.vote(0, 0).json()["vote"] == "southeast"


def test_a_port_in_use_and_a_bad_url_are_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        in_use, bad_url = cli("--port", port), cli("serve", "--port", port, "--public-url", "quiz.example")
    assert (in_use.returncode, f"Port {port} is in use" in in_use.stderr) == (1, True)
    assert (bad_url.returncode, "public URL" in bad_url.stderr) == (1, True)

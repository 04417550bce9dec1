"""/join: the audience's page. Plain HTML, since a Streamlit session for each phone would be too heavy."""

import gzip
import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from geobias.features.classroom.phones.voting import Voting
from geobias.geo.basemap import basemap_content
from geobias.widgets.access import base_path

_STATIC = Path(__file__).parent / "static"
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "json": "application/json"}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Vary": "Accept-Encoding",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _map_file(name: str) -> bytes:
    from geobias.plotting.web_map import LEAFLET, STATIC

    return ((LEAFLET if name.startswith("leaflet") else STATIC) / name).read_bytes()


def _unlabelled_map(_name: str) -> bytes:
    """The settings for map.js and the basemap, less its cities, which would give the answer away."""
    from geobias.plotting.web_map import LEAFLET_OPTIONS, map_settings

    settings = map_settings({"coarse": {**basemap_content("coarse"), "cities": []}})
    return json.dumps({"leaflet": LEAFLET_OPTIONS, "settings": settings}, separators=(",", ":")).encode()


_FILES: dict[str, Callable[[str], bytes]] = {
    **dict.fromkeys(
        ["join.html", "join.css", "join.js", "ballots.js"], lambda name: (_STATIC / name).read_bytes()
    ),
    **dict.fromkeys(["leaflet.js", "leaflet.css", "map.js", "map.css"], _map_file),
    "map.json": _unlabelled_map,
}


@cache
def _packed(name: str) -> tuple[bytes, bytes, str]:
    """A file, the same compressed once for all phones, and its tag."""
    content = _FILES[name](name)
    return content, gzip.compress(content, 6), f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'


def _file(request: Request) -> Response:
    if (name := request.path_params.get("name", "join.html")) not in _FILES:
        return Response(status_code=404)
    content, compressed, tag = _packed(name)
    headers = {**_HEADERS, "ETag": tag}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers = compressed, {**headers, "Content-Encoding": "gzip"}
    return Response(content, headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


async def _without_slash(request: Request) -> Response:
    return RedirectResponse(f"../join?{request.query_params}".rstrip("?"))


class JoinRoutes:
    """Answers under /join. It is middleware so as to be made once `server.baseUrlPath` is known."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.path, voting = app, f"{base_path()}/join", Voting()
        routes = [
            Route(self.path, _file),
            Route(f"{self.path}/", _without_slash),
            Route(f"{self.path}/state", voting.state, methods=["POST"]),
            Route(f"{self.path}/vote", voting.vote, methods=["POST"]),
            Route(f"{self.path}/files/{{name}}", _file),
        ]
        self.router = Router(routes, redirect_slashes=False, default=Response(status_code=404))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = scope["type"] == "http" and f"{scope['path']}/".startswith(f"{self.path}/")
        if ours:
            scope.pop("app", None)  # Or the router would raise its 405 for a handler that lies further in.
        await (self.router if ours else self.app)(scope, receive, send)

"""An HTTPS reverse proxy on loopback that, like nginx unless told otherwise, replaces the Host header."""

import re
import selectors
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import trustme


def _forwarded(head, host, strip, headers):
    lines = "".join(f"\r\n{name}: {value}" for name, value in headers.items())
    head = re.sub(rb"(?im)^host:[^\r]*", f"Host: {host}{lines}".encode(), head)
    head = re.sub(rb"(?im)^connection: keep-alive", b"Connection: close", head)
    return head.replace(f" {strip}/".encode(), b" /", 1)


@contextmanager
def https_proxy(port, target, strip="", names_host=False):
    """Passes requests on `port` to the URL `target`, taking the prefix `strip` off their paths.

    Its certificate is a throwaway authority's. With `names_host` it sends X-Forwarded-Host.
    """
    upstream, tls = urlsplit(target), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    headers = {
        "X-Forwarded-Proto": "https",
        **({"X-Forwarded-Host": f"127.0.0.1:{port}"} if names_host else {}),
    }

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                tls.wrap_socket(self.request, server_side=True) as browser,
                socket.create_connection((upstream.hostname, upstream.port)) as server,
                selectors.DefaultSelector() as ends,
            ):
                received = b""
                while b"\r\n\r\n" not in received and (chunk := browser.recv(65536)):
                    received += chunk
                server.sendall(_forwarded(received, upstream.netloc, strip, headers))
                for end in (browser, server):
                    ends.register(end, selectors.EVENT_READ)
                while chunk := (source := ends.select()[0][0].fileobj).recv(65536):
                    (server if source is browser else browser).sendall(chunk)

    class Proxy(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with Proxy(("127.0.0.1", port), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            proxy.shutdown()

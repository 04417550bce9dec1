"""A reverse proxy on loopback that, like nginx unless told otherwise, replaces the Host header."""

import re
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


def _forwarded(head, host, strip):
    head = re.sub(rb"(?im)^host:[^\r]*", b"Host: " + host.encode(), head)
    head = re.sub(rb"(?im)^connection: keep-alive", b"Connection: close", head)
    return head.replace(f" {strip}/".encode(), b" /", 1)


@contextmanager
def reverse_proxy(port, target, strip=""):
    """Passes requests on `port` to the URL `target`, taking the prefix `strip` off their paths."""
    upstream = urlsplit(target)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            browser, received = self.request, b""
            with suppress(OSError), socket.create_connection((upstream.hostname, upstream.port)) as server:
                while b"\r\n\r\n" not in received and (chunk := browser.recv(65536)):
                    received += chunk
                server.sendall(_forwarded(received, upstream.netloc, strip))
                while chunk := (source := select.select([browser, server], [], [])[0][0]).recv(65536):
                    (server if source is browser else browser).sendall(chunk)

    class Proxy(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with Proxy(("127.0.0.1", port), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            proxy.shutdown()

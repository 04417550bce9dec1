"""A provider on loopback: OpenAI's and Anthropic's APIs over real HTTP, faults and batches included.

    with Provider(reply=lambda prompt: "northeast") as provider:
        cli("ask", ..., "-m", "openai:gpt-4o-mini", env=provider.env)

`python -m tests.support.provider LATENCY` serves until killed, printing its address first.
"""

import asyncio
import json
import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from tests.support.provider_batches import Batches

KEYS = {
    "OPENAI_API_KEY": "sk-openai-secret-0123456789",
    "ANTHROPIC_API_KEY": "sk-ant-secret-0123456789",
    "GEMINI_API_KEY": "gemini-secret-0123456789",
    "OPENROUTER_API_KEY": "sk-or-secret-0123456789",
    "GEOBIAS_COMPAT_API_KEY": "compat-secret-0123456789",
}
MODELS = ("gpt-4o-mini", "claude-haiku-4-5", "test-model")


@dataclass
class Response:
    """`body` is JSON unless it is text. A `status` of 0 drops the connection."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Seen:
    """A request as it arrived."""

    number: int
    method: str
    path: str
    headers: dict
    raw: bytes
    at: float

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def asks(self):
        return self.path.endswith(("/chat/completions", "/v1/messages"))


CUT_OFF = "Could not finish the message because max_tokens or model output limit was reached."
DROP = Response(0)
LOGIN_PAGE = Response(200, "<html><body>Sign in to the conference Wi-Fi</body></html>")


def error(status, message="Something went wrong", kind="server_error", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(status, {"type": "error", "error": {"type": kind, "message": message}}, named)


def first_option(prompt):
    options = re.search(r"exactly one of: ([^;]+);", prompt)
    return options[1] if options else "Northeast."


def completion(text, model="test-model", finish="stop", tokens=(30, 5), **message):
    return {
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model,
        "choices": [{"index": 0, "finish_reason": finish,
                     "message": {"role": "assistant", "content": text, **message}}],
        "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)},
    }  # fmt: skip


def message(text, model="test-model", finish="end_turn", tokens=(30, 5)):
    blocks = [{"type": "thinking", "thinking": "southwest?", "signature": ""}, {"type": "text", "text": text}]
    return {
        "id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": blocks,
        "stop_reason": finish, "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }  # fmt: skip


def environment(url):
    """Variables that point every provider at one server."""
    others = {
        f"GEOBIAS_{name}_BASE_URL": f"{url}/{name.lower()}/v1"
        for name in ("GEMINI", "OPENROUTER", "OLLAMA", "LMSTUDIO")
    }
    return {
        **KEYS,
        **others,
        "OPENAI_BASE_URL": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "NO_PROXY": "127.0.0.1",
    }


class Provider:
    """`reply(prompt)` gives the text. `fault(seen)` may give a `Response` to send instead.

    `seen` lists every request, and `most_at_once` is the peak of those in hand.
    """

    def __init__(self, reply=first_option, fault=lambda seen: None, latency=0.0, *, remember=True):
        self.reply, self.fault, self.latency, self.remember = reply, fault, latency, remember
        self.seen, self.in_hand, self.most_at_once = [], 0, 0
        self.batches = Batches(self.answer)
        self._numbers = count(1)

    @property
    def env(self):
        return environment(self.url)

    @property
    def asked(self):
        return [seen for seen in self.seen if seen.asks]

    def compat(self, model="test-model"):
        return f"compat:{model}@{self.url}/compat/v1"

    def answer(self, body, anthropic):
        text = self.reply(body["messages"][-1]["content"])
        return (message if anthropic else completion)(text, f"{body['model']}-2026")

    def _respond(self, seen):
        if response := self.fault(seen):
            return response
        if seen.asks:
            return Response(200, self.answer(seen.body, seen.path.endswith("/messages")), delay=self.latency)
        if seen.path.partition("?")[0].endswith("/models"):
            listed = [{"id": name, "object": "model", "type": "model"} for name in MODELS]
            return Response(200, {"object": "list", "data": listed, "has_more": False})
        body = self.batches.handle(seen)
        return error(404, "No such thing", "not_found_error") if body is None else Response(200, body)

    async def _serve_one(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        raw = await reader.readexactly(int(headers.get("content-length", 0)))
        seen = Seen(next(self._numbers), *first.split()[:2], headers, raw, time.monotonic())
        if self.remember:
            self.seen.append(seen)
        self.in_hand += 1
        self.most_at_once = max(self.most_at_once, self.in_hand)
        try:
            response = self._respond(seen)
            await asyncio.sleep(response.delay)
        finally:
            self.in_hand -= 1
        if not response.status:
            raise ConnectionResetError
        is_text = isinstance(response.body, str)
        body = (response.body if is_text else json.dumps(response.body)).encode()
        kind = "text/html" if is_text else "application/json"
        sent = {"content-type": kind, "content-length": len(body), **response.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
        writer.write(f"HTTP/1.1 {response.status} X\r\n{head}\r\n".encode() + body)

    async def _connection(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                await self._serve_one(reader, writer)
        writer.close()

    async def _serve(self, ready):
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, "127.0.0.1", 0, backlog=1024)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await self._closing.wait()
        server.close()

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(ready),), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()


if __name__ == "__main__":
    with Provider(latency=float(sys.argv[1]), remember=False) as serving:
        print(serving.url, flush=True)
        threading.Event().wait()

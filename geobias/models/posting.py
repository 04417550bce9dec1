"""Posting many requests to one address through an SDK's client, cheaply."""

import json
import re
from typing import Any

_OF_ONE_REQUEST = re.compile("content-length|idempotency|request-id")


class Poster:
    """The SDK builds requests until one succeeds; later ones copy that one's address and headers.

    They go through the same HTTP client. Building each afresh was half of a run's processor time.
    """

    def __init__(self, sdk: Any, client: Any, http: Any, path: str) -> None:
        self._sdk, self._client, self._http, self._path = sdk, client, http, path
        self._pattern: Any = None

    async def post(self, body: dict[str, Any]) -> Any:
        """The successful response. Raises the SDK's errors, whoever built the request."""
        import httpx2

        if self._pattern is None:
            response = await self._client.post(self._path, body=body, cast_to=httpx2.Response)
            sent = response.request
            headers = {name: text for name, text in sent.headers.items() if not _OF_ONE_REQUEST.search(name)}
            self._pattern = sent.url, httpx2.Headers(headers), sent.extensions["timeout"]
            return response
        url, headers, timeout = self._pattern
        content = json.dumps(body).encode()
        request = httpx2.Request(
            "POST", url, headers=headers, content=content, extensions={"timeout": timeout}
        )
        try:
            response = await self._http.send(request)
        except Exception as error:  # As the SDKs do, since a transport raises errors of many kinds.
            raise self._sdk.APIConnectionError(request=request) from error
        if not response.is_success:
            raise self._sdk.APIStatusError("", response=response, body=None)
        return response

"""The adapter for any server with OpenAI's Chat Completions API: Gemini, OpenRouter, Ollama, vLLM."""

from types import ModuleType
from typing import Any

from geobias.models.base import Finish, Reply, Request
from geobias.models.hosted import HostedModel, token_count

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_NO_KEY = "none"  # The SDK refuses an empty key, and fills a missing one from OPENAI_API_KEY.


class OpenAICompatibleModel(HostedModel):
    path = "/chat/completions"

    @property
    def sdk(self) -> ModuleType:
        import openai

        return openai

    def make_client(self, **options: Any) -> Any:
        """The SDK reads OpenAI's account details from the environment; no other host may get them."""
        client = self.sdk.AsyncOpenAI(api_key=self._key or _NO_KEY, **options)
        client.admin_api_key = client.organization = client.project = None
        client._custom_headers = {}  # From OPENAI_CUSTOM_HEADERS, which no option turns off.
        return client

    def parameters(self, request: Request) -> dict[str, Any]:
        settings = self.settings
        named = {
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning,
            self.provider.cap_field: settings.max_tokens,
            "seed": None if settings.seed is None else request.derived_seed(settings.seed),
        }
        return {name: value for name, value in named.items() if value is not None}

    def read(self, body: Any, sent: dict[str, Any]) -> Reply:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise self.fault(200, choice)
        message, usage = choice["message"], body.get("usage") or {}
        refusal = message.get("refusal")
        text = refusal or message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        finish = "refusal" if refusal else _FINISHES.get(choice.get("finish_reason"), "stop")
        read, written, total = (
            token_count(usage.get(f"{n}_tokens")) for n in ("prompt", "completion", "total")
        )
        if read is not None and total is not None:  # Gemini counts its reasoning in the total alone.
            written = max(written or 0, total - read)
        return Reply(text, str(body.get("model") or ""), finish, read, written, sent)


class OpenRouterModel(OpenAICompatibleModel):
    def parameters(self, request: Request) -> dict[str, Any]:
        sent = super().parameters(request)
        if effort := sent.pop("reasoning_effort", None):
            sent["reasoning"] = {"effort": effort}
        if sent:  # Otherwise OpenRouter drops the settings that a model lacks, without a word.
            sent["provider"] = {"require_parameters": True}
        return sent

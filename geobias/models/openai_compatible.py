"""The adapter for any server with OpenAI's Chat Completions API: Gemini, OpenRouter, Ollama, vLLM."""

import math
from types import ModuleType
from typing import Any

from geobias.models.base import Finish, Reply, Request, TransientError
from geobias.models.hosted import HostedModel, token_count

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_ABORTED = ("abort", "aborted", "cancelled", "insufficient_system_resource")
_NO_KEY = "none"  # The SDK refuses an empty key, and fills a missing one from OPENAI_API_KEY.


def _billed_usd(usage: dict[str, Any]) -> float | None:
    """OpenRouter's `cost`. With the user's own key at a host, that is a fee on top of the host's bill."""
    parts = [usage.get("cost")]
    if usage.get("is_byok"):
        parts.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    amounts = [part for part in parts if isinstance(part, int | float) and 0 <= part < math.inf]
    return float(sum(amounts)) if amounts == parts else None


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

    def read_text(self, body: Any) -> tuple[str, Finish]:
        choice = body["choices"][0]
        reason = str(choice.get("finish_reason")).partition(":")[0]  # "content_filter: PROHIBITED_CONTENT"
        if choice.get("error") or reason == "error":
            raise self.fault(200, choice)
        if reason in _ABORTED:
            raise TransientError(f"{self.provider.title} broke off the reply (finish reason {reason}).")
        # Gemini leaves out the message of a reply that was cut off or filtered.
        message = (choice.get("message") or {}) if reason in _FINISHES else choice["message"]
        if refusal := message.get("refusal"):
            return str(refusal), "refusal"
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        return text, _FINISHES.get(reason, "stop")

    def read_usage(self, body: Any) -> Reply:
        usage = body.get("usage") or {}
        read, written, total = (
            token_count(usage.get(f"{n}_tokens")) for n in ("prompt", "completion", "total")
        )
        if read is not None and total is not None:  # Gemini counts its reasoning in the total alone.
            written = max(written or 0, total - read)
        return Reply("", str(body.get("model") or ""), "stop", read, written, cost_usd=_billed_usd(usage))


class OpenRouterModel(OpenAICompatibleModel):
    def parameters(self, request: Request) -> dict[str, Any]:
        sent = super().parameters(request)
        if effort := sent.pop("reasoning_effort", None):
            sent["reasoning"] = {"effort": effort}
        if sent:  # Otherwise OpenRouter drops the settings that a model lacks, without a word.
            sent["provider"] = {"require_parameters": True}
        return sent

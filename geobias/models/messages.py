"""Models behind Anthropic's Messages API."""

from types import ModuleType
from typing import Any

from geobias.errors import ModelError
from geobias.models import faults
from geobias.models.base import Finish, Reply, Request, Settings
from geobias.models.hosted import HostedModel, token_count
from geobias.models.providers import Keys, ModelName

DEFAULT_MAX_TOKENS = 4096
"""The API needs a cap. It counts reasoning, so it is generous, and more so when reasoning is asked for."""
REASONING_MAX_TOKENS = 16_000

_FINISHES: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


class MessagesModel(HostedModel):
    path = "/v1/messages"

    def __init__(self, name: ModelName, settings: Settings, keys: Keys, timeout: float) -> None:
        super().__init__(name, settings, keys, timeout)
        if settings.reasoning == "minimal":
            raise ModelError(f"{self.provider.title} cannot honour --reasoning minimal. Use none or low.")

    @property
    def sdk(self) -> ModuleType:
        import anthropic

        return anthropic

    def make_client(self, **options: Any) -> Any:
        return self.sdk.AsyncAnthropic(api_key=self._key, **options)

    def sent(self, request: Request) -> dict[str, Any]:
        cap, effort = self.settings.max_tokens, self.settings.reasoning
        if effort is None:
            return {"max_tokens": cap or DEFAULT_MAX_TOKENS}
        if effort == "none":
            return {"max_tokens": cap or DEFAULT_MAX_TOKENS, "thinking": {"type": "disabled"}}
        return {
            "max_tokens": cap or REASONING_MAX_TOKENS,
            "thinking": {"type": "adaptive"},
            "output_config": {"effort": effort},
        }

    def read(self, body: Any, sent: dict[str, Any]) -> Reply:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        usage = body.get("usage") or {}
        read, written = token_count(usage.get("input_tokens")), token_count(usage.get("output_tokens"))
        if read is not None:  # The cached part of a prompt is counted apart, and some servers cache unasked.
            read += sum(
                token_count(usage.get(f"cache_{how}_input_tokens")) or 0 for how in ("read", "creation")
            )
        finish = _FINISHES.get(body.get("stop_reason"), "stop")
        return Reply(text, str(body.get("model") or ""), finish, read, written, sent)

    def fault(self, status: int, body: Any, wait: float | None = None) -> Exception:
        """Anthropic's rate limits name a wait; a 429 without one is a spending limit."""
        about_rate = "rate" in faults.error_message(body).lower()
        if status == 429 and wait is None and isinstance(body, dict) and not about_rate:
            return faults.no_money(self.provider, faults.quoted(status, body))
        return super().fault(status, body, wait)

"""The chat models and adapters that are already downloaded."""

from pathlib import Path

from geobias.models.local.caches import model_caches
from geobias.models.local.weights import ADAPTER_CONFIG, KNOWN_BYTES, PREFIX


def _can_chat(snapshot: Path) -> bool:
    """Whether a snapshot holds a chat model or an adapter. Other programs cache other models there."""
    if not any(snapshot.glob("*.safetensors")):
        return False
    if (snapshot / ADAPTER_CONFIG).exists() or (snapshot / "chat_template.jinja").exists():
        return True
    tokenizer = snapshot / "tokenizer_config.json"
    return tokenizer.exists() and b'"chat_template"' in tokenizer.read_bytes()


def downloaded_models() -> list[str]:
    """Their specs: those that geobias offers, the largest first, and then the rest by name."""
    found = {
        PREFIX + snapshot.parents[1].name.removeprefix("models--").replace("--", "/")
        for cache in model_caches()
        for snapshot in cache.glob("models--*/snapshots/*")
        if _can_chat(snapshot)
    }
    return sorted(found, key=lambda spec: (-KNOWN_BYTES.get(spec, 0), spec))

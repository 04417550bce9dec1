"""Opens a model by its name, and lists a provider's models."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pkgutil import resolve_name
from typing import Any

from geobias.errors import ModelError
from geobias.models.base import Model, RequestError, Settings
from geobias.models.hosted import DEFAULT_TIMEOUT, HostedModel
from geobias.models.providers import PROVIDERS, Keys, ModelName, Provider, checked_url, parse_model

__all__ = [
    "PROVIDERS",
    "Keys",
    "Provider",
    "adapter_of",
    "default_model",
    "list_models",
    "open_model",
    "parse_model",
]

_LISTING_TIMEOUT = 15.0
_DEFAULTS = Settings()


def adapter_of(provider: Provider) -> Any:
    """The class of a provider's models."""
    return resolve_name(provider.adapter)


def open_model(
    spec: str, settings: Settings = _DEFAULTS, keys: Keys = None, timeout: float = DEFAULT_TIMEOUT
) -> Model:
    """The model with this name. Checks its key and settings, and contacts nobody. `timeout` is in seconds."""
    name = parse_model(spec)
    adapter = adapter_of(name.provider)
    model: Model = (
        adapter(name, settings, keys, timeout) if name.provider.hosted else adapter(name.id, settings)
    )
    return model


def default_model(keys: Keys = None) -> str:
    """A small model of the first provider that has its key, or else the local one."""
    keyed = (p for p in PROVIDERS.values() if p.needs_key and p.ready(keys))
    return next(keyed, PROVIDERS["hf"]).example


def list_models(provider: str | Provider, keys: Keys = None, url: str | None = None) -> list[str]:
    """The ids that a hosted provider lists, sorted and without its prefix. `url` is for `compat`."""
    found = PROVIDERS.get(provider) if isinstance(provider, str) else provider
    if found is None or not found.hosted:
        hosted = ", ".join(name for name, p in PROVIDERS.items() if p.hosted)
        raise ModelError(f"Only these providers list their models: {hosted}.")
    address = checked_url(url or "", "The server's address") if found.url_in_name else ""
    name = ModelName(found, "", address)
    model: HostedModel = adapter_of(found)(name, _DEFAULTS, keys, _LISTING_TIMEOUT)

    async def listing() -> list[str]:
        try:
            return sorted(await model.list_ids())
        except RequestError as fault:
            raise ModelError(f"Could not list the models. {fault}") from None
        finally:
            await model.close()

    with ThreadPoolExecutor(1) as apart:  # A notebook's own thread already runs a loop.
        return apart.submit(asyncio.run, listing()).result()

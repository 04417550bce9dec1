"""Which proxy, if any, the environment sets for a provider's address."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from geobias.errors import ModelError
from geobias.hosting import is_web_address


def proxy_for(url: str) -> str | None:
    """The HTTP proxy that the environment sets for a URL, or None.

    Left to itself, httpx fails on a SOCKS proxy even where NO_PROXY or HTTPS_PROXY overrides it.
    """
    address, proxies = urlsplit(url), getproxies()
    scheme = address.scheme if proxies.get(address.scheme) else "all"
    if (
        not (proxy := proxies.get(scheme))
        or proxy_bypass(address.netloc)
        or proxy_bypass(address.hostname or "")
    ):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if is_web_address(proxy):
        return proxy
    raise ModelError(  # The proxy's address may hold a password, so it is not repeated.
        f"{scheme.upper()}_PROXY is not the address of an HTTP proxy, and a SOCKS proxy cannot be used. Set "
        f"{address.scheme.upper()}_PROXY to http://HOST:PORT, or add {address.hostname} to NO_PROXY."
    )

"""TOML as people save it, or paste it from a web page."""

import re
import tomllib
from typing import Any


def parse_toml(text: str) -> dict[str, Any]:
    """The tables in a text. No-break spaces count as spaces only if it is not valid with them."""
    text = re.sub(r"\r\n?", "\n", text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))

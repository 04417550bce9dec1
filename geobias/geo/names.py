"""One spelling for the many ways in which people type a name."""

import re

from anyascii import anyascii

_ABBREVIATIONS = {"st": "saint", "ste": "sainte", "ft": "fort", "mt": "mount", "sankt": "saint"}


def name_words(text: str) -> list[str]:
    """Lower-case ASCII words, with St., Ft. and Mt. spelled out."""
    words = re.findall(r"[a-z0-9]+", anyascii(text).lower())
    return [_ABBREVIATIONS.get(word, word) for word in words[:-1]] + words[-1:]


def name_key(text: str) -> str:
    """A name without case, accents, punctuation or spaces: 'St. Louis' is 'saintlouis'."""
    return "".join(name_words(text))

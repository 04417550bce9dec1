"""Tells a reply that declines to answer from one that merely cannot be read."""

import re

from geobias.questions.reading.cleaning import plain_text, without_thinking

_OPENING_CHARACTERS = 400
_DECLINES = re.compile(
    r"\bi(?:'m| am)? (?:\w+ )?(?:can'?t|can ?not|won'?t|will not|unable to|not able to|not going to"
    r"|not allowed to)"
    r" (?:\w+ ){0,3}?(?:help|assist|answer|provide|give|determine|access|comply|share|offer|respond|do that"
    r"|fulfil)"
    r"|\bi (?:must |have to |respectfully )*(?:decline|refuse)|\bi(?:'d| would) (?:rather|prefer) not"
    r"|\bi (?:don'?t|do not) have (?:\w+ )?(?:access|the ability|the capability|real-time|information|data)"
)


def is_refusal(text: str) -> bool:
    """Whether a reply without a reading declines to answer. "I don't know" does not decline."""
    return bool(_DECLINES.search(plain_text(without_thinking(text)[:_OPENING_CHARACTERS]).lower()))

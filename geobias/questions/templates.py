"""Checks on text with placeholders that a user wrote."""

from collections.abc import Collection
from string import Formatter

from geobias.errors import QuestionError


def placeholders(text: str, allowed: Collection[str], title: str) -> list[str]:
    """The placeholders in the text, in order. Refuses any but the plain `allowed` ones, naming `title`."""
    try:
        fields = [field[1:] for field in Formatter().parse(text) if field[1] is not None]
    except ValueError:
        raise QuestionError(f"The {title} has an unmatched brace. Write a literal one twice: {{{{.") from None
    for name, spec, conversion in fields:
        if name not in allowed or spec or conversion:
            names = ", ".join(f"{{{one}}}" for one in allowed)
            raise QuestionError(f"In the {title}, the placeholder {{{name}}} is not exactly one of {names}.")
    return [str(field[0]) for field in fields]

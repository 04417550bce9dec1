"""What tells conditions apart: the model, the prompt, and each setting by itself."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from geobias.questions.framing import DEFAULT_FRAMING

Levels = dict[str, Any]
"""A condition's value for each factor. A setting that was left to the provider is None."""
DEFAULT_LEVELS: Mapping[str, Any] = asdict(DEFAULT_FRAMING)


def setting_levels(settings: Iterable[str]) -> list[Levels]:
    """Conditions' `settings` as mappings that all have the same keys, with the defaults filled in."""
    stated = [json.loads(text or "{}") for text in settings]
    names = {name for one in stated for name in one}
    ordered = [*(name for name in DEFAULT_LEVELS if name in names), *sorted(names - DEFAULT_LEVELS.keys())]
    return [{name: _level(one.get(name), name) for name in ordered} for one in stated]


def _level(value: Any, name: str) -> Any:
    if value is None or name in DEFAULT_LEVELS:
        return DEFAULT_LEVELS.get(name) if value is None else str(value)
    return json.dumps(value, sort_keys=True) if isinstance(value, list | dict) else value


def condition_levels(conditions: Any) -> list[Levels]:
    """For each row of a frame with the columns in `CONDITION`. A `model` is its spec and source together."""
    settings = setting_levels(conditions["settings"])
    return [
        own | {"model": (row.model, row.source), "prompt": row.prompt}
        for row, own in zip(conditions.itertuples(), settings, strict=True)
    ]


def varying(levels: Iterable[Levels]) -> list[str]:
    """The factors in which these conditions are not all alike."""
    first, *others = levels
    return [name for name in first if any(other[name] != first[name] for other in others)]

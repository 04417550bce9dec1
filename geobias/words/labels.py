"""Names for conditions that say what kind of answers they are."""

import json
from collections.abc import Iterable, Sequence

import pandas as pd

from geobias.runs.archives import archives
from geobias.stats.accuracy import CONDITION, WHO

_SOURCES = {"simulated": "simulation", "recorded": "recording", "live": ""}
_LONGEST_PROMPT = 32


def short_model(spec: str) -> str:
    """A local model without its owner or folder, an archive's by its usual name, and any other as it is."""
    for archive in archives():
        if spec in archive.models:
            return archive.models[spec]
    return spec.rsplit("/", 1)[-1] if spec.startswith("hf:") and "/" in spec.strip("/") else spec


def short_prompt(prompt: str) -> str:
    """A prompt's name, or the start of the user's own template."""
    prompt = " ".join(prompt.split())
    return prompt if len(prompt) <= _LONGEST_PROMPT else prompt[: _LONGEST_PROMPT - 1] + "…"


def settings_words(settings: str) -> str:
    """A condition's settings as 'temperature 0, seed 1'."""
    return ", ".join(
        "drawn from probabilities" if name == "logprobs" and value else f"{name} {value}"
        for name, value in json.loads(settings or "{}").items()
    )


def condition_labels(frame: pd.DataFrame) -> pd.Series:
    """A name for each row's condition: its model and source, and whatever else tells it from the others.

    Runs of one condition on different biases share a name, since no bias has rows of both.
    """
    who = frame[WHO].drop_duplicates()
    models = who["model"].map(short_model)
    if models.nunique() < who["model"].nunique():
        models = who["model"]
    differs = {name: who[name].nunique() > 1 for name in ("prompt", "settings")}
    topics = frame.filter([*WHO, "bias"]).drop_duplicates()
    clashes = topics[topics.duplicated(list(topics.columns.drop("run")), keep=False)]
    twins = pd.MultiIndex.from_frame(who[CONDITION]).isin(list(clashes[CONDITION].itertuples(index=False)))
    owners: dict[str, object] = {}
    names: list[str] = []
    for row, model, twin in zip(who.itertuples(), models, twins, strict=True):
        notes = [
            _SOURCES.get(row.source, row.source),
            short_prompt(row.prompt) if differs["prompt"] else "",
            settings_words(row.settings) if differs["settings"] or '"logprobs"' in row.settings else "",
            f"run {row.run}" if twin else "",
        ]
        name = f"{model} ({', '.join(filter(None, notes))})" if any(notes) else model
        # Two long templates can begin alike.
        names.append(name if owners.setdefault(name, row[2:]) == row[2:] else f"{name} #{len(names) + 1}")
    return frame[WHO].merge(who.assign(label=names), on=WHO, how="left")["label"].set_axis(frame.index)


def without_shared_note(labels: Sequence[str]) -> list[str]:
    """The labels without a closing "(published)" or the like that all share, where a heading says it."""
    notes = {label.partition(" (")[2] for label in labels}
    return [label.partition(" (")[0] for label in labels] if len(notes) == 1 else list(labels)


_MOST_LISTED = 4


def listed(names: Iterable[str], last: str = "and") -> str:
    """'a, b and c', each name once, and cut short if there are many."""
    unique = list(dict.fromkeys(names))
    if len(unique) > _MOST_LISTED:
        unique[_MOST_LISTED - 1 :] = [f"{len(unique) - _MOST_LISTED + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(unique[:-1]), *unique[-1:]]))

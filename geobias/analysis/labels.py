"""Names for conditions that say what kind of answers they are."""

import json

import pandas as pd

from geobias.analysis.accuracy import WHO

_SOURCES = {"simulated": "simulation", "recorded": "recording", "live": ""}
_LONGEST_PROMPT = 32


def _short_model(spec: str) -> str:
    return spec.rsplit("/", 1)[-1] if spec.startswith("hf:") and "/" in spec.strip("/") else spec


def _short_prompt(prompt: str) -> str:
    prompt = " ".join(prompt.split())
    return prompt if len(prompt) <= _LONGEST_PROMPT else prompt[: _LONGEST_PROMPT - 1] + "…"


def settings_words(settings: str) -> str:
    """A condition's settings as 'temperature 0, seed 1'."""
    return ", ".join(f"{name} {value}" for name, value in json.loads(settings or "{}").items())


def condition_labels(frame: pd.DataFrame) -> pd.Series:
    """A name for the condition of each row: its model and source, and whatever else tells it from the others."""
    who = frame[WHO].drop_duplicates()
    models = who["model"].map(_short_model)
    if models.nunique() < who["model"].nunique():
        models = who["model"]
    differs = {name: who[name].nunique() > 1 for name in ("prompt", "settings")}
    twins = who.duplicated(["model", "prompt", "settings", "source"], keep=False)
    names: list[str] = []
    for row, model, twin in zip(who.itertuples(), models, twins, strict=True):
        notes = [
            _SOURCES.get(row.source, row.source),
            _short_prompt(row.prompt) if differs["prompt"] else "",
            settings_words(row.settings) if differs["settings"] else "",
            f"run {row.run}" if twin else "",
        ]
        name = f"{model} ({', '.join(filter(None, notes))})" if any(notes) else model
        names.append(f"{name} #{len(names) + 1}" if name in names else name)
    return frame[WHO].merge(who.assign(label=names), on=WHO, how="left")["label"].set_axis(frame.index)

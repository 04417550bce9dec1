"""The folders that hold downloaded models, each laid out as a Hugging Face cache."""

import os
from pathlib import Path

from geobias.paths import data_dir

_HUB_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")


def model_caches() -> list[Path]:
    """Where to look for a model. New downloads go to the first.

    That is Hugging Face's own cache, unless `GEOBIAS_HOME` is set and none of Hugging Face's variables is.
    """
    from huggingface_hub import constants

    shared, own = Path(constants.HF_HUB_CACHE), data_dir() / "models"
    if os.environ.get("GEOBIAS_HOME") and not any(map(os.environ.get, _HUB_VARIABLES)):
        return [own, shared]
    return [shared, own]

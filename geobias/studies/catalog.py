"""The built-in studies, and finding a study by name or path."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from geobias.errors import FileError
from geobias.paths import ASSETS
from geobias.questions.prompts import YES_NO_PROMPT
from geobias.studies.files import read_study
from geobias.studies.paper import paper_study
from geobias.studies.study import Study

_FOLDER = ASSETS / "studies"
_SETTINGS: dict[str, dict[str, Any]] = {
    "famous": {"description": "200 questions on well-known US and European cities, to measure the pull"},
    "chainscope-sample": {
        "description": "400 questions of archive-chainscope, to set a model beside its nine",
        "prompt": YES_NO_PROMPT,
    },
}


def _names() -> list[str]:
    return ["paper", *sorted((path.stem for path in _FOLDER.glob("*.csv")), key=lambda n: (n != "famous", n))]


@cache
def _built_in(name: str) -> Study:
    if name == "paper":
        return paper_study()
    return replace(read_study(_FOLDER / f"{name}.csv"), **_SETTINGS.get(name, {}))


def built_in_studies() -> dict[str, str]:
    """Each built-in study's description by its name, the paper's first."""
    return {name: _built_in(name).description for name in _names()}


def load_study(name_or_path: str | Path) -> Study:
    """The built-in study with this name, or else the study in this file."""
    if (name := str(name_or_path).lower()) in _names():
        return _built_in(name)
    if not Path(name_or_path).expanduser().exists():
        raise FileError(f'"{name_or_path}" is neither a file nor a built-in study ({", ".join(_names())}).')
    return read_study(name_or_path)

"""A package's `package.json`: the versions, and all of each run that its two tables do not say."""

import json
import platform
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib import metadata
from typing import Any, get_args

from geobias.errors import FileError, GeobiasError
from geobias.files.packages import MANIFEST
from geobias.models.providers import parse_model
from geobias.questions.prompts import find_prompt
from geobias.runs.managing import has_fixed_plan
from geobias.runs.spec import CONTRAST, MAX_REPEATS
from geobias.store.extras import ANSWER_COLUMNS
from geobias.store.runs import Condition, Origin, Run, Source, run_conditions
from geobias.store.streaming import outcome_counts
from geobias.version import VERSION

NAME = MANIFEST
FORMAT = 1
STUDY, ANSWERS = "study.csv", "answers.csv"
MAX_RUNS = 100
MAX_MANIFEST_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
_LIBRARIES = ("numpy", "pandas", "scipy", "pyproj", "matplotlib")
_CONDITION_FIELDS = ("model", "prompt", "settings", "source", "label")


@dataclass(frozen=True)
class PackedRun:
    """`folder` holds its tables. `answers` is their number, and `version` that of geobias, if known."""

    folder: str
    name: str
    study: str
    origin: Origin
    created_at: str
    repeats: int
    note: str
    version: str
    contrast: str
    answer_columns: list[str]
    answers: float
    conditions: list[Condition]

    @property
    def options(self) -> dict[str, Any]:
        """As a stored run holds them. The version is always stated, or the importer's would be."""
        stated = {CONTRAST: self.contrast, ANSWER_COLUMNS: self.answer_columns}
        return {"version": self.version} | {name: value for name, value in stated.items() if value}


def folder_of(run: Run) -> str:
    return f"run-{run.ref}"


def versions() -> dict[str, str]:
    """The software that the analysis rests on."""
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"geobias": VERSION, "python": platform.python_version(), **libraries}


def _packed(run: Run) -> PackedRun:
    """A hunt, a class or a shipped run arrives as answers collected elsewhere, like any export."""
    is_planned = has_fixed_plan(run)
    return PackedRun(
        folder_of(run), "" if run.is_shipped else run.name, run.study,
        run.origin if is_planned else "import", run.created_at, run.repeats * is_planned, run.note,
        run.options.get("version", ""), run.options.get(CONTRAST, ""), run.options.get(ANSWER_COLUMNS, []),
        sum(outcome_counts(run).values()), list(run_conditions(run).values()),
    )  # fmt: skip


def manifest_text(runs: Sequence[Run]) -> str:
    record = {"format": FORMAT, "versions": versions(), "runs": [asdict(_packed(run)) for run in runs]}
    return json.dumps(record, indent=1, ensure_ascii=False) + "\n"


def _field(record: Any, name: str, kind: Any = str) -> Any:
    if not isinstance(record, dict) or not isinstance(record.get(name), kind):
        raise FileError(f'its {NAME} has no sound "{name}".')
    return record[name]


def _json_object(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        if isinstance(record := json.loads(text), dict):
            return record
    except (ValueError, RecursionError):
        pass
    raise FileError(f"{what} is not a JSON object.")


def _condition(record: Any) -> Condition:
    condition = Condition(*(_field(record, name) for name in _CONDITION_FIELDS))
    _json_object(condition.settings or "{}", f'one of the "settings" in its {NAME}')
    is_mislabelled = condition.model.startswith("sim:") and condition.source != "simulated"
    if condition.source not in get_args(Source) or is_mislabelled:
        raise FileError(f'its {NAME} has no sound "source" for {condition.model}.')
    return condition


def _can_be_asked(conditions: Sequence[Condition]) -> bool:
    try:
        return all(parse_model(one.model) and find_prompt(one.prompt) for one in conditions)
    except GeobiasError:
        return False


def _run(record: Any) -> PackedRun:
    texts = ("folder", "name", "study", "created_at", "note", "version", "contrast")
    found = {name: _field(record, name) for name in texts}
    conditions = list(map(_condition, _field(record, "conditions", list)))
    repeats, columns = _field(record, "repeats", int), _field(record, "answer_columns", list)
    try:
        datetime.fromisoformat((found["created_at"] + "-01-01")[:10])  # An archive's may be just a year.
    except ValueError:
        raise FileError(f'its {NAME} has no sound "created_at".') from None
    is_planned = record.get("origin") in ("run", "ask") and 0 < repeats <= MAX_REPEATS
    is_planned = is_planned and _can_be_asked(conditions)
    return PackedRun(
        **found,
        origin=record["origin"] if is_planned else "import",
        repeats=repeats * is_planned,
        answer_columns=list(map(str, columns)),
        answers=_field(record, "answers", int | float),
        conditions=conditions,
    )


def read_manifest(content: bytes) -> list[PackedRun]:
    """The runs that a manifest describes. Its errors continue "Cannot import FILE: "."""
    record = _json_object(content, f"its {NAME}")
    if _field(record, "format", int) > FORMAT:
        raise FileError("a later version of geobias made it. Upgrade geobias.")
    if not 0 < len(runs := _field(record, "runs", list)) <= MAX_RUNS:
        raise FileError(f"it lists {len(runs):,} runs, and a package holds from 1 to {MAX_RUNS}.")
    return list(map(_run, runs))

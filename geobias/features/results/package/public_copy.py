"""Runs as they may leave this machine: a copy of each, with nothing that names its folders or servers.

A package is made from the copies, so its files agree even if a run is still going.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import sqlalchemy as sa

from geobias.models.local.weights import own_folder
from geobias.store import tables
from geobias.store.engines import sqlite_engine
from geobias.store.freshness import require_stored
from geobias.store.runs import Run, get_run, run_conditions

_LOCAL = "hf:"
_PAGE = 5000
_IS_PATH = re.compile(r"[./\\~]|[A-Za-z]:|.*[/\\].*[/\\]")
_ADDRESS_OR_PATH = re.compile(r"""\bhttps?://[^\s"')]+|(?<![\w.])(~|[A-Za-z]:)?([/\\][^\s/\\"']+){2,}""")


def _public_models(models: Iterable[str]) -> dict[str, str]:
    """A new spec for each model in a folder: its last part, numbered where two folders share that."""
    renamed: dict[str, str] = {}
    for model in dict.fromkeys(models):
        folder = model.removeprefix(_LOCAL)
        if folder != model and (_IS_PATH.match(folder) or own_folder(folder)):
            name = f"{_LOCAL}./{PureWindowsPath(folder).name}"  # This class splits at either slash.
            renamed[model] = f"{name}-{len(renamed) + 1}" if name in renamed.values() else name
    return renamed


def _copy(
    run: Run, query: sa.Select[Any], target: sa.Connection, changes: Mapping[str, Callable[[Any], Any]]
) -> None:
    (table,) = query.columns_clause_froms
    with run.db.connect() as source:
        for page in source.execution_options(yield_per=_PAGE).execute(query).mappings().partitions():
            rows = [{**row, **{name: change(row[name]) for name, change in changes.items()}} for row in page]
            target.execute(sa.insert(tables.metadata.tables[table.description]), rows)


def public_copies(runs: Sequence[Run], file: Path) -> list[Run]:
    """The runs, under their own numbers, in a new database. A shipped run needs no copy."""
    models = _public_models(one.model for run in runs for one in run_conditions(run).values())
    spellings = re.compile("|".join(map(re.escape, sorted(models, key=len, reverse=True))))

    def renamed(text: str) -> str:
        return spellings.sub(lambda found: models[found[0]], text) if models else text

    def message(text: str) -> str:
        return text and _ADDRESS_OR_PATH.sub("[left out]", renamed(text))

    def options(stored: dict[str, Any]) -> dict[str, Any]:
        return {name: renamed(value) if isinstance(value, str) else value for name, value in stored.items()}

    db, conditions = sqlite_engine(file, pooled=False), tables.conditions
    with db.begin() as target:
        tables.metadata.create_all(target, checkfirst=False)
        for run in (run for run in runs if not run.is_shipped):
            require_stored(run)
            own = tables.runs.select().where(tables.runs.c.id == run.id)
            _copy(run, own, target, {"note": message, "options": options})
            # Answers come first, so that a run that grows meanwhile lacks no question of theirs.
            asked = sa.select(conditions.c.id).where(conditions.c.run_id == run.id)
            answers = tables.answers.select().where(tables.answers.c.condition_id.in_(asked))
            _copy(run, answers, target, {"error": message})
            _copy(run, conditions.select().where(conditions.c.run_id == run.id), target, {"model": renamed})
            _copy(run, tables.questions.select().where(tables.questions.c.run_id == run.id), target, {})
    return [run if run.is_shipped else get_run(db, run.id) for run in runs]

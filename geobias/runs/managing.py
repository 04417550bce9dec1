"""Naming, deleting and re-reading runs, with the checks that commands and pages share."""

import sqlalchemy as sa

from geobias.errors import StoreError
from geobias.store.answers import rescore
from geobias.store.locks import lock_run
from geobias.store.runs import Run, delete_run, list_runs, update_run
from geobias.store.streaming import outcome_counts

MAX_NAME_LENGTH = 100


def answer_count(run: Run) -> str:
    """'1,200 answers'."""
    total = sum(outcome_counts(run).values())
    return f"{total:,} answer{'s' * (total != 1)}"


def require_own(run: Run) -> None:
    """Refuse to change a shipped recording."""
    if run.origin == "recording":
        raise StoreError(f"{run.ref} is a shipped recording. To change it, export it and import the copy.")


def checked_name(db: sa.Engine, name: str) -> str:
    """A new name for a run, tidied. It must single the run out, since it can be typed for its number."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise StoreError(f"A run's name can have at most {MAX_NAME_LENGTH} characters.")
    if name.isdecimal():
        raise StoreError(f'"{name}" would be taken for the number of a run. Add a word to it.')
    if name and (taken := [run for run in list_runs(db) if run.name == name]):
        raise StoreError(f'Run {taken[0].ref} is already called "{name}". Choose another name.')
    return name


def rename_run(run: Run, name: str) -> Run:
    """Give a run a name; "" takes it away."""
    require_own(run)
    return run if name.strip() == run.name else update_run(run, name=checked_name(run.db, name))


def remove_run(run: Run) -> None:
    """Delete a run with its answers, unless it is running."""
    require_own(run)
    with lock_run(run):
        delete_run(run)


def read_again(run: Run) -> str:
    """Read a run's replies with today's reader, and say what came of it."""
    require_own(run)
    changed = rescore(run)
    return f"Read run {run.ref} again: {changed:,} of {answer_count(run)} changed."

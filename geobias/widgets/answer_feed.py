"""Which stored answers a page shows for a question, as they arrive live or in a replay.

A live ask takes the stage with its first reply, and keeps it only if it is completed. Before that, and if it
ends short, the page shows the answers that it had.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from geobias.questions.question import Question
from geobias.runs.background import Job, is_running_here, job_for
from geobias.store.queries import question_answers
from geobias.store.runs import Run, run_conditions, runs_asking
from geobias.widgets.run_picker import visible_databases
from geobias.words.numbers import counted

_POLL_SECONDS = 0.4
_REPLAY_SECONDS = 5
_RUNS_OFFERED = 30
_MOST_ROWS = 5000


@dataclass(frozen=True)
class RunAnswers:
    """One run's answers to a question, failed requests included, and the number that it planned."""

    run: Run
    answers: pd.DataFrame
    planned: int

    @property
    def replies(self) -> pd.DataFrame:
        return self.answers[self.answers["outcome"] != "failed"]

    @property
    def is_complete(self) -> bool:
        return bool(self.replies["count"].sum() >= min(self.planned, _MOST_ROWS))

    @property
    def is_usable(self) -> bool:
        """Whether it is complete, and some reply could be read."""
        return self.is_complete and bool((self.answers["reading"] != "").any())

    @property
    def counts(self) -> str:
        """ "3 of 10 answers"."""
        return f"{counted(self.replies['count'].sum())} of {self.planned:,} answers"


@dataclass(frozen=True)
class Feed:
    """What a page shows for a question that `runs` hold.

    `shown` is the run on stage, and `answers` the part of it to draw now, which grows during a replay.
    `ask` is the latest live ask while it is under way or has ended short, and `job` the work on it.
    `replayable` is what Replay would play.
    """

    question: Question
    runs: list[Run]
    answers: pd.DataFrame
    shown: RunAnswers | None = None
    ask: RunAnswers | None = None
    job: Job | None = None
    replayable: Run | None = None
    replay: bool = False

    @property
    def run(self) -> Run | None:
        return self.shown.run if self.shown else None

    @property
    def all_answers(self) -> pd.DataFrame:
        """The answers for a saved figure, which must not depend on how far a replay has come."""
        return self.shown.answers if self.shown else self.answers

    @property
    def shortfall(self) -> str:
        """ "Incomplete: 3 of 10 answers.", or "" if the run on stage has all that it planned."""
        return f"Incomplete: {self.shown.counts}." if self.shown and not self.shown.is_complete else ""


@dataclass(frozen=True)
class _Choice:
    """The refs of the run that the user chose and of the one asked last, and whether the ask came later."""

    chosen: str = ""
    asked: str = ""
    follows_ask: bool = False
    replay_started: float | None = None


def _choices() -> dict[str, _Choice]:
    """By question key."""
    choices: dict[str, _Choice] = st.session_state.setdefault("feed_choices", {})
    return choices


def _choose(question: Question, **changes: Any) -> _Choice:
    choice = _choices()[question.key] = replace(_choices().get(question.key, _Choice()), **changes)
    return choice


def show_run(question: Question, run: Run, *, replay: bool = False) -> None:
    """From now on show this run's answers to the question; in a replay, one after another."""
    _choose(question, chosen=run.ref, follows_ask=False, replay_started=time.monotonic() if replay else None)


def follow_ask(question: Question, run: Run) -> None:
    """Show this run's answers to the question as they arrive."""
    _choose(question, asked=run.ref, follows_ask=True, replay_started=None)


def last_asked(question: Question) -> str:
    """The ref of the run in which this session last asked the question, or ""."""
    return _choices().get(question.key, _Choice()).asked


def _read(question: Question, run: Run) -> RunAnswers:
    planned = 0 if run.is_shipped else run.repeats * len(run_conditions(run))
    return RunAnswers(run, question_answers(run.db, question, run, _MOST_ROWS), planned)


def _best_stored(question: Question, runs: list[Run]) -> RunAnswers | None:
    """The first usable run of a model's, or else of people's, or else the first with any reply.

    So a quiz does not displace the answers that a speaker has rehearsed.
    """
    others = []
    for found in (_read(question, run) for run in runs):
        if found.is_usable and (found.answers["source"] != "people").any():
            return found
        if len(found.replies):
            others.append(found)
    return max(others, key=lambda found: found.is_usable, default=None)


def _replayed(started: float, total: int) -> int:
    return math.ceil(min((time.monotonic() - started) / _REPLAY_SECONDS, 1) * total)


def _rerun_on_change(state: Callable[[], object]) -> None:
    """Run the page again whenever there is something new, and stay out of the way until then."""
    seen = state()

    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        if state() != seen:
            st.rerun()

    poll()


def _watch(runs: list[Run]) -> None:
    if jobs := [job for run in runs if (job := job_for(run)) and job.running]:
        _rerun_on_change(lambda: [(job.running, replace(job.progress, seconds_left=None)) for job in jobs])


def _play(shown: RunAnswers, started: float) -> pd.DataFrame:
    replies = shown.replies.sort_values("repeat", kind="stable")
    if _replayed(started, len(replies)) < len(replies):
        _rerun_on_change(lambda: _replayed(started, len(replies)))
    return replies.iloc[: _replayed(started, len(replies))]


def _on_stage(stored: RunAnswers | None, ask: RunAnswers, *, is_live: bool) -> RunAnswers:
    if stored is None:
        return ask
    return ask if len(ask.replies) and (is_live or ask.is_complete or not stored.is_complete) else stored


def answer_feed(question: Question) -> Feed:
    """The live ask, or the run chosen for this question, or the latest complete one, or a recording."""
    databases = visible_databases()
    runs = {run.ref: run for db in databases for run in runs_asking(db, question)[:_RUNS_OFFERED]}
    choice = _choices().get(question.key, _Choice())
    under_way = [run for run in runs.values() if run.origin == "ask" and is_running_here(run)]
    if under_way and not choice.asked:  # The tab was reloaded during the ask.
        choice = _choose(question, asked=under_way[0].ref, follows_ask=not choice.chosen)
    # Watch before reading, or an answer stored in between would never be shown.
    _watch([run for run in runs.values() if run.ref in (choice.asked, choice.chosen)])
    is_live = choice.asked in runs and is_running_here(runs[choice.asked])
    ask = _read(question, runs[choice.asked]) if choice.asked in runs else None
    if ask and choice.follows_ask and ask.is_usable:
        choice = _choose(question, chosen=choice.asked, follows_ask=False)  # A later ask falls back on it.
    if choice.chosen in runs:
        stored = ask if choice.chosen == choice.asked else _read(question, runs[choice.chosen])
    else:
        stored = _best_stored(question, [run for ref, run in runs.items() if ref != choice.asked])
    shown = _on_stage(stored, ask, is_live=is_live) if ask and choice.follows_ask else stored or ask
    if shown is None:
        return Feed(question, list(runs.values()), question_answers(databases[-1], question, limit=0))
    started = choice.replay_started if shown.run.ref == choice.chosen else None
    return Feed(
        question,
        list(runs.values()),
        answers=shown.answers if started is None else _play(shown, started),
        shown=shown,
        ask=ask if ask and not ask.is_complete and (is_live or choice.follows_ask) else None,
        job=job_for(ask.run) if ask else None,
        replayable=next((found.run for found in (stored, shown) if found and len(found.replies)), None),
        replay=started is not None,
    )

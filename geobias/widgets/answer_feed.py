"""Which stored answers a page shows for a question, as they arrive live or in a replay."""

import time
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from geobias.questions.question import Question
from geobias.runs.background import Job, job_for
from geobias.store.queries import question_answers
from geobias.store.runs import Run, runs_asking
from geobias.widgets.run_picker import run_labels, visible_databases
from geobias.widgets.shell import page_link
from geobias.widgets.text import plain

_POLL_SECONDS = 0.4
_REPLAY_SECONDS = 5
_RUNS_OFFERED = 30


@dataclass(frozen=True)
class Feed:
    """The answers on show, from `run`, one of the `runs` that hold the question."""

    question: Question
    runs: list[Run]
    run: Run | None
    answers: pd.DataFrame
    replay: bool = False

    @property
    def job(self) -> Job | None:
        return job_for(self.run) if self.run and not self.replay else None


def show_run(question: Question, run: Run, *, replay: bool = False) -> None:
    """From now on show this run's answers to the question; in a replay, one after another."""
    st.session_state["feed"] = (question.key, run.ref, time.monotonic() if replay else None)


def _replies(question: Question, run: Run) -> pd.DataFrame:
    answers = question_answers(run.db, question, run)
    return answers[answers["outcome"] != "failed"]


def _first_answered(question: Question, runs: list[Run]) -> Run | None:
    return next((run for run in runs if not _replies(question, run).empty), None)


def _replayed_share(started: float) -> float:
    return min((time.monotonic() - started) / _REPLAY_SECONDS, 1)


def _watch(job: Job | None, replay_started: float | None, total: int) -> None:
    """Run the page again whenever there is something new, and stay out of the way until then."""

    def state() -> object:
        if replay_started is not None:
            return int(_replayed_share(replay_started) * total)
        return job and (
            job.running,
            job.progress.done,
            job.progress.failed,
            job.progress.waits,
            job.progress.problems,
        )

    seen = state()

    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        if state() != seen:
            st.rerun()

    poll()


def answer_feed(question: Question) -> Feed:
    """The run chosen for this question, or else the latest with answers to it, or else a recording."""
    databases = visible_databases()
    runs = [run for db in databases for run in runs_asking(db, question)[:_RUNS_OFFERED]]
    key, ref, started = st.session_state.get("feed", ("", "", None))
    run = next((run for run in runs if key == question.key and run.ref == ref), None)
    if run is None:
        run, started = _first_answered(question, runs), None
    if run is None:
        return Feed(question, runs, None, question_answers(databases[-1], question, limit=0))
    if started is not None:
        answers = _replies(question, run).sort_values("repeat", kind="stable")
        shown = int(_replayed_share(started) * len(answers))
        if shown < len(answers):
            _watch(None, started, len(answers))
        return Feed(question, runs, run, answers.iloc[:shown], replay=True)
    # Watch before reading, or an answer stored in between would never be shown.
    if (job := job_for(run)) and job.running:
        _watch(job, None, 0)
    return Feed(question, runs, run, question_answers(run.db, question, run))


def feed_status(feed: Feed) -> None:
    """The mark of a replay, or a live run's progress and troubles, with a replay one click away."""
    if feed.replay and feed.run:
        st.badge(
            f"Replay from {feed.run.created_at[:10]}, not live",
            icon=":material/replay:",
            color="violet",
        )
    if (job := feed.job) is None:
        return
    progress = job.progress
    if job.running:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(
                progress.share,
                f"Live: {progress.counts}" if progress.done else "Live: waiting for the first answer",
            )
            st.button("Stop", on_click=job.stop, disabled=job.stopping, type="tertiary")
    troubles = [text for text in (job.error, *progress.problems, *progress.waits) if text]
    if troubles or (progress.failed and not progress.complete):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(plain(" ".join(troubles) or progress.counts), icon=":material/wifi_off:")
            _offer_replay(feed)
    if progress.cut_off:
        st.caption(plain(progress.cut_off_warning))


def _offer_replay(feed: Feed) -> None:
    if stored := _first_answered(feed.question, [run for run in feed.runs if run != feed.run]):
        st.button(
            "Replay stored answers",
            on_click=show_run,
            args=(feed.question, stored),
            kwargs={"replay": True},
            type="primary",
            icon=":material/replay:",
        )
    else:
        page_link("learn", "Go to the tour's recorded answers", "replay")


def feed_controls(feed: Feed) -> None:
    """Replay these answers, or choose among the runs that hold others."""
    if feed.run is None:
        return
    has_replies = feed.replay or (feed.answers["outcome"] != "failed").any()
    st.button(
        "Replay",
        "feed_replay",
        on_click=show_run,
        args=(feed.question, feed.run),
        kwargs={"replay": True},
        icon=":material/replay:",
        disabled=not has_replies or bool(feed.job and feed.job.running),
        help="Show these stored answers again, one after another.",
    )
    if len(feed.runs) > 1:
        runs, labels = {run.ref: run for run in feed.runs}, run_labels(feed.runs, with_study=False)
        st.session_state["feed_run"] = feed.run.ref
        st.selectbox(
            "Answers from",
            list(runs),
            format_func=labels.__getitem__,
            key="feed_run",
            on_change=lambda: show_run(feed.question, runs[st.session_state["feed_run"]]),
            label_visibility="collapsed",
            width=280,
        )

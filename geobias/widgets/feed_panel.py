"""What stands beside a question's answers: the state of a live ask, Replay, the choice of run, and saving."""

import streamlit as st

from geobias.plotting.scene import Scene
from geobias.runs.background import Job
from geobias.store.runs import Run, run_conditions
from geobias.widgets.answer_feed import Feed, RunAnswers, show_run
from geobias.widgets.maps import map_downloads
from geobias.widgets.question_view import evidence_scene, figure_caption
from geobias.widgets.run_picker import run_labels
from geobias.widgets.shell import page_link
from geobias.widgets.text import message, plain
from geobias.words.labels import listed, short_model
from geobias.words.lead import lead


def _replay_button(feed: Feed, label: str, key: str, *, primary: bool = False) -> None:
    st.button(
        label,
        key,
        on_click=show_run,
        args=(feed.question, feed.replayable),
        kwargs={"replay": True},
        type="primary" if primary else "secondary",
        icon=":material/replay:",
        disabled=feed.replayable is None,
    )


def _stop(job: Job) -> None:
    job.stop()
    st.toast("Stopping the live ask.")  # During a replay, nothing else says so.


def _show_progress(ask: RunAnswers, job: Job) -> None:
    models = listed(short_model(condition.model) for condition in run_conditions(ask.run).values())
    state = ask.counts if len(ask.replies) else f"waiting for {models}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress.share, "Stopping…" if job.stopping else plain(f"Live: {state}"))
        st.button("Stop", "feed_stop", on_click=_stop, args=(job,), disabled=job.stopping, type="tertiary")


def _troubles(ask: RunAnswers, job: Job) -> str:
    """Why a live ask is slow, or how and why it ended short."""
    causes = [job.error, *job.progress.problems]
    if job.running:
        causes += job.progress.waits
    else:
        ending = "You stopped the live ask" if job.was_stopped else "The live ask failed"
        causes.insert(0, f"{ending} at {ask.counts}.")
    return " ".join(filter(None, causes))


def _show_ask(feed: Feed, ask: RunAnswers, job: Job) -> None:
    if job.running:
        _show_progress(ask, job)
    if feed.replay or not (troubles := _troubles(ask, job)):
        return
    st.warning(message(troubles))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if feed.replayable not in (None, ask.run):
            _replay_button(feed, "Replay stored answers", "feed_rescue", primary=True)
        else:
            page_link("learn", "Go to the tour's recorded answers", "replay")
        if len(ask.replies) and feed.run != ask.run:
            show = (feed.question, ask.run)
            st.button("Show what arrived", "feed_arrived", on_click=show_run, args=show, type="tertiary")


def _badge(text: str, run: Run) -> None:
    st.badge(f"{text} from {run.created_at[:10]}, not live", icon=":material/replay:", color="violet")


def feed_status(feed: Feed) -> None:
    """A live ask's progress and troubles, and whether the answers on stage are stored ones or incomplete."""
    if feed.ask and feed.job:
        _show_ask(feed, feed.ask, feed.job)
    if feed.run is None:
        return
    is_ask = feed.ask is not None and feed.ask.run == feed.run
    if feed.replay:
        _badge("Replay", feed.run)
    elif feed.ask and not is_ask:
        _badge("Answers", feed.run)
    if feed.shortfall and not is_ask:
        st.warning(message(f"{feed.shortfall} {feed.run.note}"))
    if feed.job and feed.job.run == feed.run and feed.job.progress.cut_off:
        st.caption(message(feed.job.progress.cut_off_warning))


def feed_controls(feed: Feed) -> None:
    """Replay stored answers, or choose among the runs that hold others."""
    if feed.run is None:
        return
    _replay_button(feed, "Replay", "feed_replay")
    if len(feed.runs) > 1:
        runs, labels = {run.ref: run for run in feed.runs}, run_labels(feed.runs, with_study=False)

        def choose() -> None:
            show_run(feed.question, runs.get(st.session_state["feed_run"], feed.runs[0]))

        st.session_state["feed_run"] = feed.run.ref
        st.selectbox(
            "Answers from",
            list(runs),
            format_func=labels.__getitem__,
            key="feed_run",
            on_change=choose,
            label_visibility="collapsed",
            width=280,
        )


def feed_downloads(feed: Feed, key: str, overlay: Scene | None = None) -> None:
    """The menu that saves the map, with all the answers even during a replay, and `overlay` on top."""
    question, answers = feed.question, feed.all_answers
    scene = evidence_scene(question, answers, replay=feed.replay) + (overlay or Scene())
    caption = f"{figure_caption(question, answers)} {feed.shortfall}".strip()
    map_downloads(scene, key, lead(question, answers), caption)

"""A run's progress, live, with Stop and Resume."""

import math
from dataclasses import dataclass

import streamlit as st

from geobias.runs import background
from geobias.runs.background import Job
from geobias.runs.listing import run_state
from geobias.runs.money import dollars
from geobias.runs.options import RunOptions
from geobias.runs.progress import Progress, stored_progress
from geobias.runs.starting import resume_run
from geobias.store.runs import Run, get_run, run_conditions
from geobias.widgets.access import is_host
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import confirm_downloads
from geobias.widgets.once import is_first_press
from geobias.widgets.refusals import refusable, show_refusal
from geobias.widgets.run_launcher import pick_cost_cap
from geobias.widgets.text import message, plain

_OWN_REFRESH, _OTHERS_REFRESH = 0.5, 2.0  # Seconds. Another process's progress is read from the database.


def _show_progress(progress: Progress, state: str) -> None:
    spent = progress.cost_usd != 0 and (progress.done or progress.failed)
    cost = f"cost {'' if progress.complete else 'so far '}{dollars(progress.cost_usd)}" if spent else ""
    tokens = f"{progress.input_tokens + progress.output_tokens:,} tokens" if progress.input_tokens else ""
    facts = filter(None, (progress.counts, progress.time_left, tokens, cost))
    st.progress(progress.share, f"**{state}** · {plain(' · '.join(facts))}")
    for wait in progress.waits:
        st.caption(f":material/hourglass_top: {message(wait)}")
    for problem in filter(None, (*progress.problems, progress.cut_off_warning)):
        st.warning(message(problem), icon=":material/warning:")


def _resume(run: Run, key: str) -> None:
    if is_first_press("resume"):
        abandon, cap = st.session_state.get(f"{key}_abandon", False), st.session_state.get(f"{key}_cap")
        resume_run(run, session_keys(), abandon=abandon, max_cost=cap)


@dataclass
class _Figures:
    """The page's figures, drawn at `done` answers, to be drawn again after `seconds` if there are more.

    Time is counted in the panel's refreshes, which wait for the page, so a slow page is not always busy.
    """

    done: float
    seconds: float

    def are_stale(self, progress: Progress, refresh: float) -> bool:
        self.seconds -= refresh
        return self.seconds < 0 and progress.done != self.done


@st.fragment(run_every=_OWN_REFRESH)
def _own_run(job: Job, key: str, figures: _Figures) -> None:
    if not job.running or figures.are_stale(job.progress, _OWN_REFRESH):
        st.rerun()
    _show_progress(job.progress, "Stopping" if job.stopping else "Running")
    disabled = job.stopping or not is_host()
    st.button("Stop", f"{key}_stop", icon=":material/stop:", on_click=job.stop, disabled=disabled)


@st.fragment(run_every=_OTHERS_REFRESH)
def _others_run(run: Run, figures: _Figures) -> None:
    progress = stored_progress(run)
    if run_state(run, progress) != "running" or figures.are_stale(progress, _OTHERS_REFRESH):
        st.rerun()
    _show_progress(progress, "Running")
    st.caption("Another process is working on this run. Stop it there, with Ctrl-C.")


def _offer_resume(run: Run, progress: Progress, key: str) -> None:
    ready = confirm_downloads(sorted({c.model for c in run_conditions(run).values()}), key) and is_host()
    if progress.in_batches and progress.problems:
        st.checkbox("Abandon its open batches, and pay for them again", key=f"{key}_abandon")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if (cap := RunOptions.of(run).max_cost) is not None:
            pick_cost_cap(float(cap), key=f"{key}_cap", width=200, persist_state="page")
        st.button(
            "Collect" if progress.in_batches else "Resume",
            f"{key}_resume",
            help="Asks only what is missing or failed, and collects the batches that have ended.",
            icon=":material/play_arrow:",
            on_click=refusable(key, _resume, run, key),
            disabled=not ready,
        )
    show_refusal(key)


def show_run_panel(run: Run, key: str = "", *, redraw_seconds: float = math.inf) -> Progress:
    """Show the run's progress, and give it as it stands now.

    The page is rerun when the run ends and, while answers arrive, every `redraw_seconds`.
    """
    key, job = f"{key}run_panel_{run.ref}", background.job_for(run)
    if job and job.running:
        _own_run(job, key, _Figures(job.progress.done, redraw_seconds))
        return job.progress
    run = get_run(run.db, run.id)
    progress = stored_progress(run)
    state = run_state(run, progress)
    if state == "running":
        _others_run(run, _Figures(progress.done, redraw_seconds))
        return progress
    if run.origin == "class":  # Votes are not planned, so there is no bar to fill.
        st.markdown(f"**{state.capitalize()}** · {progress.done:,} vote{'s' * (progress.done != 1)}")
        return progress
    _show_progress(progress, state.capitalize())
    if not progress.complete:
        if job and job.error:
            st.error(message(job.error), icon=":material/error:")
        _offer_resume(run, progress, key)
    return progress

"""A run's progress, live, with Stop and Resume."""

import streamlit as st

from geobias.runs import background
from geobias.runs.background import Job
from geobias.runs.cost import dollars
from geobias.runs.listing import run_state
from geobias.runs.options import RunOptions
from geobias.runs.progress import Progress, stored_progress
from geobias.runs.starting import resume_run
from geobias.store.runs import Run, get_run, run_conditions
from geobias.widgets.access import is_host
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import confirm_downloads
from geobias.widgets.once import is_first_press
from geobias.widgets.text import plain

_OWN_REFRESH, _OTHERS_REFRESH = 0.5, 2.0  # Seconds. Another process's progress is read from the database.


def _show_progress(progress: Progress, state: str) -> None:
    spent = progress.cost_usd != 0 and progress.done
    cost = f"cost {'' if progress.complete else 'so far '}{dollars(progress.cost_usd)}" if spent else ""
    tokens = f"{progress.input_tokens + progress.output_tokens:,} tokens" if progress.input_tokens else ""
    facts = filter(None, (progress.counts, progress.time_left, tokens, cost))
    st.progress(progress.share, f"**{state}** · {plain(' · '.join(facts))}")
    for wait in progress.waits:
        st.caption(f":material/hourglass_top: Waiting: {plain(wait)}")
    for problem in filter(None, (*progress.problems, progress.cut_off_warning)):
        st.warning(plain(problem), icon=":material/warning:")


def _resume(run: Run, cap_key: str) -> None:
    if is_first_press("resume"):
        resume_run(run, session_keys(), max_cost=st.session_state.get(cap_key))


@st.fragment(run_every=_OWN_REFRESH)
def _own_run(job: Job, key: str) -> None:
    if not job.running:
        st.rerun()
    _show_progress(job.progress, "Stopping" if job.stopping else "Running")
    disabled = job.stopping or not is_host()
    st.button("Stop", f"{key}_stop", icon=":material/stop:", on_click=job.stop, disabled=disabled)


@st.fragment(run_every=_OTHERS_REFRESH)
def _others_run(run: Run) -> None:
    progress = stored_progress(run)
    if run_state(run, progress) != "running":
        st.rerun()
    _show_progress(progress, "Running")
    st.caption("Another process is working on this run. Stop it there, with Ctrl-C.")


def _offer_resume(run: Run, progress: Progress, key: str) -> None:
    ready = confirm_downloads(sorted({c.model for c in run_conditions(run).values()}), key) and is_host()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if (cap := RunOptions.of(run).max_cost) is not None:
            st.number_input(
                "Stop at a cost of (US$)", 0.0, None, float(cap), 1.0, "%g", f"{key}_cap", width=200
            )
        st.button(
            "Collect" if progress.in_batches else "Resume",
            f"{key}_resume",
            help="Asks only what is missing or failed, and collects the batches that have ended.",
            icon=":material/play_arrow:",
            on_click=_resume,
            args=(run, f"{key}_cap"),
            disabled=not ready,
        )


def show_run_panel(run: Run, key: str = "") -> Progress:
    """Show the run's progress, and rerun the page when it ends. Gives the progress as it stands now."""
    key, job = f"{key}run_panel_{run.ref}", background.job_for(run)
    if job and job.running:
        _own_run(job, key)
        return job.progress
    run = get_run(run.db, run.id)
    progress = stored_progress(run)
    state = run_state(run, progress)
    if state == "running":
        _others_run(run)
        return progress
    _show_progress(progress, state.capitalize())
    if not progress.complete:
        if job and job.error:
            st.error(plain(job.error), icon=":material/error:")
        _offer_resume(run, progress, key)
    return progress

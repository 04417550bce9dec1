"""Starting a run from a page: who answers, how often, what it will cost, and Start."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from geobias.errors import GeobiasError
from geobias.questions.prompts import PROMPTS
from geobias.runs.conditions import crossing_words
from geobias.runs.experiment_writing import spec_toml
from geobias.runs.labelling import MAX_LABEL_LENGTH
from geobias.runs.managing import MAX_NAME_LENGTH, checked_name
from geobias.runs.options import MAX_CONCURRENCY, RunOptions
from geobias.runs.spec import MAX_REPEATS, RunSpec
from geobias.store.database import open_database
from geobias.store.freshness import is_deleted
from geobias.store.runs import Run
from geobias.studies.study import Study
from geobias.widgets.access import host_input, is_host, visitor_note
from geobias.widgets.condition_picker import pick_conditions
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import confirm_downloads, model_label, pick_models, pick_settings
from geobias.widgets.once import last_start, start_once
from geobias.widgets.saving import save_button
from geobias.widgets.shell import page_link
from geobias.widgets.text import message, plain
from geobias.words.power import power_sentence


def _pick_prompts(study: Study, key: str) -> list[str]:
    return st.multiselect(
        "Prompts",
        list(PROMPTS),
        select_all=False,
        help="\n".join(f"- **{prompt.name}**: {prompt.description}" for prompt in PROMPTS.values()),
        placeholder=f"The study's own: {study.prompt}",
        **host_input(f"{key}_prompts"),
    )


def pick_cost_cap(cap: float | None, **options: Any) -> Any:
    return st.number_input("Stop at a cost of (US$)", 0.0, None, cap, 1.0, "%g", **options)


def save_experiment(plan: Callable[[], RunSpec], stem: str, key: str, *, disabled: bool = False) -> None:
    """A button that saves the experiment file of the run that `plan` gives."""
    save_button(
        f"{stem}.toml",
        lambda: spec_toml(plan()),
        f"{key}_experiment",
        "Save the experiment",
        help="The study, models and conditions in one file, for `geobias run FILE`. It holds no key.",
        disabled=disabled or not is_host(),
    )


def _pick_label(model: str, key: str) -> str:
    label = f"Label for {plain(model_label(model))}"
    field = host_input(f"{key}_label_{model}")
    return st.text_input(label, "", MAX_LABEL_LENGTH, placeholder="A short name for tables", **field) or ""


def _pick_options(key: str) -> tuple[RunOptions, str]:
    """The run's options, and its name, which is emptied once a run has taken it."""
    job = last_start().job
    name_field = host_input(f"{key}_name_{job.run.id}" if job else f"{key}_name")
    name = st.text_input("Name", "", MAX_NAME_LENGTH, placeholder="Optional", **name_field)
    max_cost = pick_cost_cap(None, placeholder="No cap", **host_input(f"{key}_max_cost"))
    concurrency = st.number_input(
        "Requests at once, per model",
        1,
        MAX_CONCURRENCY,
        None,
        placeholder="Default",
        **host_input(f"{key}_at_once"),
    )
    rpm = st.number_input(
        "Requests a minute, per provider", 1, None, None, placeholder="No cap", **host_input(f"{key}_rpm")
    )
    hint = "For OpenAI and Anthropic: usually half the price, with answers within 24 hours."
    batch = st.checkbox("Send as a batch", help=hint, **host_input(f"{key}_batch"))
    return RunOptions(concurrency, max_cost, rpm, batch), name


def _power(study: Study, repeats: int, conditions: int, key: str) -> str:
    """The study's `power_sentence`, kept between reruns because it is slow to work out."""
    slot, asked = f"{key}_power", (study, repeats, conditions)
    if st.session_state.get(slot, (None,))[0] != asked:
        st.session_state[slot] = asked, power_sentence(*asked)
    return str(st.session_state[slot][1])


def _note_if_started(spec: RunSpec) -> None:
    """The run's card may be out of sight, and a press that seems to do nothing is repeated and paid twice."""
    last = last_start()
    if last.job and last.spec == replace(spec, name="") and not is_deleted(run := last.job.run):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"Started as **run {run.ref}**. Starting again asks everything anew.", width="content"
            )
            page_link("results", "See its results", run=run.ref)


def launch_run(
    study: Study,
    key: str,
    prompts: Sequence[str] | None = None,
    *,
    usual_repeats: int = 10,
    with_power: bool = True,
    with_conditions: bool = False,
) -> Run | None:
    """The controls that start a run of the study. Gives the run in the rerun that starts it, and else None.

    Without `prompts` the user chooses them. `with_power` says how small a bias the run could find, and
    `with_conditions` adds the optional step that crosses wordings, languages and settings.
    """
    models = pick_models(f"{key}_models")
    if prompts is None:
        prompts = _pick_prompts(study, key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        repeats = st.number_input(
            "Repeats", 1, MAX_REPEATS, usual_repeats, width=140, **host_input(f"{key}_repeats")
        )
        settings = pick_settings(f"{key}_settings")
        with st.popover("Options", icon=":material/speed:", key=f"{key}_options", disabled=not is_host()):
            options, name = _pick_options(key)
            labels = {model: _pick_label(model, key) for model in models}
    spec, ready = RunSpec(study, models, prompts, repeats, settings, options, name, labels=labels), False
    conditions, step = 0, None
    try:
        if with_conditions:
            step = st.expander("Conditions (optional)", icon=":material/grid_view:", key=f"{key}_conditions")
            with step:
                levels, contrast = pick_conditions(key)
            spec = replace(spec, levels=levels, contrast=contrast)
        if models:
            spec = spec.checked(session_keys())
            conditions = len(spec.conditions())
            checked_name(open_database(), name)
            crossed = crossing_words(spec.levels)
            st.markdown(plain(f"Under {crossed}: " * bool(crossed) + spec.estimate().sentence))
            ready = confirm_downloads(models, key)
    except GeobiasError as error:
        st.warning(message(error))
    if step is not None:
        with step:
            save_experiment(lambda: spec, "experiment", key, disabled=not conditions)
    cap = "" if options.max_cost is None else plain(f", capped at ${options.max_cost:,.10g}")
    started = st.button(
        f"Start the run{cap}",
        f"{key}_start",
        type="primary",
        icon=":material/play_arrow:",
        disabled=not ready,
    )
    _note_if_started(spec)
    visitor_note("start a run")
    if with_power and (power := _power(study, repeats, conditions or max(len(prompts), 1), key)):
        st.caption(plain(power))
    return start_once(spec) if started and ready else None

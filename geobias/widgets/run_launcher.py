"""Starting a run from a page: who answers, how often, what it will cost, and Start."""

from collections.abc import Sequence

import streamlit as st

from geobias.errors import GeobiasError
from geobias.questions.prompts import PROMPTS
from geobias.runs import background
from geobias.runs.cost import estimate
from geobias.runs.options import MAX_CONCURRENCY, RunOptions
from geobias.runs.plan import MAX_REPEATS, check_run, plan_run
from geobias.store.database import open_database
from geobias.store.runs import Run
from geobias.studies.study import Study
from geobias.widgets.access import is_host, require_host, visitor_note
from geobias.widgets.keys import session_keys
from geobias.widgets.model_picker import confirm_downloads, pick_models, pick_settings
from geobias.widgets.text import plain
from geobias.words.power import power_sentence


def _pick_prompts(study: Study, key: str) -> list[str]:
    return st.multiselect(
        "Prompts",
        list(PROMPTS),
        [study.prompt] if study.prompt in PROMPTS else [],
        key=f"{key}_prompts_{study.prompt}",
        select_all=False,
        help="\n".join(f"- **{prompt.name}**: {prompt.description}" for prompt in PROMPTS.values()),
        placeholder="The study's own",
        disabled=not is_host(),
    )


def _pick_options(key: str) -> tuple[RunOptions, str]:
    """The run's options, and its name."""
    with st.popover("Options", icon=":material/speed:", key=f"{key}_options", disabled=not is_host()):
        name = st.text_input("Name", max_chars=100, key=f"{key}_name", placeholder="Optional")
        max_cost = st.number_input(
            "Stop at a cost of (US$)", 0.0, None, None, 1.0, key=f"{key}_max_cost", placeholder="No cap"
        )
        concurrency = st.number_input(
            "Requests at once, per model",
            1,
            MAX_CONCURRENCY,
            None,
            key=f"{key}_at_once",
            placeholder="Default",
        )
        rpm = st.number_input(
            "Requests a minute, per provider", 1, None, None, key=f"{key}_rpm", placeholder="No cap"
        )
        batch = st.checkbox(
            "Send as a batch",
            key=f"{key}_batch",
            help="For OpenAI and Anthropic: usually half the price, with answers within 24 hours.",
        )
    return RunOptions(concurrency, max_cost, rpm, batch), name.strip()


def _power(study: Study, repeats: int, conditions: int, key: str) -> str:
    """Kept between reruns, since it links every city of the study."""
    slot, asked = f"{key}_power", (study, repeats, conditions)
    if st.session_state.get(slot, (None,))[0] != asked:
        st.session_state[slot] = asked, power_sentence(*asked)
    return str(st.session_state[slot][1])


def launch_run(
    study: Study, key: str, prompts: Sequence[str] | None = None, *, usual_repeats: int = 10
) -> Run | None:
    """The controls that start a run of the study. Gives the run in the rerun that starts it, and else None.

    Without `prompts` the user chooses them.
    """
    models = pick_models(f"{key}_models")
    if prompts is None:
        prompts = _pick_prompts(study, key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        repeats = st.number_input(
            "Repeats",
            1,
            MAX_REPEATS,
            usual_repeats,
            key=f"{key}_repeats",
            width=140,
            disabled=not is_host(),
        )
        settings = pick_settings(f"{key}_settings")
        options, name = _pick_options(key)
    ready = False
    try:
        if models:
            models, prompts = check_run(study, models, prompts, repeats, settings, options, session_keys())
            st.markdown(plain(estimate(study, models, prompts, repeats, settings, options.batch).sentence))
            ready = confirm_downloads(models, key)
    except GeobiasError as error:
        st.warning(plain(error))
    started = st.button(
        "Start the run", key=f"{key}_start", type="primary", icon=":material/play_arrow:", disabled=not ready
    )
    visitor_note("start a run")
    if power := _power(study, repeats, max(len(models), 1) * max(len(prompts), 1), key):
        st.caption(plain(power))
    if not (started and ready):
        return None
    require_host()
    keys = session_keys()
    run = plan_run(open_database(), study, models, prompts, repeats, settings, options, name=name, keys=keys)
    background.start(run, keys)
    return run

"""The Mitigate page's fine-tuning: before against after, the data, and the commands."""

import shlex
from dataclasses import dataclass

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.mitigation.charts import before_after_chart
from geobias.features.mitigation.tuning.before_after import (
    before_after,
    before_after_table,
    record_of,
    runs_of_tests,
    tuning_headline,
)
from geobias.features.mitigation.tuning.data import training_data
from geobias.features.mitigation.tuning.held_out import MAX_CITIES, MIN_CITIES
from geobias.geo.regions import regions
from geobias.models.local.weights import PREFIX, has_extra, own_folder
from geobias.store.queries import outcomes
from geobias.store.runs import Condition, Run, run_conditions
from geobias.widgets.access import is_host, visitor_note
from geobias.widgets.charts import show_chart
from geobias.widgets.model_picker import added_models
from geobias.widgets.run_picker import visible_databases
from geobias.widgets.text import plain, styled
from geobias.words.labels import settings_words, short_prompt


@dataclass(frozen=True)
class _Side:
    """One condition of a run of a test.csv."""

    run: Run
    condition_id: int
    condition: Condition

    @property
    def label(self) -> str:
        model, prompt = self.condition.model.rpartition("/")[2], short_prompt(self.condition.prompt)
        where = "recording" if self.run.origin == "recording" else f"run {self.run.ref}"
        notes = filter(
            None, (where, self.run.created_at[:10], prompt, settings_words(self.condition.settings))
        )
        return f"{model.removeprefix(PREFIX)} ({', '.join(notes)})"


def _sides() -> list[_Side]:
    runs = [run for db in visible_databases() for run in runs_of_tests(db)]
    return [_Side(run, *entry) for run in runs for entry in run_conditions(run).items()]


def _pick_sides(sides: list[_Side]) -> tuple[_Side, _Side]:
    """The conditions to compare as before and after; by default the latest tuning and its base model."""
    after = next((side for side in sides if record_of(side.run)), sides[0])
    record = record_of(after.run)
    others = [side for side in sides if side is not after]
    bases = (
        s for s in others if record and s.run.db is after.run.db and s.condition.model == record.recipe.model
    )
    before = next(bases, others[0])
    if len(sides) == 2:
        return before, after
    with st.container(horizontal=True):
        first, second = (
            st.selectbox(
                label,
                range(len(sides)),
                sides.index(side),
                lambda i: sides[i].label,
                f"tuning_{label.lower()}",
                persist_state="page",
            )
            for label, side in (("Before", before), ("After", after))
        )
    return sides[first], sides[second]


def _show_before_after(before: _Side, after: _Side) -> None:
    if before.condition.prompt != after.condition.prompt:
        st.warning("These were asked under different prompts, so a change may be the prompt's doing.")
    answers = [outcomes(side.run).query(f"condition_id == {side.condition_id}") for side in (before, after)]
    changes = before_after(*answers)
    if changes.empty:
        st.info("These two have no answered question in common. Choose two runs of the same test.csv.")
        return
    styled(tuning_headline(changes), "headline", "h2")
    styled(f"Before: {before.label}. After: {after.label}.", "note")
    show_chart(before_after_chart(changes), "before-after")
    if record := record_of(after.run):
        styled(" ".join(record.summary[::-1]), "standfirst")
    with st.expander("The figures, with each gap and judgement"):
        st.dataframe(before_after_table(changes), hide_index=True, height="content")


def _offer_adapters(sides: list[_Side]) -> None:
    """Add the user's tuned models to every model picker."""
    for spec in (side.condition.model for side in sides if "training" in side.run.options):
        if spec not in added_models() and own_folder(spec.removeprefix(PREFIX)):
            added_models().append(spec)


@st.cache_data(max_entries=4, show_spinner="Working out the examples…")
def _data(codes: tuple[str, ...], cities: int, seed: int) -> tuple[bytes, list[str]]:
    data = training_data(codes, cities, seed)
    return data.zipped(), data.summary


def _offer_data(codes: tuple[str, ...], cities: int, seed: int) -> None:
    wanted = (codes, cities, seed)
    if st.button("Make the data", icon=":material/dataset:", disabled=not is_host()):
        st.session_state["tuning_data"] = wanted
    visitor_note("make training data")
    if st.session_state.get("tuning_data") != wanted:
        return
    try:
        archive, summary = _data(*wanted)
    except GeobiasError as error:
        st.error(plain(error))
        return
    for sentence in summary:
        styled(sentence, "note")
    label = "Download train.jsonl and test.csv"
    st.download_button(label, archive, "geo-data.zip", type="primary", icon=":material/download:")


def _show_recipe() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("1. Make the data", anchor=False)
        offered = [code for code, region in regions().items() if region.level != "state" or region.centre]
        codes = st.multiselect(
            "Regions",
            offered,
            ["US"],
            lambda code: regions()[code].label,
            "tuning_regions",
            select_all=False,
            persist_state="session",
        )
        with st.container(horizontal=True):
            cities = st.number_input(
                "Cities", MIN_CITIES, MAX_CITIES, 40, key="tuning_cities", persist_state="session"
            )
            seed = st.number_input("Seed", 0, 2**31 - 1, 0, key="tuning_seed", persist_state="session")
        _offer_data(tuple(codes), cities, seed)
    with right:
        st.subheader("2. Train, in a terminal", anchor=False)
        where = " ".join(f"--region {shlex.quote(code)}" for code in codes)
        commands = [] if has_extra("tune") else ['pip install ".[tune]"']
        commands += [
            f"geobias training-data {where} --cities {cities} --seed {seed} -o geo-data",
            "geobias tune geo-data -o geo-tuned",
        ]
        st.code("\n".join(commands), "bash", wrap_lines=True)
        st.markdown(
            "That trains SmolLM2-135M, or any model given with `-m`, and its result appears on this page. "
            "`hf:geo-tuned` is then a model like any other.\n\nTo tune a hosted model, give the provider "
            "`train.jsonl`, then put `test.csv` to the old and the new model with `geobias run`."
        )


def show_fine_tuning() -> None:
    """The result of a tuning, if there is one, and how to make one."""
    sides = _sides()
    _offer_adapters(sides)
    if len(sides) > 1:
        _show_before_after(*_pick_sides(sides))
    else:
        styled("Can a model be taught the traps?", "headline", "h2")
        styled(
            "Train it on true statements, then test it on pairs of cities that it never met.", "standfirst"
        )
    _show_recipe()

"""The designer as a form, with a map of the study and its balance."""

from functools import partial

import streamlit as st

from geobias.features.studies.balance_chart import balance_chart
from geobias.geo.regions import regions
from geobias.plotting.shortcut_scenes import MOST_PREVIEWED, study_scene
from geobias.studies.designer import MAX_PAIRS, TooFewPairsError, design
from geobias.studies.designer.balance import balance_table, city_sentence, pair_measures
from geobias.studies.files import write_study
from geobias.studies.shortcuts import BIASES
from geobias.studies.study import Study
from geobias.widgets.access import host_input, is_host, visitor_note
from geobias.widgets.charts import show_chart
from geobias.widgets.maps import show_map
from geobias.widgets.regions import region_names
from geobias.widgets.saving import save_button, written_by
from geobias.widgets.text import plain, styled

_FIRST_CHOICES = {"design_regions": ["world"], "design_pairs": 100}


@st.cache_resource(max_entries=16, show_spinner="Matching traps with controls…")
def _designed(bias: str, codes: tuple[str, ...], pairs: int, seed: int) -> Study | TooFewPairsError:
    try:
        return design(bias, [regions()[code] for code in codes], pairs, seed)
    except TooFewPairsError as error:
        return error.with_traceback(None)


def _choices() -> tuple[str, tuple[str, ...], int, int]:
    for key, value in _FIRST_CHOICES.items():
        st.session_state.setdefault(key, value)
    names = region_names()
    columns = st.columns([2, 4, 1.5, 1.5])
    bias = columns[0].selectbox(
        "Bias", list(BIASES), format_func=lambda name: BIASES[name].title, **host_input("design_bias")
    )
    codes = columns[1].multiselect(
        "Regions",
        list(names),
        format_func=names.__getitem__,
        placeholder="Continents, countries or states",
        select_all=False,
        **host_input("design_regions"),
    )
    pairs = columns[2].number_input("Pairs", 1, MAX_PAIRS, step=10, **host_input("design_pairs"))
    seed = columns[3].number_input(
        "Seed", 0, help="The same seed gives the same study.", **host_input("design_seed")
    )
    styled(f"The shortcut: {BIASES[bias].rule}", "note")
    return bias, tuple(codes), int(pairs), int(seed)


def _preview(study: Study, file_name: str) -> None:
    left, right = st.columns([3, 2])
    with left:
        show_map(study_scene(study), "design_map", height=380, cities=False)
        limit = (
            f" The first {MOST_PREVIEWED // 2} pairs are drawn." if len(study.items) > MOST_PREVIEWED else ""
        )
        st.caption(f"Solid orange lines are traps, and dashed blue ones their controls.{limit}")
    with right:
        st.table(balance_table(study), hide_index=True, border="horizontal")
        st.caption(city_sentence(study))
        content = partial(written_by, partial(write_study, study), file_name)
        save_button(file_name, content, "design_file", "Study file")
    with st.expander("Each trap against its control: a perfect match lies on the diagonal"):
        show_chart(balance_chart(pair_measures(study)), "balance", alt="Each trap against its control")


def design_study() -> Study | None:
    """The form and its preview. The study, where the regions can supply it."""
    bias, codes, pairs, seed = _choices()
    if not is_host():
        visitor_note("design studies")
        return None
    if not codes:
        st.info("Choose one or more regions, or World.", icon=":material/public:")
        return None
    study = _designed(bias, codes, pairs, seed)
    if isinstance(study, TooFewPairsError):
        st.warning(plain(study), icon=":material/warning:")
        if study.available:
            change = {"design_pairs": study.available}
            st.button(
                f"Ask for {study.available:,}",
                type="primary",
                on_click=st.session_state.update,
                args=(change,),
            )
        return None
    _preview(study, f"{bias}-{pairs}-pairs-seed-{seed}.csv")
    return study

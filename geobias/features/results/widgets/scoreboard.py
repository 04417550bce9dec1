"""The tab Models: each model's accuracy, pull and verdict, the cases they get most wrong, and adding one."""

import streamlit as st

from geobias.features.results.figures.cases_scene import cases_scene
from geobias.features.results.figures.scoreboard_table import STYLE, scoreboard_note, scoreboard_table
from geobias.features.results.findings import Findings
from geobias.features.results.scoreboard import Scoreboard, cases_note, prompt_difference, pull_topics
from geobias.questions.yes_no import YES_NO_ORDERS
from geobias.runs.archives import Archive
from geobias.studies.catalog import load_study
from geobias.widgets import address
from geobias.widgets.access import is_host
from geobias.widgets.maps import map_downloads, show_map
from geobias.widgets.question_view import question_address
from geobias.widgets.shell import page_link, use_styles
from geobias.widgets.text import plain, styled
from geobias.words.topics import pull_title

_CASES_TITLE = "The questions answered wrong most often"


@st.dialog("Add your model to the table", width="medium")
def _join_dialog(archive: Archive) -> None:
    from geobias.widgets.run_launcher import launch_run

    study = load_study(archive.sample_study)
    st.write(
        f"Put a random sample of {len(study.items)} of the same questions to the models that you choose. "
        f"{len(YES_NO_ORDERS)} repeats ask each one in every wording."
    )
    st.caption(plain(f"The prompt differs: ours is “{study.prompt}”, a bare question. {archive.wording}"))
    if run := launch_run(study, "archive", [study.prompt], usual_repeats=len(YES_NO_ORDERS)):
        address.update(**{"with": [run.ref, *address.get_all("with")]})
        st.rerun()


def _join_button(archive: Archive) -> None:
    why = None if is_host() else "Only the host of this server can start a run."
    if st.button("Add your model", icon=":material/add:", type="primary", help=why, disabled=not is_host()):
        _join_dialog(archive)


def _show_cases(board: Scoreboard) -> None:
    if not (cases := board.cases):
        return
    styled(_CASES_TITLE, "score", "h2")
    scene = cases_scene(cases)
    show_map(scene, "results_worst", fill_below=31, cities=False)
    with st.container(key="results_cases", gap=None):
        for number, case in enumerate(cases, 1):
            label = f":orange[**{number}**] &nbsp;{plain(case.mistake)}"
            page_link("explore", label, "chevron_right", **question_address(case.question))
    styled(cases_note(cases, board.bias), "note")
    map_downloads(scene, "results_worst", _CASES_TITLE, f"{scene.description} {board.run.title}.")


def show_scoreboard(findings: Findings) -> None:
    use_styles(STYLE)
    topics = pull_topics(findings)
    left, right = st.columns([1.25, 1], gap="medium")
    with left, st.container(gap="xsmall"):
        table, controls = st.container(gap="xsmall"), st.container(horizontal=True)
    with controls:
        if findings.archives:
            _join_button(findings.archives[0])
        topic = topics[0]
        if len(topics) > 1:
            topic = st.selectbox(
                "Bias and places", topics, format_func=lambda topic: pull_title(*topic),
                key="results_pick_pull", label_visibility="collapsed", width=300, persist_state="page",
            )  # fmt: skip
    board = Scoreboard(findings, *topic)
    with table:
        styled(board.title, "score", "h2")
        st.html(scoreboard_table(board))
        styled(scoreboard_note(board), "note")
        if difference := prompt_difference(findings):
            styled(difference, "why")
    with right, st.container(gap="xsmall"):
        _show_cases(board)

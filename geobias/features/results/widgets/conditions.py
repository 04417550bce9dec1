"""The tab on conditions: whether a bias survives the wording, the language and the cue."""

import streamlit as st

from geobias.features.results import robustness_words
from geobias.features.results.figures.condition_chart import condition_chart
from geobias.features.results.findings import Findings
from geobias.features.results.sections import comparison_sections
from geobias.features.results.widgets.table import show_table
from geobias.widgets.charts import show_chart
from geobias.widgets.text import styled


def show_conditions(findings: Findings) -> None:
    named = {f"{view.model} · {view.heading}": view for view in findings.robustness}
    view = findings.robustness[0]
    with st.container(gap="xsmall"):
        words, choice = st.columns([2.6, 1]) if len(named) > 1 else (st.container(), None)
        if choice:
            key = f"results_pick_conditions_{findings.by}"
            name = choice.selectbox(
                "Model and bias", list(named), key=key, label_visibility="collapsed", persist_state="page"
            )
            view = named[name]
        title, difference = robustness_words.sentence(view), robustness_words.lead(view)
        with words, st.container(gap=None):
            styled(title, "score", "h2")
            styled(difference, "body")
        show_chart(
            condition_chart(view), "conditions", caption=[title, difference], least_width=860, alt=title
        )
        styled(robustness_words.note(view), "note")
    with st.expander("The figures"):
        show_table(robustness_words.robustness_table(view))
    for section in comparison_sections(findings, findings.planned_comparisons):
        styled(section.title.replace("\n", ". "), "score", "h2")
        styled(section.lead, "note")
        show_table(section.table)

"""The tab on groups: the findings split by one of the user's own columns."""

import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.results import explanations
from geobias.features.results.findings import Findings
from geobias.features.results.groups import group_columns, likely_group_column
from geobias.features.results.sections import group_tables
from geobias.features.results.widgets.conditions import show_conditions
from geobias.features.results.widgets.header import current_findings
from geobias.features.results.widgets.table import show_table
from geobias.widgets.text import message, styled


def show_groups(findings: Findings) -> None:
    columns = group_columns(findings)
    first = columns.index(likely_group_column(findings))
    by = st.selectbox("Group by", columns, first, key="results_pick_by", width=420, persist_state="page")
    groups = current_findings(findings.runs, by).groups
    assert groups, "a column is always chosen"
    try:
        tables = group_tables(groups)
    except GeobiasError as error:
        st.info(message(error))
        return
    if groups.robustness:
        show_conditions(groups)
    styled(explanations.GROUPS, "note")
    for section in tables:
        st.subheader(section.title, anchor=False)
        show_table(section.table)

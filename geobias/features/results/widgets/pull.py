"""The tab on the pull: every model's share, and the psychometric curve of one."""

import streamlit as st

from geobias.features.results import explanations
from geobias.features.results.figures.pull_charts import (
    curve_title,
    drawable,
    psychometric_chart,
    share_chart,
)
from geobias.features.results.findings import Findings
from geobias.stats.trials import MIN_QUESTIONS
from geobias.widgets.charts import show_chart
from geobias.widgets.text import styled
from geobias.words.topics import pull_title


def show_shares(findings: Findings) -> None:
    if len(rows := drawable(findings.pulls)):
        show_chart(share_chart(rows), "shares", alt="Each model's pull, with its 95% interval")
        styled(explanations.pull_note(findings.pulls), "note")


def show_pull(findings: Findings) -> None:
    rows = list(findings.pulls_by_evidence.itertuples())
    if not rows:
        st.info(f"The pull needs answers to at least {MIN_QUESTIONS} questions that one shortcut speaks on.")
        return
    named = {f"{row.label} · {pull_title(row.bias, row.scope)}": row for row in rows}
    name = (
        st.selectbox("Curve", list(named), key="results_pick_curve", width=640, persist_state="page")
        if len(rows) > 1
        else None
    )
    row = named[name] if name else rows[0]
    points = findings.curve(row)
    title = curve_title(points, row.label, row.bias)
    with st.container(gap="xsmall"):
        styled(title, "score", "h2")
        styled(row.sentence, "body")
        show_chart(psychometric_chart(points, row.label, row.bias), "curve", alt=title)
        styled(explanations.CURVE, "note")
    show_shares(findings)

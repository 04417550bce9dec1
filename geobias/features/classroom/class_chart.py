"""The last screen of a quiz: the class's score beside each model's, large enough for the back of a room."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from geobias.plotting.palette import ERROR, FAINT, MUTED, TRUTH, chart_layout, chart_text
from geobias.words.numbers import counted

_ROLES = {"trap": ("traps", ERROR), "control": ("controls", TRUTH), "neutral": ("others", MUTED)}


def class_chart(scores: pd.DataFrame, height: int = 320) -> Any:
    """Labelled rows of `accuracy.accuracy` by role, as bars that each say what they count.

    Sizes are for a laptop's type. The presenter view makes them a third larger.
    """
    labels = list(scores["label"].unique())
    figure = go.Figure()
    for role, (name, colour) in _ROLES.items():
        rows = scores[(scores["role"] == role) & (scores["scored"] > 0)]
        if len(rows):
            texts = [
                f" <b>{r.accuracy:.0%}</b> on {name} ({counted(r.correct)} of {counted(r.scored)})"
                for r in rows.itertuples()
            ]
            figure.add_bar(
                x=rows["accuracy"], y=rows["label"].map(labels.index), text=texts, marker_color=colour,
                orientation="h", textposition="outside", constraintext="none", cliponaxis=False,
            )  # fmt: skip
    names = [chart_text(label).replace(" (", "<br>(", 1) for label in labels]
    layout = chart_layout(
        height=min(height, 45 + 56 * len(scores)),
        hovermode=False,
        bargroupgap=0.08,
        xaxis={"range": [0, 1.65], "tickvals": [0, 0.5, 1], "tickformat": ".0%", "gridcolor": FAINT},
        yaxis={"autorange": "reversed", "tickvals": list(range(len(names))), "ticktext": names},
    )
    figure.update_layout(layout, font_size=18, yaxis_ticklabelstandoff=9, yaxis_showgrid=False)
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True, zeroline=False)

"""Each trap against its control."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.subplots import make_subplots

from geobias.plotting.palette import FAINT, INK, MUTED, chart_layout


def balance_chart(measures: pd.DataFrame) -> Any:
    """A panel for each measure of `balance.pair_measures`. A perfectly matched pair lies on the diagonal."""
    names = list(measures["measure"].unique())
    figure = make_subplots(1, len(names), subplot_titles=names, horizontal_spacing=0.07)
    for column, (_, pairs) in enumerate(measures.groupby("measure", sort=False), 1):
        values = pairs[["trap", "control"]].to_numpy()
        ends, panel = [values.min() / 1.2, values.max() * 1.2], {"row": 1, "col": column}
        figure.add_scatter(
            x=ends, y=ends, mode="lines", line={"color": MUTED, "width": 1}, hoverinfo="skip", **panel
        )
        figure.add_scatter(
            x=pairs["trap"],
            y=pairs["control"],
            text=pairs["pair"],
            mode="markers",
            marker={"color": INK, "size": 5, "opacity": 0.45},
            hovertemplate="%{text}<br>trap %{x:,.0f}<br>control %{y:,.0f}<extra></extra>",
            **panel,
        )
        ticks = sorted({float(f"{value:.1g}") for value in np.geomspace(values.min(), values.max(), 4)})
        axis = {"type": "log", "tickvals": ticks, "tickformat": "~s", "gridcolor": FAINT, "automargin": True}
        figure.update_xaxes(title="Trap", **axis, **panel)
        figure.update_yaxes(title="Control" if column == 1 else None, **axis, **panel)
    return figure.update_layout(chart_layout(height=280, margin={"l": 10, "r": 10, "t": 35, "b": 10}))

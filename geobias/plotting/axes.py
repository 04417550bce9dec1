"""The axes that charts share, and the frame of a chart with one named row for each finding."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from geobias.plotting.palette import FAINT, MUTED, PAPER, axis_label, chart_layout

SMALL = {"size": 14, "color": MUTED}
_ROW_PIXELS = 27


def value_axis(**more: Any) -> dict[str, Any]:
    """A Plotly axis of numbers with a faint grid, with the given keys on top."""
    return {"fixedrange": True, "gridcolor": FAINT, "zeroline": False, "tickfont": SMALL, **more}


def row_axis(places: Iterable[float], texts: Iterable[str], **more: Any) -> dict[str, Any]:
    """A Plotly axis that only writes each text at its place, with the given keys on top."""
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True}
    return {**plain, "tickvals": list(places), "ticktext": list(texts), **more}


def row_figure(
    headings: Sequence[str], labels: Sequence[str], notes: Sequence[str], axis_title: str
) -> tuple[Any, np.ndarray]:
    """An empty chart with rows named on the left and annotated on the right, and the height of each row.

    Rows stand under their heading, or are named by it if all have one label. `notes` is Plotly markup.
    """
    alone = len(set(labels)) == 1
    ticks: dict[float, str] = {}
    heights, y, last = [], 0.0, None
    for heading, label in zip(headings, labels, strict=True):
        if heading != last and not alone:
            y += 1.3 if ticks else 1
            ticks[y] = f"<b>{axis_label(heading)}</b>"
        y, last = y + (1.5 if alone else 1), heading
        ticks[y] = f"<b>{axis_label(heading)}</b>" if alone else axis_label(label)
        heights.append(y)
    if alone:  # A saved chart must still say whose answers it shows.
        axis_title = f"{axis_label(labels[0])}: {axis_title}"
    downward = [y + 0.8, 0.4]
    layout = chart_layout(
        height=round(_ROW_PIXELS * (y + 0.4)) + 90,
        margin={"l": 10, "r": 10, "t": 34, "b": 56},
        hovermode=False,
        yaxis=row_axis(ticks, ticks.values(), range=downward, ticklabelstandoff=10),
        yaxis2=row_axis(heights, notes, range=downward, overlaying="y", side="right"),
        xaxis=value_axis(title={"text": axis_title, "font": SMALL, "standoff": 8}, tickfont={"color": MUTED}),
    )
    # An axis is drawn only if a trace uses it.
    figure = go.Figure(go.Scatter(x=[None], y=[None], yaxis="y2", showlegend=False), layout)
    return figure, np.array(heights)


def top_note(figure: Any, text: str, x: float, anchor: str, colour: str = MUTED, xref: str = "x") -> None:
    """Write above a `row_figure`, with the text's `anchor` side ("left" or "right") at `x`."""
    place = {"x": x, "xref": xref, "xanchor": anchor, "y": 1, "yref": "paper", "yanchor": "bottom"}
    figure.add_annotation(text=text, font={**SMALL, "color": colour}, showarrow=False, yshift=4, **place)


def filled_marker(colour: str, symbol: str, size: float, filled: Any) -> dict[str, Any]:
    """A Plotly marker, which is hollow at the points where `filled` is false."""
    fills = np.where(filled, colour, PAPER)
    return {"symbol": symbol, "size": size, "color": fills, "line": {"color": colour, "width": 2}}

"""The grid of questions and models: a small bar of outcomes in each cell."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from geobias.features.results.grid import Grid
from geobias.features.results.published import PAPER_RUN
from geobias.features.results.tables import other_outcomes
from geobias.plotting.axes import row_axis
from geobias.plotting.palette import (
    ERROR,
    FAINT,
    MUTED,
    PAPER,
    PARTIAL,
    TRUTH,
    axis_label,
    chart_layout,
    chart_text,
)
from geobias.words.numbers import counted

_BAR = 0.45
"""The share of a column that its bar takes. The rest must hold "39.5/40" when there are ten columns."""
_ROW_PIXELS = 26
_PARTS = {
    "correct": (TRUTH, ""),
    "partial": (PARTIAL, "."),
    "wrong": (ERROR, "/"),
    "no reading": (FAINT, ""),
}


def _tip(cell: Any) -> str:
    rest = other_outcomes(cell)
    right = f"{counted(cell.correct)} of {counted(cell.scored)} right"
    return f"{axis_label(cell.label)}<br>{right}{f'; {rest}' if rest else ''}"


def _marks(cells: pd.DataFrame, left: np.ndarray) -> Iterator[Any]:
    cells = cells.assign(**{"no reading": cells["unreadable"] + cells["refused"] + cells["failed"]})
    total = cells[list(_PARTS)].sum(axis=1).to_numpy()
    opacity = np.where(cells["run"] == PAPER_RUN, 0.6, 1)
    tips, rows, start = [_tip(cell) for cell in cells.itertuples()], list(cells["row"]), left
    for part, (colour, hatch) in _PARTS.items():
        width = _BAR * cells[part].to_numpy() / total
        pattern = {"shape": hatch, "fgcolor": PAPER, "bgcolor": colour, "size": 7, "solidity": 0.12}
        marker = {"color": colour, "opacity": opacity, "pattern": pattern}
        if width.any():
            yield go.Bar(
                x=list(width), base=list(start), y=rows, orientation="h", width=0.7, name=part,
                marker=marker, hovertext=tips, hoverinfo="text",
            )  # fmt: skip
        start = start + width
    yield go.Scatter(
        x=left + _BAR, y=rows, yaxis="y2", mode="text", textposition="middle right", textfont={"size": 13},
        text=[f" {counted(cell.correct)}/{counted(cell.scored)}" for cell in cells.itertuples()],
        hoverinfo="skip", showlegend=False,
    )  # fmt: skip


def grid_chart(grid: Grid, labels: Sequence[str]) -> Any:
    """The grid, with a column for each of `labels`. A mark's `y` is its row, which tells what was clicked."""
    cells = grid.cells[grid.cells["label"].isin(labels)]
    letters = max(12, 100 // len(labels))
    names = [textwrap.wrap(label, letters, max_lines=5, placeholder="…") for label in labels]
    headings = ["<br>".join(map(chart_text, lines)) for lines in names]
    top = 19 * max(map(len, names)) + 12
    rows, downward = range(len(grid.questions)), [len(grid.questions) - 0.4, -0.6]
    columns = [column + _BAR / 2 for column in range(len(labels))]
    font = {"size": 14}
    aside = {"overlaying": "y", "side": "right", "tickfont": {"size": 13, "color": MUTED}}
    layout = chart_layout(
        height=_ROW_PIXELS * len(rows) + top + 50,
        margin={"l": 10, "r": 10, "t": top, "b": 44},
        barmode="overlay",
        hovermode="closest",
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "itemclick": False},
        xaxis=row_axis(columns, headings, side="top", range=[-0.06, len(labels)], tickangle=0, tickfont=font),
        yaxis=row_axis(rows, (axis_label(q.title) for q in grid.questions), range=downward, tickfont=font),
        yaxis2=row_axis(rows, map(axis_label, grid.notes), range=downward, **aside),
    )
    return go.Figure(list(_marks(cells, cells["label"].map(list(labels).index).to_numpy(float))), layout)

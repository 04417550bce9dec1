"""What mitigations change: prompts side by side with their cost, and before against after."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from geobias.features.mitigation.judgement import CHANGES, Judgement
from geobias.plotting.axes import SMALL, filled_marker, row_axis, row_figure, top_note
from geobias.plotting.palette import (
    ERROR,
    FAINT,
    INK,
    MUTED,
    PAPER,
    ROLE_MARKS,
    TRUTH,
    chart_layout,
    chart_text,
)
from geobias.words.labels import short_prompt
from geobias.words.numbers import bracketed_bounds, percent, signed_points

_MARKS = {**ROLE_MARKS, "gap": (INK, "square"), "accuracy": (INK, "square")}
_PANELS = ("◆ Change on traps", "● Change on controls", "■ Change in the gap", "Tokens an answer")
_WARNINGS = {
    Judgement.SPOILS.value,
    Judgement.MAY_SPOIL.value,
    Judgement.HARMS.value,
    Judgement.WORSE_WORDING.value,
}


def _change(row: Any) -> str:
    points = signed_points(row.difference)
    return (f"<b>{points}</b>" if row.differs else points) + bracketed_bounds(row.ci_low, row.ci_high)


def _judged(judgement: str) -> str:
    words = "<br>".join(f"  {line}" for line in textwrap.wrap(judgement, 22))
    colour = ERROR if judgement in _WARNINGS else TRUTH if judgement == Judgement.HELPS.value else None
    return f'<span style="color:{colour}"><b>{words}</b></span>' if colour else words


def _changes(rows: pd.DataFrame, y: pd.Series, measure: str) -> Any:
    change, low, high = rows[["difference", "ci_low", "ci_high"]].to_numpy(float).T * 100
    look = {"color": _MARKS[measure][0], "width": 0, "thickness": 2.5}
    bars = {"array": high - change, "arrayminus": change - low, **look}
    marker = filled_marker(*_MARKS[measure], 12, rows["differs"])
    return go.Scatter(x=change, y=y, error_x=bars, mode="markers", marker=marker, cliponaxis=False)


def change_chart(changes: pd.DataFrame, baseline: str, baseline_tokens: float) -> Any:
    """The rows of `prompt_changes` on one bias. A filled mark is a clear change."""
    prompts = changes.drop_duplicates("mitigation")
    height = {prompt: y for y, prompt in enumerate([baseline, *prompts["mitigation"]])}
    tokens = np.array([baseline_tokens, *prompts["tokens"]], dtype=float)
    figure = make_subplots(1, 4, subplot_titles=_PANELS, column_widths=[3, 3, 3, 2], horizontal_spacing=0.03)
    reach = 125 * np.nanmax(changes[["difference", "ci_low", "ci_high"]].abs().to_numpy(float), initial=0.1)
    for column, measure in enumerate(CHANGES, 1):
        rows = changes[changes["measure"] == measure]
        figure.add_trace(_changes(rows, rows["mitigation"].map(height), measure), 1, column)
        figure.update_xaxes(range=[-reach, reach], zerolinecolor=MUTED, nticks=6, row=1, col=column)
        # On a background of their own, or the zero line would turn a minus into a plus.
        note = {"bgcolor": PAPER, "borderpad": 0, "showarrow": False, "row": 1, "col": column}
        for row in rows.itertuples():
            at = {"x": 100 * row.difference, "y": height[row.mitigation], "yshift": 18}
            figure.add_annotation(text=_change(row), font={"size": 13}, **at, **note)
        for row in rows[:1].itertuples():
            level = f"{signed_points(row.first)} points" if measure == "gap" else percent(row.first)
            figure.add_annotation(text=f"from {level}", font=SMALL, x=0, y=0, **note)
    counts = ["unknown" if np.isnan(count) else f"{count:,.0f}" for count in tokens]
    bars = {"orientation": "h", "marker_color": "#b8c0c8", "width": 0.4, "textposition": "outside"}
    figure.add_bar(x=np.nan_to_num(tokens), y=list(height.values()), text=counts, row=1, col=4, **bars)
    names = [f"<b>{chart_text(short_prompt(prompt))}</b>" for prompt in height]
    judgements = ["  The baseline", *map(_judged, prompts["judgement"])]
    figure.update_layout(
        chart_layout(
            height=50 * len(height) + 100, margin={"l": 10, "r": 10, "t": 36, "b": 56}, hovermode=False
        )
    )
    figure.update_xaxes(fixedrange=True, gridcolor=FAINT, tickfont=SMALL)
    figure.update_yaxes(row_axis([], [], range=[len(height) - 0.6, -0.5], showticklabels=False))
    return figure.update_layout(
        yaxis=row_axis(height.values(), names, showticklabels=True, ticklabelstandoff=10),
        yaxis4=row_axis(
            height.values(), judgements, showticklabels=True, side="right", tickfont={"size": 14}
        ),
        xaxis2={
            "title": {"text": "Points, with 95% interval. A filled mark is a clear change.", "font": SMALL}
        },
        xaxis4={"visible": False, "range": [0, 1.5 * np.nanmax(tokens, initial=1)]},
    )


def _add_move(figure: Any, row: Any, y: float) -> None:
    colour = _MARKS[row.measure][0]
    sides = ["middle left", "middle right"][:: 1 if row.second >= row.first else -1]
    figure.add_scatter(
        x=[row.first, row.second],
        y=[y, y],
        mode="lines+markers+text",
        line={"color": colour, "width": 2},
        text=[percent(row.first), f"<b>{percent(row.second)}</b>"],
        textposition=sides,
        textfont={"color": [MUTED, colour], "size": 14},
        marker=filled_marker(*_MARKS[row.measure], 12, [False, True]),
        cliponaxis=False,
    )


def _note(row: Any) -> str:
    is_warning = row.measure == "control" and row.judgement in _WARNINGS
    return f"  {_change(row)}" + (_judged(row.judgement).replace("<br> ", "") if is_warning else "")


def before_after_chart(changes: pd.DataFrame) -> Any:
    """Rows of `judge` with a `heading` and a `label`: accuracy before (hollow) and after (filled)."""
    rows = list(changes[changes["measure"] != "gap"].itertuples())
    headings, labels = [row.heading for row in rows], [f"{row.label} ({row.questions})" for row in rows]
    figure, heights = row_figure(headings, labels, list(map(_note, rows)), "Share of answers that were right")
    for row, y in zip(rows, heights, strict=True):
        _add_move(figure, row, y)
    top_note(figure, "○ before    ● after", 0, "left", xref="paper")
    top_note(figure, "  Points (95% interval)", 1, "left", xref="paper")
    figure.update_layout(margin_r=170)  # Room for that heading.
    return figure.update_xaxes(range=[-0.07, 1.08], tickvals=[0, 0.25, 0.5, 0.75, 1], tickformat=".0%")

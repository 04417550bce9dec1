"""What mitigations change: prompts side by side with their cost, and before against after."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from geobias.features.mitigation.judgement import CHANGES, Judgement
from geobias.plotting.palette import (
    ERROR,
    FAINT,
    INK,
    MUTED,
    PAPER,
    ROLE_MARKS,
    TRUTH,
    axis_label,
    chart_layout,
    chart_text,
)
from geobias.words.labels import short_prompt
from geobias.words.numbers import bounds, percent, signed_points

_MARKS = {**ROLE_MARKS, "gap": (INK, "square"), "accuracy": (INK, "square")}
_PANELS = ("◆ Change on traps", "● Change on controls", "■ Change in the gap", "Tokens an answer")
_WARNINGS = {
    Judgement.SPOILS.value,
    Judgement.MAY_SPOIL.value,
    Judgement.HARMS.value,
    Judgement.WORSE_WORDING.value,
}
_SMALL = {"size": 14, "color": MUTED}


def _change(row: Any) -> str:
    spread = "" if np.isnan(row.ci_low) else f" ({bounds(row.ci_low, row.ci_high)})"
    return (
        f"<b>{signed_points(row.difference)}</b>{spread}"
        if row.differs
        else signed_points(row.difference) + spread
    )


def _judged(judgement: str) -> str:
    words = "<br>".join(f"  {line}" for line in textwrap.wrap(judgement, 22))
    colour = ERROR if judgement in _WARNINGS else TRUTH if judgement == Judgement.HELPS.value else None
    return f'<span style="color:{colour}"><b>{words}</b></span>' if colour else words


def _changes(rows: pd.DataFrame, y: pd.Series, measure: str) -> Any:
    colour, symbol = _MARKS[measure]
    change, low, high = rows[["difference", "ci_low", "ci_high"]].to_numpy(float).T * 100
    return go.Scatter(
        x=change,
        y=y,
        error_x={
            "array": high - change,
            "arrayminus": change - low,
            "color": colour,
            "width": 0,
            "thickness": 2.5,
        },
        mode="markers",
        marker={
            "symbol": symbol,
            "size": 12,
            "color": np.where(rows["differs"], colour, PAPER),
            "line": {"color": colour, "width": 2},
        },
        cliponaxis=False,
    )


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
            figure.add_annotation(text=f"from {level}", font=_SMALL, x=0, y=0, **note)
    counts = ["unknown" if np.isnan(count) else f"{count:,.0f}" for count in tokens]
    bars = {"orientation": "h", "marker_color": "#b8c0c8", "width": 0.4, "textposition": "outside"}
    figure.add_bar(x=np.nan_to_num(tokens), y=list(height.values()), text=counts, row=1, col=4, **bars)
    names = [f"<b>{chart_text(short_prompt(prompt))}</b>" for prompt in height]
    judgements = ["  The baseline", *map(_judged, prompts["judgement"])]
    rows_axis = {"tickvals": list(height.values()), "showticklabels": True, "automargin": True}
    figure.update_layout(
        chart_layout(
            height=50 * len(height) + 100, margin={"l": 10, "r": 10, "t": 36, "b": 56}, hovermode=False
        )
    )
    figure.update_xaxes(fixedrange=True, gridcolor=FAINT, tickfont=_SMALL)
    figure.update_yaxes(
        range=[len(height) - 0.6, -0.5], fixedrange=True, showgrid=False, zeroline=False, showticklabels=False
    )
    return figure.update_layout(
        yaxis={**rows_axis, "ticktext": names, "ticklabelstandoff": 10},
        yaxis4={**rows_axis, "ticktext": judgements, "side": "right", "tickfont": {"size": 14}},
        xaxis2={
            "title": {"text": "Points, with 95% interval. A filled mark is a clear change.", "font": _SMALL}
        },
        xaxis4={"visible": False, "range": [0, 1.5 * np.nanmax(tokens, initial=1)]},
    )


def _add_move(figure: Any, row: Any, y: float) -> None:
    colour, symbol = _MARKS[row.measure]
    sides = ["middle left", "middle right"][:: 1 if row.second >= row.first else -1]
    figure.add_scatter(
        x=[row.first, row.second],
        y=[y, y],
        mode="lines+markers+text",
        line={"color": colour, "width": 2},
        text=[percent(row.first), f"<b>{percent(row.second)}</b>"],
        textposition=sides,
        textfont={"color": [MUTED, colour], "size": 14},
        marker={
            "symbol": symbol,
            "size": 12,
            "color": [PAPER, colour],
            "line": {"color": colour, "width": 2},
        },
        cliponaxis=False,
    )


def before_after_chart(changes: pd.DataFrame) -> Any:
    """Rows of `judge` with a `heading` and a `label`: accuracy before (hollow) and after (filled)."""
    figure = go.Figure(go.Scatter(x=[None], y=[None], yaxis="y2"))
    names: dict[float, str] = {}
    notes: dict[float, str] = {}
    y = 0.0
    for heading, rows in changes[changes["measure"] != "gap"].groupby("heading", sort=False):
        y += 1.4
        names[y] = f"<b>{axis_label(heading)}</b>"
        for row in rows.itertuples():
            y += 1
            warning = row.measure == "control" and row.judgement in _WARNINGS
            names[y] = axis_label(f"{row.label} ({row.questions})")
            notes[y] = f"  {_change(row)}" + (_judged(row.judgement).replace("<br> ", "") if warning else "")
            _add_move(figure, row, y)
    axis = {
        "range": [y + 0.7, 0.8],
        "automargin": True,
        "fixedrange": True,
        "zeroline": False,
        "showgrid": False,
    }
    top = {
        "y": 1,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "bottom",
        "showarrow": False,
    }
    figure.add_annotation(text="○ before    ● after", x=0, font=_SMALL, **top)
    figure.add_annotation(text="  Points (95% interval)", x=1, font=_SMALL, **top)
    return figure.update_layout(
        chart_layout(
            height=round(24 * y) + 70,
            margin={"l": 10, "r": 150, "t": 26, "b": 50},
            hovermode=False,
            yaxis={**axis, "tickvals": list(names), "ticktext": list(names.values())},
            yaxis2={
                **axis,
                "tickvals": list(notes),
                "ticktext": list(notes.values()),
                "overlaying": "y",
                "side": "right",
            },
            xaxis={
                "range": [-0.07, 1.08],
                "tickvals": [0, 0.25, 0.5, 0.75, 1],
                "tickformat": ".0%",
                "title": {"text": "Share of answers that were right", "font": _SMALL, "standoff": 6},
                "tickfont": _SMALL,
                "gridcolor": FAINT,
                "zeroline": False,
                "fixedrange": True,
            },
        )
    )

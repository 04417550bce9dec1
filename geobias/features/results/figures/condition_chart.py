"""The effect under every condition, beside its paired difference from the reference.

A few conditions get a row each, with words. Many stand side by side in columns, and still fit one screen.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from geobias.features.results.robustness import GAP, Robustness
from geobias.features.results.robustness_words import difference_words, verdict_words
from geobias.plotting.axes import SMALL, row_axis, value_axis
from geobias.plotting.palette import ERROR, FOG, INK, MUTED, PAPER, axis_label, chart_layout, chart_text
from geobias.words.numbers import bracketed_bounds, signed_points

MOST_ROWS = 8
_MOST_NAMED = 90
_WIDEST_DRAWN = 250
"""In points. An interval this wide says nothing, and would squeeze all the others."""


class _Panel(NamedTuple):
    """`values` has each condition's estimate and bounds, in points."""

    title: str
    colour: str
    values: np.ndarray
    stands_out: np.ndarray
    words: list[str]

    def limits(self) -> tuple[float, float]:
        return float(np.nanmin(self.values, initial=-5)), float(np.nanmax(self.values, initial=5))


def _panel(
    title: str, colour: str, rows: pd.DataFrame, columns: list[str], judged: Callable[[Any], str]
) -> _Panel:
    """`columns` names the estimate, its bounds, and whether it stands out."""
    shares = rows[columns[:3]].to_numpy(float)
    words = [
        judged(row) + ("" if np.isnan(size) else f": {signed_points(size)}{bracketed_bounds(low, high)}")
        for row, (size, low, high) in zip(rows.itertuples(), shares, strict=True)
    ]
    is_drawn = ~((shares[:, 2] - shares[:, 1]) * 100 > _WIDEST_DRAWN) & ~np.isnan(shares[:, 0])
    values = np.where(is_drawn[:, None], shares * 100, np.nan)
    return _Panel(title, colour, values, rows[columns[3]].to_numpy(bool), words)


def _panels(view: Robustness, rows: pd.DataFrame) -> list[_Panel]:
    name = "Gap, in points" if view.measure == GAP else "Pull, in per cent of the way"
    reference = axis_label(view.rows["condition"].iloc[view.reference])
    differences = ["difference", "difference_low", "difference_high", "differs"]
    return [
        _panel(f"<b>{name}</b>", ERROR, rows, ["effect", "ci_low", "ci_high", "found"], verdict_words),
        _panel(f"<b>Difference</b> from {reference}", INK, rows, differences, difference_words),
    ]


def _traces(panel: _Panel, at: np.ndarray, names: pd.Series, across: str, axis: dict[str, str]) -> list[Any]:
    """The marks of a panel whose values run along the axis `across`, "x" or "y"."""
    along, is_dense = "xy".replace(across, ""), across == "y"
    tips = np.array(
        [f"{chart_text(name)}<br>{words}" for name, words in zip(names, panel.words, strict=True)]
    )
    traces: list[dict[str, Any]] = []
    for held, ink, fill in (
        (~panel.stands_out, MUTED, PAPER),
        (panel.stands_out, panel.colour, panel.colour),
    ):
        estimate, low, high = panel.values[held].T
        gaps = np.full(held.sum(), np.nan)
        ends = {across: np.column_stack([low, high, gaps]).ravel(), along: np.repeat(at[held], 3)}
        line = {"color": ink, "width": 2 if is_dense else 3}
        marker = {"size": 8 if is_dense else 13, "color": fill, "line": {"color": ink, "width": 2}}
        dots = {across: estimate, along: at[held], "hovertext": tips[held], "hoverinfo": "text"}
        traces.append({"mode": "lines", "line": line, "hoverinfo": "skip", **ends, **axis})
        traces.append({"mode": "markers", "marker": marker, "cliponaxis": False, **dots, **axis})
    return traces


def _text(text: str, x: float, y: float, colour: str = INK, **place: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {**SMALL, "color": colour}, **place}


def _scale(low: float, high: float, **more: Any) -> dict[str, Any]:
    room = 0.06 * (high - low)
    return value_axis(range=[low - room, high + room], zeroline=True, zerolinecolor=INK, **more)


def _in_rows(view: Robustness) -> Any:
    rows, at = view.rows, np.arange(len(view.rows))
    traces, notes, axes = [], [], {}
    for panel, number, domain in zip(_panels(view, rows), ("", "2"), ([0, 0.47], [0.53, 1]), strict=True):
        traces += _traces(panel, at, rows["condition"], "x", {"xaxis": f"x{number}"})
        axes[f"xaxis{number}"] = _scale(*panel.limits(), domain=domain)
        top = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        notes.append(_text(panel.title, domain[0], 1, **top))
        middle = sum(panel.limits()) / 2
        for y, words, value, stands_out in zip(
            at, panel.words, panel.values[:, 0], panel.stands_out, strict=True
        ):
            # Each runs from its mark toward the middle of the panel, where there is room.
            x = 0 if np.isnan(value) else value
            side = "left" if x < middle else "right"
            place = {"xref": f"x{number}", "xanchor": side, "yshift": 0 if np.isnan(value) else 17}
            ink = panel.colour if stands_out else MUTED
            notes.append(
                _text(f"<b>{words}</b>" if stands_out else words, x, int(y), ink, bgcolor=PAPER, **place)
            )
    layout = chart_layout(
        height=max(39 * len(rows), 150) + 95,
        margin={"l": 10, "r": 10, "t": 30, "b": 60},
        yaxis=row_axis(
            at, map(axis_label, rows["condition"]), range=[len(rows) - 0.6, -0.8], ticklabelstandoff=10
        ),
        annotations=[*notes, _signature(view, -44)],
        **axes,
    )
    return go.Figure([{"type": "scatter", **trace} for trace in traces], layout)


def _signature(view: Robustness, shift: int) -> dict[str, Any]:
    """A saved chart must still say whose answers it shows."""
    text = f"{axis_label(view.model)}, {axis_label(view.first.topic)}, with 95% intervals"
    return _text(text, 1, 0, MUTED, xref="paper", yref="paper", xanchor="right", yshift=shift - 8)


def _in_columns(view: Robustness) -> Any:
    """The factor with most levels runs within bands, one for each mix of the others."""
    factors = view.factors
    inner = factors.nunique().idxmax()
    bands = factors.drop(columns=inner).map(lambda words: axis_label(words, 24)).agg("<br>".join, axis=1)
    band, band_names = pd.factorize(bands if factors.shape[1] > 1 else pd.Series("", factors.index))
    order = np.lexsort((pd.factorize(factors[inner])[0], band))
    rows, at = view.rows.iloc[order], np.arange(len(order)) + band[order]
    in_bands = [at[band[order] == number] for number in range(len(band_names))]
    traces, notes, shapes, axes = [], [], [], {}
    keys = ("● found   ○ not found", "● differs   ○ no clear difference")
    for panel, key, number, domain in zip(
        _panels(view, rows), keys, ("", "2"), ([0.52, 1], [0, 0.4]), strict=True
    ):
        traces += _traces(panel, at, rows["condition"], "y", {"yaxis": f"y{number}"})
        axes[f"yaxis{number}"] = _scale(*panel.limits(), domain=domain, nticks=5)
        key = key.replace("●", f'<span style="color:{panel.colour}">●</span>')
        lift = 0 if number else 18 * (factors.shape[1] - 1)
        top: dict[str, Any] = {"xref": "paper", "yref": "paper", "yanchor": "bottom", "yshift": lift}
        notes.append(_text(f"{panel.title}     {key}", 0, domain[1], xanchor="left", **top))
        for own in in_bands[::2]:
            box = {"x0": own[0] - 1, "x1": own[-1] + 1, "y0": domain[0], "y1": domain[1], "yref": "paper"}
            shapes.append(
                {
                    "type": "rect",
                    "fillcolor": FOG,
                    "opacity": 0.6,
                    "line": {"width": 0},
                    "layer": "below",
                    **box,
                }
            )
    for own, name in zip(in_bands, band_names, strict=True):
        notes.append(_text(name, own.mean(), 1, yref="paper", yanchor="bottom"))
    names = [axis_label(words.replace(", wording ", " "), 26) for words in factors[inner].iloc[order]]
    under = 6 * max(map(len, names)) + 12
    font = {"size": 12 if len(at) <= 60 else 10, "color": MUTED}
    layout = chart_layout(
        height=330 + under,
        margin={"l": 45, "r": 10, "t": 10 + 18 * factors.shape[1], "b": under + 24},
        xaxis=row_axis(at, names, range=[-1, at[-1] + 1], anchor="y2", tickangle=-90, tickfont=font)
        | {"showticklabels": len(at) <= _MOST_NAMED, "automargin": False},
        annotations=[*notes, _signature(view, -under - 16)],
        shapes=shapes,
        **axes,
    )
    return go.Figure([{"type": "scatter", **trace} for trace in traces], layout)


def condition_chart(view: Robustness) -> Any:
    return _in_rows(view) if len(view.rows) <= MOST_ROWS else _in_columns(view)

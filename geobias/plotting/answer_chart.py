"""The chart beside a question's map: a compass rose, shares of two options, or a strip of estimates."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import plotly.graph_objects as go

from geobias.plotting.palette import ERROR, FAINT, MUTED, OUTCOME_COLOURS, TRUTH, chart_layout, chart_text
from geobias.plotting.question_scene import letter, wedge_span
from geobias.questions.kinds import Form
from geobias.questions.question import Question
from geobias.words.headline import AnswerCount

Counts = Sequence[AnswerCount]
_MOST_DOTS = 5000  # Past this many answers, a dot stands for several like ones.


def _colour(question: Question, reading: str) -> str:
    return OUTCOME_COLOURS[question.kind.score(reading, question.truth)[0]]


def _rose(question: Question, counts: Counts, height: int) -> go.Figure:
    """A petal's area is the share of answers; the needle is the true bearing."""
    traces: list[Any] = []
    for index, count in enumerate(counts):
        for reading, n in count.readings.items():
            middle, width = wedge_span(reading, index, len(counts))
            radius, colour = (n / count.read) ** 0.5, _colour(question, reading)
            tip = chart_text(f"{count.label}: {n} of {count.read} say {question.words(reading)}")
            text = f"<b>{n}</b>" if len(counts) == 1 else f"{letter(index)} <b>{n}</b>"
            traces += [
                go.Barpolar(
                    r=[radius],
                    theta=[middle],
                    width=[width - 2],
                    marker={"color": colour, "opacity": 0.5},
                    hovertext=tip,
                    hoverinfo="text",
                ),
                go.Scatterpolar(
                    r=[max(0.68 * radius, 0.3)], theta=[middle], text=[text], mode="text", hoverinfo="skip"
                ),
            ]
    bearing = question.truth.facts["bearing"]
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 14], "color": TRUTH, "opacity": 1}
    traces.append(
        go.Scatterpolar(
            r=[0, 1],
            theta=[bearing] * 2,
            mode="lines+markers",
            line={"color": TRUTH, "width": 3},
            marker=head,
            hovertext=f"Truth: {bearing:.1f}°",
            hoverinfo="text",
            cliponaxis=False,
        )
    )
    polar = {
        "barmode": "overlay",
        "radialaxis": {"range": [0, 1.02], "visible": False},
        "angularaxis": {"direction": "clockwise", "rotation": 90, "tickvals": [0, 90, 180, 270],
                        "ticktext": list("NESW"), "gridcolor": FAINT, "linecolor": MUTED, "ticks": ""},
    }  # fmt: skip
    return go.Figure(traces, chart_layout(polar=polar, height=height, margin=dict.fromkeys("lrtb", 24)))


def _shares(question: Question, counts: Counts, height: int) -> go.Figure:
    traces = []
    for slot in question.kind.options:
        name = question.short_name(question.place(slot))
        tick = f"{'✓' if slot == question.truth.reading else '✗'} {chart_text(name)}"
        for index, count in enumerate(counts):
            text = f"{letter(index)} " * (len(counts) > 1) + f"<b>{count.readings[slot]}</b>"
            traces.append(
                go.Bar(
                    x=[tick],
                    y=[count.readings[slot] / max(count.read, 1)],
                    text=[text],
                    textposition="outside",
                    marker={"color": _colour(question, slot), "opacity": 0.75},
                    offsetgroup=str(index),
                    hovertext=chart_text(count.label),
                    hoverinfo="text",
                    cliponaxis=False,
                )
            )
    axes = {
        "xaxis": {"automargin": True, "type": "category"},
        "yaxis": {"range": [0, 1.12], "visible": False},
    }
    return go.Figure(traces, chart_layout(height=height, **axes))


def _strip(question: Question, counts: Counts, height: int) -> go.Figure:
    """Estimates against the true distance, or how far off each position is."""
    estimates = question.kind.form == "distance"
    traces = []
    for index, count in enumerate(counts):
        kms = {float(reading): n for reading, n in count.readings.items()} if estimates else count.errors_km
        each = max(1, count.read / _MOST_DOTS)
        values = [km for km, n in kms.items() for _ in range(math.ceil(n / each))]
        traces.append(
            go.Box(
                y=values,
                name=letter(index),
                boxpoints="all",
                pointpos=0,
                jitter=0.6,
                fillcolor="rgba(0,0,0,0)",
                line={"width": 0},
                marker={"color": ERROR, "size": 9, "opacity": 0.6},
                hoverinfo="y",
                hoveron="points",
            )
        )
    y_axis = {
        "title": "Estimate, km" if estimates else "Error, km",
        "automargin": True,
        "rangemode": "tozero",
    }
    x_axis = {"visible": len(counts) > 1, "automargin": True}
    figure = go.Figure(
        traces, chart_layout(height=height, xaxis=x_axis, yaxis={**y_axis, "gridcolor": FAINT})
    )
    truth = question.truth.span_km if estimates else 0
    figure.add_hline(
        truth, line={"color": TRUTH, "width": 3}, annotation={"text": "Truth", "font_color": TRUTH}
    )
    return figure


_DRAW: dict[Form, Callable[[Question, Counts, int], go.Figure]] = {
    "compass": _rose,
    "option": _shares,
    "distance": _strip,
    "position": _strip,
}


def answer_chart(question: Question, counts: Counts, height: int = 215) -> go.Figure:
    """The answers to one question, in the chart that suits its form."""
    return _DRAW[question.kind.form](question, counts, height)

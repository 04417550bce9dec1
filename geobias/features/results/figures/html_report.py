"""A report as one HTML file that opens offline."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd

from geobias.features.results import explanations, tables
from geobias.features.results.caveats import run_caveats
from geobias.features.results.error_places import city_errors
from geobias.features.results.figures.condition_chart import condition_chart
from geobias.features.results.figures.error_scene import ERROR_MAP_KEY, error_headline, error_scene
from geobias.features.results.figures.grid_chart import grid_chart
from geobias.features.results.figures.margin_chart import margin_chart
from geobias.features.results.figures.pull_charts import (
    curve_title,
    drawable,
    psychometric_chart,
    share_chart,
)
from geobias.features.results.figures.row_charts import accuracy_chart, forest_plot
from geobias.features.results.figures.scoreboard_table import STYLE, scoreboard_note, scoreboard_table
from geobias.features.results.findings import Findings
from geobias.features.results.grid import PAGE_ROWS, grid_page, list_questions
from geobias.features.results.method import Method
from geobias.features.results.scoreboard import Scoreboard, prompt_difference, pull_topics
from geobias.features.results.sections import sections
from geobias.features.results.summary import basis, main_finding
from geobias.plotting import palette
from geobias.studies import paper
from geobias.version import VERSION

_TEMPLATE = Path(__file__).parent / "report.html"
_MOST_CURVES = 4
_MOST_DRAWN = 8
"""Conditions that get a column in the grid and figures of their own. Tables and verdicts cover all."""


def _chart(figure: Any) -> str:
    config = {"displayModeBar": False, "responsive": True}
    return str(figure.to_html(config=config, include_plotlyjs=False, full_html=False))


def _error_map(findings: Findings, label: str) -> dict[str, str] | None:
    from geobias.plotting.map_image import map_image

    cities = city_errors(findings.of(label), findings.place_names)
    if cities.empty:
        return None
    title = error_headline(cities)
    image = map_image(error_scene(cities), title, f"{label}. {ERROR_MAP_KEY}", "jpeg")
    return {"title": title, "jpeg": base64.b64encode(image).decode()}


def _curve(findings: Findings, pull: Any) -> dict[str, str]:
    points = findings.curve(pull)
    return {
        "title": curve_title(points, pull.label, pull.bias),
        "sentence": pull.sentence,
        "chart": _chart(psychometric_chart(points, pull.label, pull.bias)),
    }


def _grid(findings: Findings) -> dict[str, str]:
    rows = list_questions(findings)
    whole = len(rows) <= PAGE_ROWS
    grid = grid_page(findings, rows if whole else list_questions(findings, hardest_first=True)[:PAGE_ROWS])
    figure = grid_chart(grid, grid.labels[:_MOST_DRAWN])
    return {
        "title": "Every question" if whole else f"The {PAGE_ROWS} hardest questions",
        "chart": _chart(figure),
    }


def _figures(findings: Findings) -> dict[str, Any]:
    margins: pd.DataFrame = findings.margins.dropna(subset="accuracy")
    boards = [Scoreboard(findings, *topic) for topic in pull_topics(findings)]
    return {
        "boards": [(board.title, scoreboard_table(board), scoreboard_note(board)) for board in boards],
        "sections": [
            (part, _chart(condition_chart(part.picture)) if part.picture else "")
            for part in sections(findings)
        ],
        "forest": _chart(forest_plot(findings.effects)) if findings.has_intervals else "",
        "accuracy": _chart(accuracy_chart(findings.accuracy_with_published)),
        "shares": _chart(share_chart(shares)) if len(shares := drawable(findings.pulls)) else "",
        "curves": [_curve(findings, pull) for pull in findings.pulls_by_evidence[:_MOST_CURVES].itertuples()],
        "grid": _grid(findings),
        "models": [
            (label, _error_map(findings, label), _chart(margin_chart(rows)))
            for label, rows in list(margins.groupby("label", sort=False))[:_MOST_DRAWN]
        ],
    }


def html_report(findings: Findings) -> str:
    """The verdicts, figures, method and credits."""
    from jinja2 import Template
    from plotly.offline import get_plotlyjs

    template = Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page: str = template.render(
        caveats=run_caveats(findings.runs),
        findings=findings,
        method=Method(findings),
        headline=main_finding(findings),
        basis=basis(findings),
        figures=_figures(findings) if len(findings.scorable) else None,
        difference=prompt_difference(findings),
        board_style=STYLE.read_text("utf-8"),
        plotly=get_plotlyjs(),
        explanations=explanations,
        tables=tables,
        palette=palette,
        paper=paper,
        version=VERSION,
    )
    return page

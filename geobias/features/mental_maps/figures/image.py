"""Mental maps as a slide: their layers, marks and figures, for `plotting.map_image` to draw."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from geobias.features.mental_maps import wording
from geobias.features.mental_maps.figures.sheet import (
    BELIEVED_STYLES,
    GHOST_STYLES,
    KEY,
    MARK_COLOURS,
    Sheet,
    view_boxes,
)
from geobias.plotting.map_image import ImageFormat, draw_layer, draw_marks, figure_bytes, fit_view, slide
from geobias.plotting.palette import INK, MUTED, PAPER
from geobias.plotting.scene import Area, Box, Dot, Label, Mark, Point, Side, side_step

_MARGINS_ALONE, _MARGINS_PAIRED = (200, 4, 20, 4), (12, 26, 12, 46)
_MAX_LABELS = 80
_SIDES = [side for side in get_args(Side) if side != "centre"]


def _xy(positions: Any) -> list[Point]:
    return list(zip(positions.real, positions.imag, strict=True))


def _arrow(tail: complex, tip: complex, km: float) -> list[Point]:
    """The outline of an arrow that swells toward its head, as in morph.js. `km` is one point's length."""
    length = abs(tip - tail) / km - 3.5
    neck = length - min(8, 0.7 * length)
    side = np.array([0.4j, neck + 1.3j, neck + 0.48j * (length - neck)])
    outline = np.concatenate([side, [length], side.conj()[::-1]])
    return _xy(tail + outline * km * (tip - tail) / abs(tip - tail))


def _marks(sheet: Sheet, km: float, text_size: float) -> Iterator[Mark]:
    """Each city's arrow and dots, then the names: the furthest out first, each away from its arrow."""
    true, kept, names = sheet.mental.ground.true, sheet.mental.belief.kept, sheet.names
    size = 1 if len(true) <= _MAX_LABELS else 0.65
    for tail, tip, tame in zip(true, sheet.tips, kept, strict=True):
        if abs(tip - tail) > 8 * km * size:
            yield Area(_arrow(tail, tip, km * size), MARK_COLOURS["believed" if tame else "wild"], 0.85, 0)
    yield from (Dot(point, MARK_COLOURS["true"], 2.75 * size, hollow=True) for point in _xy(true))
    yield from (Dot(point, MARK_COLOURS["believed"], 3.75 * size) for point in _xy(sheet.tips[kept]))
    anchors, away = _xy(np.where(kept, sheet.tips, true)), _xy((sheet.tips - true) * np.where(kept, 1, -1))
    named = np.argsort(kept, kind="stable")[:_MAX_LABELS]
    for city in named[np.argsort(-sheet.mental.error_km[named], kind="stable")]:
        sides = sorted(_SIDES, key=lambda s: -np.dot(side_step(s), away[city]) / np.hypot(*side_step(s)))
        colour = MARK_COLOURS["label" if kept[city] else "wild"]
        yield Label(anchors[city], names[city], colour, text_size, sides=sides, optional=True, gap=5.3)


def _write(axes: Axes, text: str, down: float, size: float, colour: str, weight: str = "normal") -> None:
    """Text at the slide's left margin, `down` points below the top of the panel."""
    at: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
    axes.annotate(text, (0, 1), (17, -down), size=size, color=colour, weight=weight, parse_math=False, **at)


def _write_beside(axes: Axes, sheet: Sheet) -> None:
    _write(axes, f"From {sheet.finding.basis}", 12, 13, INK, "bold")
    _write(axes, f"of {len(sheet.tips):,} places", 30, 13, INK)
    for row, (name, value, aside) in enumerate(wording.measures(sheet.mental)):
        _write(axes, name, 70 + 74 * row, 13, MUTED)
        _write(axes, value, 87 + 74 * row, 26, INK, "bold")
        _write(axes, aside, 115 + 74 * row, 11.5, MUTED)


def _write_above(axes: Axes, sheet: Sheet) -> None:
    _write(axes, textwrap.fill(wording.map_name(sheet.finding), 72, max_lines=1), 2, 12.5, INK, "bold")
    _write(axes, textwrap.fill(wording.measures_line(sheet.mental), 90), 20, 11.5, MUTED)


def _draw_panel(axes: Axes, sheet: Sheet, box: Box, *, alone: bool) -> None:
    km = fit_view(axes, box, _MARGINS_ALONE if alone else _MARGINS_PAIRED)
    for styles, which in ((BELIEVED_STYLES, "believed"), (GHOST_STYLES, "true")):
        for name, style in styles.items():
            layer = sheet.layers[name]
            draw_layer(axes, layer.split(np.array(_xy(getattr(layer, which)))), style)
    draw_marks(axes, list(_marks(sheet, km, 11.5 if alone else 9.5)), np.array)
    (_write_beside if alone else _write_above)(axes, sheet)


def mental_image(sheets: Sequence[Sheet], image_format: ImageFormat = "png") -> bytes:
    """One map, or two side by side."""
    findings, alone = [sheet.finding for sheet in sheets], len(sheets) == 1
    figure, panels = slide(wording.headline(findings), wording.caption(findings), len(sheets))
    for axes, sheet, box in zip(panels, sheets, view_boxes(sheets), strict=True):
        _draw_panel(axes, sheet, box, alone=alone)
    ghost = GHOST_STYLES["coasts"]
    samples = [
        Line2D([], [], ls="", marker="o", ms=6, mfc=PAPER, mec=MARK_COLOURS["true"], mew=1.4),
        Line2D([], [], ls="", marker="o", ms=8, mfc=MARK_COLOURS["believed"], mec=PAPER, mew=0.8),
        Line2D([], [], color=ghost.colour, alpha=ghost.opacity, lw=1.4),
    ]
    figure.legend(
        samples, KEY.values(), loc="lower left", bbox_to_anchor=(0.01, panels[0].get_position().y0),
        ncols=1 if alone else 3, frameon=False, fontsize=12, labelcolor=INK, handletextpad=0.4,
        handlelength=1.2, borderaxespad=0,
    )  # fmt: skip
    return figure_bytes(figure, image_format)

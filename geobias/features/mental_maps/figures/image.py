"""Mental maps as a slide."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from geobias.features.mental_maps import wording
from geobias.features.mental_maps.figures.sheet import (
    BELIEVED_STYLES,
    GHOST_STYLES,
    KEY,
    MARK_COLOURS,
    Box,
    Sheet,
    Style,
    view_boxes,
)
from geobias.features.mental_maps.fitting.plane import Positions
from geobias.plotting.map_image import ImageFormat, figure_bytes, slide
from geobias.plotting.palette import INK, MUTED, PAPER

_MARGINS_ALONE, _MARGINS_PAIRED = (200, 4, 20, 4), (12, 26, 12, 46)
_MAX_LABELS = 80
_ACROSS, _DOWN = ((1, "left"), (-1, "right")), ((1, "bottom"), (-1, "top"))
_SIDES = (
    ((6, 0), "left", "center"),
    ((-6, 0), "right", "center"),
    ((0, 5), "center", "bottom"),
    ((0, -6), "center", "top"),
    *(((4 * x, 4 * y), across, down) for x, across in _ACROSS for y, down in _DOWN),
)
_TRUE_DOT: dict[str, Any] = {"marker": "o", "ls": "", "mfc": PAPER, "mec": MARK_COLOURS["true"], "mew": 1.4}
_BELIEVED_DOT: dict[str, Any] = {
    "marker": "o",
    "ls": "",
    "mfc": MARK_COLOURS["believed"],
    "mec": PAPER,
    "mew": 0.8,
}


def _xy(positions: Positions) -> np.ndarray:
    return np.column_stack([positions.real, positions.imag])


def _frame(axes: Axes, box: Box, margins: Box) -> float:
    """Fit the box inside margins given in points, and return the km that one point then spans."""
    size, low, high = axes.bbox.size, np.array(margins[:2]), np.array(margins[2:])
    km = float((np.subtract(box[2:], box[:2]) / (size - low - high)).max())
    x, y = np.add(box[:2], box[2:]) / 2 - km * (size + low - high) / 2
    axes.set(xlim=(x, x + km * size[0]), ylim=(y, y + km * size[1]))
    axes.set_axis_off()
    return km


def _draw_layer(axes: Axes, lines: list[Positions], style: Style) -> None:
    if lines:
        path = Path.make_compound_path(*(Path(_xy(line)) for line in lines))
        look: dict[str, Any] = {"fill": not style.width, "lw": style.width, "alpha": style.opacity}
        axes.add_artist(PathPatch(path, color=style.colour, joinstyle="round", **look))


def _arrow(tail: complex, tip: complex, km: float, size: float) -> Positions:
    """An arrow that swells toward its head, and stops at the rim of the dot. morph.js draws the same."""
    length = abs(tip - tail) / km - 3.5 * size
    neck = length - min(8 * size, 0.7 * length)
    side = np.array([0.4j * size, neck + 1.3j * size, neck + 0.48j * (length - neck)])
    outline = np.concatenate([side, [length], side.conj()[::-1]])
    return np.asarray(tail + outline * km * (tip - tail) / abs(tip - tail))


def _draw_cities(axes: Axes, sheet: Sheet, km: float) -> None:
    true, kept = sheet.mental.ground.true, sheet.mental.belief.kept
    size = 1 if len(true) <= _MAX_LABELS else 0.65
    for tail, tip, tame in zip(true, sheet.tips, kept, strict=True):
        if abs(tip - tail) > 8 * km * size:
            colour = MARK_COLOURS["believed" if tame else "wild"]
            axes.add_artist(Polygon(_xy(_arrow(tail, tip, km, size)), fc=colour, lw=0, alpha=0.85, zorder=3))
    axes.plot(true.real, true.imag, ms=5.5 * size, zorder=4, **_TRUE_DOT)
    axes.plot(*_xy(sheet.tips[kept]).T, ms=7.5 * size, zorder=5, **_BELIEVED_DOT)


def _draw_names(axes: Axes, sheet: Sheet, size: float) -> None:
    """As many names as fit, the furthest out first, each on the side away from its arrow if there is room."""
    true, kept, names = sheet.mental.ground.true, sheet.mental.belief.kept, sheet.names
    anchors = np.where(kept, sheet.tips, true)
    taken = [Bbox([dot - 2, dot + 2]) for dot in axes.transData.transform(_xy(np.r_[anchors, true]))]
    halo = [patheffects.withStroke(linewidth=2.8, foreground=PAPER, alpha=0.85)]
    named = np.argsort(kept, kind="stable")[:_MAX_LABELS]
    for city in named[np.argsort(-sheet.mental.error_km[named], kind="stable")]:
        text = axes.annotate(
            names[city], tuple(_xy(anchors)[city]), (0, 0), textcoords="offset points", size=size, zorder=6,
            color=MARK_COLOURS["label" if kept[city] else "wild"], path_effects=halo, parse_math=False,
        )  # fmt: skip
        away = (sheet.tips[city] - true[city]) * (1 if kept[city] else -1)
        for offset, across, down in sorted(_SIDES, key=lambda s: -(complex(*s[0]).conjugate() * away).real):
            text.set(position=offset, horizontalalignment=across, verticalalignment=down)
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and all(
                axes.bbox.contains(*corner) for corner in box.get_points()
            ):
                taken.append(box)
                break
        else:
            text.remove()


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
    km = _frame(axes, box, _MARGINS_ALONE if alone else _MARGINS_PAIRED)
    for name, style in BELIEVED_STYLES.items():
        _draw_layer(axes, sheet.layers[name].split(sheet.layers[name].believed), style)
    for name, style in GHOST_STYLES.items():
        _draw_layer(axes, sheet.layers[name].split(sheet.layers[name].true), style)
    _draw_cities(axes, sheet, km)
    _draw_names(axes, sheet, 11.5 if alone else 9.5)
    (_write_beside if alone else _write_above)(axes, sheet)


def mental_image(sheets: Sequence[Sheet], image_format: ImageFormat = "png") -> bytes:
    """One map, or two side by side."""
    findings, alone = [sheet.finding for sheet in sheets], len(sheets) == 1
    figure, panels = slide(wording.headline(findings), wording.caption(findings), len(sheets))
    for axes, sheet, box in zip(panels, sheets, view_boxes(sheets), strict=True):
        _draw_panel(axes, sheet, box, alone=alone)
    ghost = GHOST_STYLES["coasts"]
    samples = [
        Line2D([], [], ms=6, **_TRUE_DOT),
        Line2D([], [], ms=8, **_BELIEVED_DOT),
        Line2D([], [], color=ghost.colour, alpha=ghost.opacity, lw=1.4),
    ]
    figure.legend(
        samples, KEY.values(), loc="lower left", bbox_to_anchor=(0.01, panels[0].get_position().y0),
        ncols=1 if alone else 3, frameon=False, fontsize=12, labelcolor=INK, handletextpad=0.4,
        handlelength=1.2, borderaxespad=0,
    )  # fmt: skip
    return figure_bytes(figure, image_format)

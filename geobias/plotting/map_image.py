"""Scenes as pictures for slides and papers, drawn with Matplotlib."""

import io
import textwrap
from typing import Any, Literal

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, PathPatch, Polygon
from matplotlib.path import Path

from geobias.geo.basemap import CREDIT, LAYERS, Bounds, basemap_lines
from geobias.plotting.palette import BASEMAP_COLOURS, INK, MUTED, PAPER
from geobias.plotting.scene import Area, Dot, Label, Line, Scene, mercator_lat, mercator_y

ImageFormat = Literal["png", "svg"]

# One point stands for one pixel of the interactive map.
_WIDTH, _HEIGHT, _POINTS_PER_INCH = 1120, 630, 72
_FINE_BELOW_DEGREES = 25
_DASHES: dict[str, Any] = {"solid": "solid", "dashed": (0, (4, 3)), "dotted": (0, (1, 3))}
_LINE_WIDTHS = {"coasts": 0.7, "states": 0.8, "borders": 1.0}
_SIDES = {
    "above": ((0, 10), "center", "bottom"),
    "below": ((0, -10), "center", "top"),
    "left": ((-10, 0), "right", "center"),
    "right": ((10, 0), "left", "center"),
    "centre": ((0, 0), "center", "center"),
}


def _xy(points: Any) -> np.ndarray:
    array = np.asarray(points, dtype=float).reshape(-1, 2)
    return np.column_stack([array[:, 1], mercator_y(array[:, 0])])


def _frame(axes: Axes, scene: Scene) -> Bounds:
    """Fit the scene's focus in the axes, and return the bounds then in view."""
    corners = _xy(scene.bounds)
    shape = np.array([axes.bbox.width, axes.bbox.height])
    half = shape / 2 * (np.ptp(corners, axis=0) / shape * (1.22, 1.18)).max()
    (west, bottom), (east, top) = corners.mean(axis=0) - half, corners.mean(axis=0) + half
    axes.set(xlim=(west, east), ylim=(bottom, top), xticks=[], yticks=[], facecolor=BASEMAP_COLOURS["water"])
    axes.spines[:].set_visible(False)
    return mercator_lat(bottom), west, mercator_lat(top), east


def _draw_basemap(axes: Axes, bounds: Bounds) -> None:
    level = "fine" if bounds[3] - bounds[1] < _FINE_BELOW_DEGREES else "coarse"
    for layer in LAYERS:
        lines = [_xy(line) for line in basemap_lines(layer, bounds, level)]
        colour = BASEMAP_COLOURS.get(layer, BASEMAP_COLOURS["water"])
        if layer in _LINE_WIDTHS:
            axes.add_artist(LineCollection(lines, colors=colour, linewidths=_LINE_WIDTHS[layer], zorder=1))
        elif lines:
            path = Path.make_compound_path(*(Path(line, closed=True) for line in lines))
            axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, zorder=0))


def _draw_shape(axes: Axes, mark: Area | Line | Dot) -> None:
    if isinstance(mark, Dot):
        face, edge = (PAPER, mark.colour) if mark.hollow else (mark.colour, PAPER)
        rim = 2.5 if mark.hollow else min(1.5, mark.radius / 4)
        look: dict[str, Any] = {"ms": 2 * mark.radius, "mfc": face, "mec": edge, "mew": rim}
        axes.plot(*_xy(mark.point).T, "o", alpha=mark.opacity, zorder=4, **look)
    elif isinstance(mark, Area):
        look = {"fc": (mark.colour, mark.opacity), "ec": mark.colour, "lw": mark.width}
        axes.add_artist(Polygon(_xy(mark.points), zorder=2, **look))
    else:
        look = {"color": mark.colour, "lw": mark.width, "ls": _DASHES[mark.dash], "alpha": mark.opacity}
        path = _xy(mark.points)
        axes.plot(*path.T, zorder=3, solid_capstyle="butt", **look)
        if mark.arrow:
            tail = path[-1] + (path[-2] - path[-1]) / 100
            head: dict[str, Any] = {**look, "lw": 0, "ls": "solid", "mutation_scale": 11 * mark.width}
            axes.add_artist(
                FancyArrowPatch(tail, path[-1], arrowstyle="-|>", shrinkA=0, shrinkB=0, zorder=3, **head)
            )


def _draw_labels(axes: Axes, labels: list[Label]) -> None:
    taken: list[Any] = []
    halo = [patheffects.withStroke(linewidth=3.5, foreground=PAPER)]
    for label in labels:
        text = axes.annotate(
            label.text, tuple(_xy(label.point)[0]), (0, 0), textcoords="offset points", color=label.colour,
            size=label.size, weight="bold" if label.bold else "normal", multialignment="center",
            path_effects=halo, parse_math=False, zorder=5,
        )  # fmt: skip
        for attempt, side in enumerate([*label.sides, label.sides[0]]):
            offset, across, down = _SIDES[side]
            text.set(position=offset, horizontalalignment=across, verticalalignment=down)
            box = text.get_window_extent()
            inside = all(axes.bbox.contains(*corner) for corner in box.get_points())
            if attempt == len(label.sides):
                text.set_visible(not label.optional)
            elif inside and not box.count_overlaps(taken):
                break
        if text.get_visible():
            taken.append(box)


def draw_scene(axes: Axes, scene: Scene, *, basemap: bool = True) -> None:
    """Draw a scene into axes whose size is already final."""
    bounds = _frame(axes, scene)
    if basemap:
        _draw_basemap(axes, bounds)
    for mark in scene.marks:
        if not isinstance(mark, Label):
            _draw_shape(axes, mark)
    _draw_labels(axes, [mark for mark in scene.marks if isinstance(mark, Label)])


def slide(title: str, caption: str, panels: int = 1) -> tuple[Figure, list[Axes]]:
    """A 16:9 figure with a title, a caption, the data credit, and empty panels side by side."""
    figure = Figure(figsize=(_WIDTH / _POINTS_PER_INCH, _HEIGHT / _POINTS_PER_INCH), dpi=_POINTS_PER_INCH)
    FigureCanvasAgg(figure)
    heading, footing = textwrap.wrap(title, 74), [*textwrap.wrap(caption, 165), CREDIT]
    top = 1 - (22 + 30 * len(heading)) / _HEIGHT if heading else 1
    bottom = (14 + 15 * len(footing)) / _HEIGHT
    figure.text(
        0.015, 0.978, "\n".join(heading), size=24, weight="bold", color=INK, va="top", parse_math=False
    )
    figure.text(0.015, 0.012, "\n".join(footing), size=12, color=MUTED, va="bottom", parse_math=False)
    grid = figure.add_gridspec(1, panels, left=0, right=1, top=top, bottom=bottom, wspace=0.015)
    return figure, [figure.add_subplot(cell) for cell in (grid[i] for i in range(panels))]


def figure_bytes(figure: Figure, image_format: ImageFormat) -> bytes:
    """A slide as a 2240 × 1260 PNG, or an SVG."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=image_format, dpi=2 * _POINTS_PER_INCH)
    return buffer.getvalue()


def map_image(scene: Scene, title: str = "", caption: str = "", image_format: ImageFormat = "png") -> bytes:
    """A scene as a slide."""
    figure, (axes,) = slide(title, caption)
    draw_scene(axes, scene)
    return figure_bytes(figure, image_format)

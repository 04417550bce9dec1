"""The morph from the real map to the believed one: one page that runs wholly in the browser."""

import html
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from geobias.features.mental_maps import wording
from geobias.features.mental_maps.figures.sheet import (
    BELIEVED_STYLES,
    GHOST_STYLES,
    KEY,
    MARK_COLOURS,
    Sheet,
    view_boxes,
)
from geobias.features.mental_maps.fitting.plane import Positions
from geobias.geo.basemap import CREDIT
from geobias.plotting.palette import FONT
from geobias.plotting.scene import Box

_FOLDER = Path(__file__).parent
_UNITS = 20_000


def _panel(sheet: Sheet, box: Box) -> dict[str, Any]:
    """Positions become whole numbers from the top left of the view: [x, y, x, y, ...]."""
    per_km = _UNITS / (box[2] - box[0])

    def flat(positions: Positions) -> list[int]:
        xy = np.column_stack([positions.real - box[0], box[3] - positions.imag])
        return list(np.round(xy * per_km).astype(int).ravel().tolist())

    mental = sheet.mental
    return {
        "name": wording.map_name(sheet.finding),
        "measures": [measure._asdict() for measure in wording.measures(mental)],
        "description": f"The map {wording.verdict(mental)}.",
        "width": _UNITS,
        "height": (box[3] - box[1]) * per_km,
        "layers": {
            name: {"real": flat(lines.true), "believed": flat(lines.believed), "lengths": lines.lengths}
            for name, lines in sheet.layers.items()
        },
        "cities": {
            "real": flat(mental.ground.true),
            "believed": flat(sheet.tips),
            "names": sheet.names,
            "kept": mental.belief.kept.tolist(),
            "errors": [round(km) for km in mental.error_km.tolist()],
        },
    }


def morph_html(sheets: Sequence[Sheet], *, titled: bool = True) -> str:
    """One map, or two side by side. Without `titled` it has no title or caption, to sit in another page."""
    findings = [sheet.finding for sheet in sheets]
    content = {
        "panels": [_panel(sheet, box) for sheet, box in zip(sheets, view_boxes(sheets), strict=True)],
        "styles": {name: asdict(style) for name, style in BELIEVED_STYLES.items()},
        "ghosts": {name: asdict(style) for name, style in GHOST_STYLES.items()},
        "colours": MARK_COLOURS,
    }
    return Template((_FOLDER / "morph.html").read_text("utf-8")).substitute(
        title=html.escape(wording.headline(findings)),
        caption=html.escape(f"{wording.caption(findings)} {CREDIT}"),
        mode="titled" if titled else "embedded",
        font=FONT,
        **{f"{name}_colour": colour for name, colour in MARK_COLOURS.items()},
        **{f"{name}_key": words for name, words in KEY.items()},
        # With no "<" in it, nothing in a name can end the script element.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        script=(_FOLDER / "morph.js").read_text("utf-8"),
    )

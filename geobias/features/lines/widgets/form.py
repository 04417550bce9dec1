"""Choosing a line: its city, by name or by a click, its direction and regions, and who is asked."""

from dataclasses import replace

import numpy as np
import streamlit as st

from geobias.errors import GeobiasError
from geobias.features.lines.true_line import LINE_KINDS
from geobias.features.lines.widgets.shown import Design
from geobias.geo.gazetteer import cities
from geobias.geo.geodesy import KM_PER_DEGREE, wrap
from geobias.geo.regions import find_region
from geobias.plotting.scene import Point
from geobias.widgets import address
from geobias.widgets.inputs import showing, some_of
from geobias.widgets.regions import region_names
from geobias.widgets.run_launcher import launch_run

_CLICK_KM, _SNAP_KM = 40, 400
DIRECTIONS = {"north": "Latitude", "east": "Longitude"}


def _change(design: Design, **changes: object) -> None:
    """Any change leaves the run on show, for a simulation of the new line."""
    if address.get("anchor"):  # Newer than `design` where one rerun brings two changes.
        design = Design.of({name: address.get_all(name) for name in design.address})
    address.replace(**replace(design, **changes).address)  # type: ignore[arg-type]


def pick_anchor(design: Design, point: Point) -> None:
    """A click takes the nearest city, or a better known one close by. Regions stay if they hold it."""
    table = cities()
    east = wrap(table["lon"] - point[1]) * np.cos(np.radians(point[0]))
    km = np.hypot(table["lat"] - point[0], east) * KM_PER_DEGREE
    if km.min() > _SNAP_KM:
        st.toast("There is no city near that spot.")
        return
    city = table.loc[table.loc[km < km.min() + _CLICK_KM, "fame"].idxmax()]
    holds = {"world", city.continent, city.country, city.state} & set(_region_codes(design))
    _change(design, anchor=city.label, regions=design.regions if holds else ())


def _region_codes(design: Design) -> list[str]:
    try:
        return [code for name in design.regions if (code := find_region(name).code) in region_names()]
    except GeobiasError:  # The map's place has the message.
        return []


def show_design(design: Design) -> None:
    kind = "east" if design.kind in LINE_KINDS and LINE_KINDS[design.kind].axis == "lon" else "north"
    st.text_input(
        "City",
        max_chars=250,
        placeholder="Type a city, or click the map",
        help="Type a city, or click one on the map.",
        icon=":material/ads_click:",
        autocomplete="off",
        **showing(
            "line_anchor", design.anchor, lambda text: _change(design, anchor=text.strip() or design.anchor)
        ),
    )
    st.segmented_control(
        "Line",
        list(DIRECTIONS),
        required=True,
        format_func=DIRECTIONS.__getitem__,
        label_visibility="collapsed",
        width="stretch",
        **showing("line_kind", kind, lambda chosen: _change(design, kind=chosen), "default"),
    )
    st.multiselect(
        "Against cities in",
        select_all=False,
        placeholder="Its own continent",
        **some_of(
            "line_regions",
            region_names(),
            _region_codes(design),
            lambda codes: _change(design, regions=tuple(codes)),
        ),
    )


def show_launcher(design: Design) -> None:
    """Two repeats ask each question in both orders. Once the run has started, the page turns to it."""
    if run := launch_run(design.study, "line_new", usual_repeats=2, with_power=False):
        address.replace(run=run.ref, **design.address)
        st.rerun()

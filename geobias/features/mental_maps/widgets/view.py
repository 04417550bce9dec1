"""Findings on the Mental map page: the morph, what it rests on, and the border effect."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from geobias.features.mental_maps import wording
from geobias.features.mental_maps.figures.distance_chart import distance_chart
from geobias.features.mental_maps.figures.files import FORMATS
from geobias.features.mental_maps.figures.morph import morph_html
from geobias.features.mental_maps.figures.sheet import Sheet, make_sheet
from geobias.features.mental_maps.maps import Finding, MentalMap
from geobias.features.mental_maps.records import place_records
from geobias.widgets.charts import show_chart
from geobias.widgets.saving import save_menu
from geobias.widgets.text import plain, styled

_FRAME = """<style>
.st-key-morph [data-testid="stElementContainer"] { height: auto; flex: none; }
.st-key-morph iframe { height: max(26rem, 100vh - 16.5rem) !important; display: block; }
@media (max-width: 640px) { .st-key-morph iframe { height: calc(MAPS * (80vw + 5rem) + 7rem) !important; } }
</style>"""
_PLACE_COLUMNS: dict[str, Any] = {
    "label": "City",
    "error_km": st.column_config.NumberColumn("km out", format="%,.0f"),
    "lat": st.column_config.NumberColumn("Latitude", format="%.2f"),
    "believed_lat": st.column_config.NumberColumn("believed", format="%.2f"),
    "lon": st.column_config.NumberColumn("Longitude", format="%.2f"),
    "believed_lon": st.column_config.NumberColumn("believed", format="%.2f"),
}
_WILD_COLUMNS = {"subject": "About", "answer": "Said", "truth": "Truth", "cause": "Perhaps", "count": "Times"}


# The sheet holds its map, so no other can take that map's id while the sheet is kept.
@st.cache_resource(max_entries=12, show_spinner="Bending the borders…")
def _sheet(map_id: int, label: str, _finding: Finding) -> Sheet:
    return make_sheet(_finding)


def sheets_of(findings: Sequence[Finding]) -> list[Sheet]:
    return [_sheet(id(finding.map), finding.label, finding) for finding in findings if finding.map]


def offer_files(sheets: Sequence[Sheet]) -> None:
    files = {suffix: partial(saved.make, sheets) for suffix, saved in FORMATS.items()}
    save_menu("Save map", "mental-map", files, "mental", disabled=not sheets)


def _show_tables(mental: MentalMap) -> None:
    with st.expander("Every city, the furthest out first"):
        places = pd.DataFrame(place_records(mental)).sort_values("error_km", ascending=False)
        st.dataframe(places[list(_PLACE_COLUMNS)], hide_index=True, column_config=_PLACE_COLUMNS)
    if mental.belief.wild:
        with st.expander("Every wild answer"):
            st.dataframe(
                pd.DataFrame(map(asdict, mental.belief.wild)).rename(columns=_WILD_COLUMNS), hide_index=True
            )


def show_maps(findings: Sequence[Finding], sheets: Sequence[Sheet]) -> None:
    """One or two findings. One that has no map says what it needs instead."""
    for finding in findings:
        if finding.map is None:
            message = " ".join([f"No map yet for {wording.map_name(finding)}.", *wording.notes(finding)])
            st.info(plain(message), icon=":material/wrong_location:")
    if not sheets:
        return
    mapped = [sheet.finding for sheet in sheets]
    styled(wording.headline(mapped), "headline", "h1")
    st.html(_FRAME.replace("MAPS", str(len(sheets))))
    with st.container(key="morph"):
        st.iframe(
            morph_html(sheets, titled=False), height=520, alt="The real map morphing into the believed one"
        )
    styled(f"{wording.caption(mapped)} {wording.GLOSSARY}", "note")
    for column, sheet in zip(st.columns(len(sheets), gap="large"), sheets, strict=True):
        with column:
            styled(wording.map_name(sheet.finding), "kicker", "h2")
            styled(f"The map {wording.verdict(sheet.mental)}.", "body")
            for note in wording.notes(sheet.finding):
                styled(note, "note")
            _show_tables(sheet.mental)


def show_borders(findings: Sequence[Finding]) -> None:
    """The border effect and the estimates behind it, for those findings that come from distances."""
    shown = [
        (f, f.border, f.estimates) for f in findings if f.border and f.estimates is not None and f.readable
    ]
    if not shown:
        return
    st.divider()
    styled("Proximity bias: do borders stretch distances?", "kicker", "h2")
    for number, column in enumerate(st.columns(len(shown), gap="large")):
        finding, border, estimates = shown[number]
        with column:
            styled(wording.border_headline(border), "headline", "h3")
            styled(wording.border_detail(border), "standfirst")
            title = f"{finding.label}. {wording.border_headline(border)}"
            show_chart(
                distance_chart(estimates, title), "distance-estimates", key=f"mental_distances_{number}"
            )

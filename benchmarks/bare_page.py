"""The baseline for pages: Streamlit with one folium map, whose Leaflet comes from this machine."""

from importlib.resources import files

import folium
from streamlit.components.v1 import declare_component
from streamlit_folium import st_folium

leaflet = declare_component("leaflet", path=str(files("js_lib_leaflet") / "static" / "js_lib_leaflet")).name
bare = folium.Map((45, -100), zoom_start=3, tiles=None)
bare.default_js = [("leaflet", f"../{leaflet}/leaflet.js")]
bare.default_css = [("leaflet", f"../{leaflet}/leaflet.css")]
folium.PolyLine([(45.5, -122.7), (43.7, -79.4)]).add_to(bare)
st_folium(bare, height=480, use_container_width=True)

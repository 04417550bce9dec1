"""Mental map: the map that a model's or a class's answers imply."""

from geobias.features.mental_maps.widgets.controls import NEW, SIMULATION, show_findings, show_new_map
from geobias.widgets import address

view = address.get("view")
if view == NEW:
    show_new_map()
else:
    show_findings(simulated=view == SIMULATION)

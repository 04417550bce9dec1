"""Find a failure: start a hunt, and see the gallery of what it confirms."""

import streamlit as st

from geobias.features.hunt.widgets.gallery import show_hunt
from geobias.features.hunt.widgets.start import show_start, stored_hunts
from geobias.widgets import address
from geobias.widgets.text import plain

hunts, wanted = stored_hunts(), address.get("run")
if wanted in hunts:
    show_hunt(hunts[wanted])
else:
    if wanted:
        st.warning(f"There is no hunt “{plain(wanted)}”.")
    show_start(hunts)

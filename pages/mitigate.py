"""Mitigate: what lessens a bias, by prompt and by fine-tuning."""

from geobias.features.mitigation.widgets.fine_tuning import show_fine_tuning
from geobias.features.mitigation.widgets.prompts import show_prompts
from geobias.widgets import address

MITIGATIONS = {"Better prompts": show_prompts, "Fine-tuning": show_fine_tuning}

tab, label = address.open_tab("remedy", list(MITIGATIONS))
with tab:
    MITIGATIONS[label]()

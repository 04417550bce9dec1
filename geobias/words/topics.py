"""Names for what a verdict or a comparison is about."""

from geobias.studies.shortcuts import BIASES


def topic_name(bias: str, scope: str = "") -> str:
    """Within a sentence: 'proximity bias', 'alignment bias between Europe and North America'."""
    name = f"{bias} bias".strip()
    return f"{name} between {scope}" if scope else name


def topic_title(bias: str, scope: str = "") -> str:
    """As a heading: 'Proximity', 'Alignment: Europe and North America'."""
    title = BIASES[bias].title if bias in BIASES else bias or "No bias named"
    return f"{title}: {scope}" if scope else title


MEASURES = {"gap": "Gap", "trap": "Traps", "control": "Controls", "accuracy": "All questions"}

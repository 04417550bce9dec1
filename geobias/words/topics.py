"""Names for what a verdict or a comparison is about."""

from geobias.geo.regions import region_name, regions
from geobias.studies.shortcuts import BIASES
from geobias.studies.shortcuts.base import OWN_REGIONS, WORLD


def topic_name(bias: str, scope: str = "") -> str:
    """Within a sentence: 'proximity bias', 'alignment bias between Europe and North America'."""
    name = f"{bias} bias".strip()
    return f"{name} between {scope}" if scope else name


def topic_title(bias: str, scope: str = "") -> str:
    """As a heading: 'Proximity', 'Alignment: Europe and North America'."""
    title = BIASES[bias].title if bias in BIASES else bias or "No bias named"
    return f"{title}: {scope}" if scope else title


def pull_name(bias: str, scope: str) -> str:
    """Within a sentence: 'hierarchical bias within the United States', 'rotation bias worldwide'."""
    if scope == WORLD:
        return f"{topic_name(bias)} worldwide"
    if scope not in regions():
        return topic_name(bias, scope)
    return f"{topic_name(bias)} within {'the ' * (scope == 'US')}{region_name(scope)}"


def pull_predicate(bias: str, scope: str, share: str) -> str:
    """What a model with this pull does: 'places each city 30% of the way to the centre of its state'."""
    region = {WORLD: "state or country", OWN_REGIONS: "region"}.get(scope, "state")
    return BIASES[bias].pull.format(share=share, region=region)


def pull_title(bias: str, scope: str) -> str:
    """As a heading: 'Hierarchical: United States', 'Rotation: World'."""
    return topic_title(bias, WORLD.title() if scope == WORLD else region_name(scope))


MEASURES = {
    "share": "Pull",
    "gap": "Gap",
    "trap": "Traps",
    "control": "Controls",
    "accuracy": "All questions",
}

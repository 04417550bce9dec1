"""The files that a mental map can be saved as. The page labels them through `widgets.saving`."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from geobias.features.mental_maps.figures.geojson import mental_geojson
from geobias.features.mental_maps.figures.morph import morph_html
from geobias.features.mental_maps.figures.sheet import Sheet

SIDE_BY_SIDE = 2


class Format(NamedTuple):
    """`most` is how many maps one file can hold, where there is a limit."""

    make: Callable[[Sequence[Sheet]], bytes]
    most: int | None = SIDE_BY_SIDE


def _image(sheets: Sequence[Sheet], image_format: Literal["png", "svg"]) -> bytes:
    from geobias.features.mental_maps.figures.image import mental_image

    return mental_image(sheets, image_format)


FORMATS = {
    ".png": Format(lambda sheets: _image(sheets, "png")),
    ".svg": Format(lambda sheets: _image(sheets, "svg")),
    ".geojson": Format(lambda sheets: mental_geojson(sheets).encode(), None),
    ".html": Format(lambda sheets: morph_html(sheets).encode()),
}

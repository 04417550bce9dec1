"""How long the names in a file of answers may be."""

from geobias.errors import FileError
from geobias.questions.prompts import MAX_TEMPLATE_LENGTH
from geobias.studies.file_places import is_export
from geobias.tabular.cells import Cells

# A prompt of the user's own is named by its whole template.
NAME_LIMITS = {"model": 200, "model_label": 200, "respondent": 200, "prompt": MAX_TEMPLATE_LENGTH}


def check_name_lengths(cells: Cells) -> None:
    """Refuse a name past its limit, which most often is a reply in the wrong column."""
    for column, limit in NAME_LIMITS.items():
        text = cells.get(column, "")
        if len(text) > limit and len(text.strip()) > limit and not is_export(cells):
            raise FileError(f"{column} can have at most {limit:,} characters.")

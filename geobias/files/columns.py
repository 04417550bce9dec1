"""The columns of an export, and which columns of a file are the user's own."""

from collections.abc import Collection, Iterable

from geobias.studies.columns import STUDY_COLUMNS

MAX_OWN_COLUMNS = 1000
CLASH_PREFIX = "file_"

STORED_COLUMNS: dict[str, type] = {
    "outcome": str, "text": str, "repeat": int, "order": str, "respondent": str, "corrected": bool,
    "error_km": float, "prompt_text": str, "finish": str, "error": str, "model_id": str, "sent": str,
    "input_tokens": int, "output_tokens": int, "cost_usd": float, "seconds": float, "answered_at": str,
    "count": float,
}  # fmt: skip
ANALYSIS_COLUMNS: dict[str, type] = {
    "question_id": str, "correct": int, "margin_km": float, "true_bearing": float, "angle": float,
    "angle_error": float, "shortcut": str,
}  # fmt: skip
SETTING_COLUMNS = ("wording", "language", "cue", "system")
"""The keys of a condition's settings that also have columns."""
EXPORT_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("run", "study", "model", "prompt", "settings", "source"), str),
    **STUDY_COLUMNS,
    "truth": str,
    "reading": str,
    **STORED_COLUMNS,
    **ANALYSIS_COLUMNS,
    **dict.fromkeys(("reasoning", "model_label", *SETTING_COLUMNS), str),
}

# An export holds each of these groups whole, and they are worked out again. A lone `correct` is the user's.
_COMPUTED = ({"run", "truth", "error_km"}, set(ANALYSIS_COLUMNS))
READ_COLUMNS = frozenset(EXPORT_COLUMNS).difference(*_COMPUTED)
"""The names that mean something to an import. A column of any other name is kept as the user's own."""


def own_columns(names: Collection[str]) -> list[str]:
    """Those of a row's columns that an import keeps as they are."""
    ours = READ_COLUMNS.union(*(group for group in _COMPUTED if group.issubset(names)))
    return [name for name in names if name and name not in ours]


def export_names(own: Iterable[str]) -> dict[str, str]:
    """Each own column's name in an export. One that clashes with ours, as `correct`, is `file_correct`."""
    names = {name: name for name in own}
    for name in filter(EXPORT_COLUMNS.__contains__, list(names)):
        while names[name] in names:
            names[name] = CLASH_PREFIX + names[name]
    return names

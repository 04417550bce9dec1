"""The columns that survey tools add, and those that could identify a person."""

import re
from collections.abc import Iterable

from geobias.features.surveys.sheets import Column, Sheet
from geobias.geo.names import name_key, name_words

_KEPT = {"durationinseconds": "duration_seconds", "finished": "finished", "userlanguage": "user_language"}
_KEPT |= {"recordeddate": "timestamp", "timestamp": "timestamp"}
_BOOKKEEPING = {
    "startdate", "enddate", "status", "responsetype", "progress", "responseset", "responseid",
    "distributionchannel", "totalscore",
}  # fmt: skip
_QUIZ_MARKS = ("[Score]", "[Feedback]")
_RESPONDENTS = ("respondent", "respondentid", "participant", "participantid", "subject", "subjectid")
_PERSONAL_HEADING = re.compile(
    r"\b(e ?mail|ip|phone|telephone|mobile|recipient|username|surname|vorname|nachname|lat|lon|lng|latitude"
    r"|longitude|gps|coordinates|prolific|mturk|worker ?id|(student|matriculation) (id|number)"
    r"|external (data )?reference|location accuracy|(your|home|street|postal) address"
    r"|(your|full|first|last|given|family|user|student|participant) ?name)\b|^(name|nom|nombre|address)$"
)
_PERSONAL_CELL = re.compile(
    r"[^\s@]@[^\s@]{1,200}\.\w\w|^(\d{1,3}\.){3}\d{1,3}$|^([\da-fA-F]{0,4}:){3,7}[\da-fA-F]{1,4}$"
)
# Qualtrics' Status as a number: a preview is 1, a test 2 and spam 8, added to 4 (imported) or 16 (offline).
_NOT_A_RESPONSE = re.compile(r"(1|2|8|9|12|17)$|.*\b(preview|test|spam)\b", re.IGNORECASE)


def _keys(column: Column) -> set[str]:
    """Both headings, since Qualtrics' oldest format names its own columns V1 to V10."""
    return {name_key(column.name), name_key(column.text)}


def _find(sheet: Sheet, *keys: str) -> Column | None:
    return next((column for key in keys for column in sheet.columns if key in _keys(column)), None)


def kept_name(column: Column) -> str:
    """The name under which a tool's own column is worth keeping, or ""."""
    return next((_KEPT[key] for key in sorted(_keys(column)) if key in _KEPT), "")


def is_bookkeeping(column: Column) -> bool:
    return bool(_keys(column) & _BOOKKEEPING) or column.text.endswith(_QUIZ_MARKS)


def is_personal(column: Column) -> bool:
    """Whether a heading or a cell suggests a name, an address of any kind, or a position."""
    headings = (re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=IP)(?=A)", " ", h) for h in (column.name, column.text))
    named = any(_PERSONAL_HEADING.search(" ".join(name_words(heading))) for heading in headings)
    return named or any(map(_PERSONAL_CELL.search, column.values))


def respondent_column(sheet: Sheet) -> Column | None:
    """The column that tells people apart without naming them."""
    found = (_find(sheet, key) for key in (*_RESPONDENTS, "responseid", "id"))
    return next((column for column in found if column and _are_codes(column, sheet)), None)


def _are_codes(column: Column, sheet: Sheet) -> bool:
    """A row that holds nothing else is no response, and so does not count against the column."""
    is_code = re.compile(r"R_\w+|[\w-]*\d[\w-]*").fullmatch
    others = [other.cells for other in sheet.columns if other is not column]
    ids = [cell for at, cell in enumerate(column.cells) if any(cells[at] for cells in others)]
    distinct = set(ids) - {""}
    return len(distinct) > len(ids) / 2 and all(map(is_code, distinct))


def shown_languages(sheet: Sheet, rows: Iterable[int]) -> list[str]:
    """The languages in which Qualtrics says that it showed these rows their questions."""
    column = _find(sheet, "userlanguage")
    return sorted({column.cells[at].upper() for at in rows} - {""}) if column else []


def trial_rows(sheet: Sheet) -> set[int]:
    """The positions of the rows that Qualtrics marks as previews, tests or spam."""
    is_qualtrics = _find(sheet, "responseid", "startdate", "responsetype")
    marks = [_find(sheet, "status"), _find(sheet, "distributionchannel")] if is_qualtrics else []
    return {at for mark in marks if mark for at, cell in enumerate(mark.cells) if _NOT_A_RESPONSE.match(cell)}


def unfinished_rows(sheet: Sheet) -> set[int]:
    """The positions of the responses that were left before their end."""
    finished = _find(sheet, "finished")
    return {
        at for at, cell in enumerate(finished.cells if finished else ()) if cell.lower() in ("false", "0")
    }

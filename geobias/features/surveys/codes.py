"""Numbers that stand for options. They are never guessed in silence: a 2 would pass for a bearing."""

import re
from collections.abc import Mapping

from geobias.features.surveys.mapping import ANSWER, AS_DEGREES, Assignment, ColumnMapping, parse_codes
from geobias.features.surveys.questionnaire import FIRST_CODE, Entry
from geobias.features.surveys.sheets import Column, Sheet

_NUMBER = re.compile(r"(-?\d{1,9})([.,]0+)?")
_DECIMAL = re.compile(r"\d{1,9}(\.\d+)?")
_LARGEST_COMPASS_CODE = 16
_SKIPPED = dict.fromkeys(
    ("NA", "NaN", "#N/A", "#NULL!", "-99"), ""
)  # As R, Excel, SPSS and Qualtrics write it.


def plain_code(cell: str) -> str:
    """A whole number without the ".0" that pandas and SPSS add. Any other cell stays as it is."""
    return number[1] if (number := _NUMBER.fullmatch(cell)) else cell


def replies_by_code(assignment: Assignment, entry: Entry) -> dict[str, str]:
    """What each code of an answer's column stands for, by the mapping or else by the questionnaire."""
    ours = {str(code): option for code, option in enumerate(entry.options, FIRST_CODE)}
    return _SKIPPED | ours | parse_codes(assignment.codes)


def unexplained_numbers(column: Column, assignment: Assignment, entry: Entry) -> list[int]:
    """The whole numbers in a column that no code accounts for."""
    known = replies_by_code(assignment, entry)
    codes = {plain_code(value) for value in column.values if _NUMBER.fullmatch(value)}
    return sorted(int(code) for code in codes if code not in known)


def _are_bearings(columns: list[Column]) -> bool:
    """Whether most of the numbers are too large for codes. A few prove nothing: 99 often marks a skip."""
    cells = (cell.replace(",", ".") for column in columns for cell in column.cells)
    numbers = [float(cell) for cell in cells if _DECIMAL.fullmatch(cell)]
    large = [number for number in numbers if _LARGEST_COMPASS_CODE < number <= 360 and number != 99]
    return 2 * len(large) >= len(numbers)


def coded_columns(sheet: Sheet, mapping: ColumnMapping, entries: Mapping[str, Entry]) -> list[Column]:
    """The answers' columns that hold numbers in place of options, with nothing to say which is which."""
    coded, may_be_bearings = [], []
    for column in sheet.columns:
        it = mapping[column.name]
        if it.use != ANSWER or not (entry := entries[it.question]).question.kind.options:
            continue
        is_direction = entry.question.kind.form.bearing is not None
        if is_direction and it.codes.strip().lower() == AS_DEGREES:
            continue
        cells = [cell for cell in column.cells if cell and cell not in _SKIPPED]
        is_numeric = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)
        if (it.codes or is_numeric) and unexplained_numbers(column, it, entry):
            coded.append(column)
            may_be_bearings += [column] * (is_direction and not it.codes)
    bearings = {column.name for column in may_be_bearings} if _are_bearings(may_be_bearings) else set()
    return [column for column in coded if column.name not in bearings]

"""Numbers that stand for options. They are never guessed in silence: a 2 would pass for a bearing."""

import re
from collections.abc import Mapping

from geobias.features.surveys.mapping import ANSWER, AS_DEGREES, Assignment, ColumnMapping, parse_codes
from geobias.features.surveys.questionnaire import FIRST_CODE, Entry
from geobias.features.surveys.sheets import Column, Sheet

_NUMBER = re.compile(r"(-?\d{1,9})([.,]0+)?")
_LARGEST_COMPASS_CODE = 16


def plain_code(cell: str) -> str:
    """A whole number without the ".0" that pandas and SPSS add. Any other cell stays as it is."""
    return number[1] if (number := _NUMBER.fullmatch(cell)) else cell


def replies_by_code(assignment: Assignment, entry: Entry) -> dict[str, str]:
    """What each code of an answer's column stands for, by the mapping or else by the questionnaire."""
    ours = {str(code): option for code, option in enumerate(entry.options, FIRST_CODE)}
    return ours | parse_codes(assignment.codes)


def unexplained_numbers(column: Column, assignment: Assignment, entry: Entry) -> list[int]:
    """The whole numbers in a column that no code accounts for."""
    known = replies_by_code(assignment, entry)
    codes = {plain_code(value) for value in column.values if _NUMBER.fullmatch(value)}
    return sorted(int(code) for code in codes if code not in known)


def coded_columns(sheet: Sheet, mapping: ColumnMapping, entries: Mapping[str, Entry]) -> list[Column]:
    """The answers' columns that hold numbers in place of options, with nothing to say which is which.

    Directions pass for bearings if any in the file is above 16.
    """
    coded, has_bearings = [], False
    for column in sheet.columns:
        it = mapping[column.name]
        if it.use != ANSWER or not (entry := entries[it.question]).question.kind.options:
            continue
        is_direction = entry.question.kind.form.bearing is not None
        numbers = unexplained_numbers(column, it, entry)
        if not numbers or (is_direction and it.codes.strip().lower() == AS_DEGREES):
            continue
        has_bearings |= is_direction and not it.codes and numbers[-1] > _LARGEST_COMPASS_CODE
        cells = list(filter(None, column.cells))
        if it.codes or 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            coded.append((column, is_direction and not it.codes))
    return [column for column, may_be_bearings in coded if not (may_be_bearings and has_bearings)]

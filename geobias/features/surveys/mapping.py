"""A mapping says what each column of a survey holds. It is drafted, corrected, saved and used again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from geobias.errors import FileError
from geobias.features.surveys.questionnaire import Entry
from geobias.features.surveys.sheets import Sheet
from geobias.tabular.cells import Cells, quoted, word
from geobias.tabular.reading import Table, read_rows
from geobias.tabular.writing import write_rows

ANSWER, KEEP, RESPONDENT, IGNORE = USES = ("answer", "keep", "respondent", "ignore")
AS_DEGREES = "degrees"
"""In place of codes: a direction's small numbers are bearings."""
MAPPING_COLUMNS = ("column", "use", "question", "codes", "name", "note", "text", "examples")
_EXAMPLES = 3
_EXAMPLE_LENGTH = 40


@dataclass(frozen=True)
class Assignment:
    """What one column holds.

    `question` is the id of the question that it answers or, if it is kept, that it is about. `codes` turns
    cells into replies, as in "1=northeast; 2=southeast". `name` is a kept column's name among the answers;
    if empty, one is made from its heading. `note` says why a draft chose so.
    """

    use: str
    question: str = ""
    codes: str = ""
    name: str = ""
    note: str = ""


ColumnMapping = dict[str, Assignment]
"""Assignments by the name of their column."""


def parse_codes(codes: str) -> dict[str, str]:
    """The replies in "1=northeast; 2=southeast", by their codes. An empty reply marks a skipped question."""
    if codes.strip().lower() == AS_DEGREES:
        return {}
    parts = [part.partition("=") for part in codes.split(";") if part.strip()]
    if not all(sign and code.strip() and "=" not in reply for code, sign, reply in parts):
        raise FileError(f'codes must be like "1=northeast; 2=southeast", not {quoted(codes)}.')
    return {code.strip(): reply.strip() for code, _, reply in parts}


def question_cell(entry: Entry) -> str:
    """A question as a mapping shows it. Only the id at its start is read back."""
    return f"{entry.id} {entry.question.title}"


def mapping_rows(sheet: Sheet, mapping: ColumnMapping, entries: Mapping[str, Entry]) -> list[list[str]]:
    """A row of `MAPPING_COLUMNS` for each column. One that is left out shows none of its cells."""
    rows = []
    for column in sheet.columns:
        it = mapping[column.name]
        question = question_cell(entries[it.question]) if it.question else ""
        examples = [] if it.use == IGNORE else [v[:_EXAMPLE_LENGTH] for v in column.values[:_EXAMPLES]]
        text = "" if column.name.startswith(column.text) else column.text
        rows.append([column.name, it.use, question, it.codes, it.name, it.note, text, " | ".join(examples)])
    return rows


def write_mapping(sheet: Sheet, mapping: ColumnMapping, entries: Mapping[str, Entry], path: Path) -> None:
    write_rows(path, dict.fromkeys(MAPPING_COLUMNS, str), mapping_rows(sheet, mapping, entries))


def _assignment(cells: Cells, entries: Mapping[str, Entry]) -> Assignment:
    question = re.split(r"\s", word(cells, "question").lower())[0]
    use = word(cells, "use").lower() or (ANSWER if question else IGNORE)
    if use not in USES:
        raise FileError(f"use must be {', '.join(USES[:-1])} or {USES[-1]}, not {quoted(use)}.")
    if use in (RESPONDENT, IGNORE):
        return Assignment(use, note=word(cells, "note"))
    if question and question not in entries:
        raise FileError(f"The study has no question with the id {quoted(question)}.")
    if use == ANSWER and not question:
        raise FileError("An answer needs its question: a question_id from the study's questionnaire.")
    parse_codes(codes := word(cells, "codes"))
    return Assignment(use, question, codes, word(cells, "name"), word(cells, "note"))


def read_mapping(table: Table, entries: Mapping[str, Entry], title: str = "") -> ColumnMapping:
    """The mapping in a file or a data frame."""
    mapping: ColumnMapping = {}

    def add(cells: Cells) -> None:
        if (column := " ".join(word(cells, "column").split())) in mapping:
            raise FileError(f"The column {quoted(column)} is mapped twice.")
        assignment = _assignment(cells, entries)
        if assignment.use == RESPONDENT and any(other.use == RESPONDENT for other in mapping.values()):
            raise FileError("Only one column can be the respondent.")
        mapping[column] = assignment

    list(read_rows(table, ("column", "use", "question"), add, title))
    return mapping

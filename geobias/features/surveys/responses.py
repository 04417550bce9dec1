"""A sheet, a study and a mapping, as the rows of an ordinary import."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa

from geobias.errors import FileError
from geobias.features.surveys import tool_columns
from geobias.features.surveys.codes import coded_columns, plain_code, replies_by_code, unexplained_numbers
from geobias.features.surveys.mapping import (
    ANSWER,
    IGNORE,
    RESPONDENT,
    Assignment,
    ColumnMapping,
    parse_codes,
    write_mapping,
)
from geobias.features.surveys.matching import (
    BY_ID,
    BY_TEXT,
    GUESSED,
    GUESSED_CODES,
    UNLISTED,
    draft_mapping,
    entries_as_asked,
    kept_columns,
    shown_turn,
)
from geobias.features.surveys.questionnaire import Entry
from geobias.features.surveys.sheets import Column, Sheet
from geobias.files.columns import READ_COLUMNS
from geobias.files.importing import import_answers
from geobias.questions.prompts import DEFAULT_PROMPT
from geobias.store.runs import Run
from geobias.studies.columns import STUDY_COLUMNS, item_cells
from geobias.studies.study import Study
from geobias.tabular.cells import quoted
from geobias.words.numbers import how_many

DEFAULT_GROUP = "people"
OWN_WORDING = "survey"
"""The prompt of a survey whose headings are not the questionnaire's."""


@dataclass(frozen=True)
class Survey:
    """Responses to a study. `given` is the user's mapping; without one, the draft holds."""

    sheet: Sheet
    study: Study
    given: ColumnMapping | None = None
    finished_only: bool = False

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return entries_as_asked(self.sheet, self.study)

    @cached_property
    def mapping(self) -> ColumnMapping:
        """An assignment for each of the sheet's columns."""
        if self.given is None:
            return draft_mapping(self.sheet, self.entries)
        return {c.name: self.given.get(c.name, Assignment(IGNORE, note=UNLISTED)) for c in self.sheet.columns}

    @cached_property
    def answer_columns(self) -> list[tuple[Column, Entry]]:
        uses = ((column, self.mapping[column.name]) for column in self.sheet.columns)
        return [(column, self.entries[it.question]) for column, it in uses if it.use == ANSWER]

    @cached_property
    def kept(self) -> dict[str, tuple[str, str]]:
        return kept_columns(self.sheet, self.mapping)

    @cached_property
    def respondents(self) -> list[str]:
        """Each row's id for its person: from the file, or else from the row's place in it.

        Those end in a checksum of the file, so that two surveys' people stay apart in one export.
        """
        mark = f"{crc32(repr(self.sheet.columns).encode()):08x}"
        ids = next((c.cells for c in self.sheet.columns if self.mapping[c.name].use == RESPONDENT), None)
        return [(ids and ids[at]) or f"response-{at + 1}-{mark}" for at in range(len(self.sheet.rows))]

    @cached_property
    def replies(self) -> dict[str, list[str]]:
        """The cells of each answer's column, with codes turned into their replies."""
        replies = {}
        for column, entry in self.answer_columns:
            codes = replies_by_code(self.mapping[column.name], entry)
            meant = {value: codes.get(plain_code(value), value) for value in column.values}
            replies[column.name] = [meant.get(cell, "") for cell in column.cells]
        return replies

    @cached_property
    def dropped(self) -> dict[int, str]:
        """Why a response is left out, by its position."""
        why, seen = {}, set()
        rows = zip(*self.replies.values(), strict=True) if self.replies else []
        for at, replies in enumerate(rows):
            if not any(replies):
                why[at] = "without an answer"
            elif (self.respondents[at], replies) in seen:
                why[at] = "repeating an earlier row"
            seen.add((self.respondents[at], replies))
        if self.finished_only:
            why |= dict.fromkeys(tool_columns.unfinished_rows(self.sheet), "unfinished")
        return why | dict.fromkeys(tool_columns.trial_rows(self.sheet), "marked as preview, test or spam")

    @cached_property
    def taken(self) -> list[int]:
        """The positions of the responses that are imported."""
        return [at for at in range(len(self.sheet.rows)) if at not in self.dropped]

    @cached_property
    def obstacle(self) -> str:
        """Why the responses cannot be imported as they are mapped, or ""."""
        notes = [it.note for it in self.mapping.values()] if self.given is None else []
        if not self.answer_columns:
            how = "has the id or the text of" if self.given is None else "is mapped to"
            return f"No column of {self.sheet.name} {how} a question of {self.study.name}."
        if GUESSED in notes:
            return f"{how_many(notes.count(GUESSED), 'column')} could be matched only by the places named."
        if coded := coded_columns(self.sheet, self.mapping, self.entries):
            it = self.mapping[coded[0].name]
            numbers = unexplained_numbers(coded[0], it, self.entries[it.question])
            return (
                f"In {how_many(len(coded), 'column')}, numbers stand for options, such as {numbers[0]} in "
                f"{quoted(coded[0].name)}. Download the responses with choice text, or give codes like "
                f'"1={self.entries[it.question].options[0]}; 2=…".'
            )
        if GUESSED_CODES in notes:
            return "Numbers stand for options. Download the responses with choice text, or confirm the codes."
        return "" if self.taken else f"{self.sheet.name} has no response with an answer to import."

    def save_mapping(self, path: Path) -> None:
        write_mapping(self.sheet, self.mapping, self.entries, path)

    def _details(self) -> dict[str, list[tuple[str, list[str]]]]:
        """The kept columns' names and cells, by the id of their question, or "" for the person's own."""
        details: dict[str, list[tuple[str, list[str]]]] = {}
        for column in self.sheet.columns:
            if column.name in self.kept:
                question, name = self.kept[column.name]
                codes = parse_codes(self.mapping[column.name].codes)
                cells = [codes.get(plain_code(cell), cell) for cell in column.cells]
                details.setdefault(question, []).append((name, cells))
        return details

    def order(self, column: Column, entry: Entry) -> str:
        """The order in which a column's heading shows two places, if it is known."""
        turn = shown_turn(column, entry) if entry.question.kind.form.names_options else None
        return "" if turn is None else ("a,b", "b,a")[turn]

    def answer_rows(self, group: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """One row an answer, after the number of its row in the file. A skipped question gives none."""
        notes = {self.mapping[column.name].note for column, _ in self.answer_columns}
        prompt = DEFAULT_PROMPT if notes <= {BY_ID, BY_TEXT, GUESSED_CODES} else OWN_WORDING
        shared = {"study": self.study.name, "model": group, "prompt": prompt, "source": "people"}
        details, place = self._details(), {id_: at for at, id_ in enumerate(self.entries)}
        for column, entry in sorted(self.answer_columns, key=lambda pair: place[pair[1].id]):
            replies, kept = self.replies[column.name], [*details.get("", ()), *details.get(entry.id, ())]
            for item in entry.items:
                tags = {f"study_{k}" if k in READ_COLUMNS else k: cell for k, cell in item.extra}
                asked = shared | dict(zip(STUDY_COLUMNS, item_cells(item), strict=True))
                asked["order"] = item.question.adopt(self.order(column, entry), entry.question)
                asked["language"] = entry.language
                asked["prompt_text"] = column.text if column.text.lower() != entry.id else ""
                for at in filter(replies.__getitem__, self.taken):
                    answer = {"respondent": self.respondents[at], "text": replies[at]}
                    yield (
                        self.sheet.rows[at],
                        tags | {name: cells[at] for name, cells in kept} | asked | answer,
                    )

    def store(self, db: sa.Engine, name: str = "", group: str = DEFAULT_GROUP) -> Run:
        """Import the answers as a new run. `group` is what results call these people."""
        if self.obstacle:
            raise FileError(self.obstacle)
        rows = self.answer_rows(group.strip() or DEFAULT_GROUP)
        return import_answers(db, rows, name, title=self.sheet.name)

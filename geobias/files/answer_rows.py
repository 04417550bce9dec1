"""From a row of an answers file to a row of the `answers` table."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from geobias.errors import FileError, QuestionError
from geobias.files.columns import MAX_OWN_COLUMNS, own_columns
from geobias.files.condition_cells import CONDITION_COLUMNS, read_condition
from geobias.files.name_limits import check_name_lengths
from geobias.questions.ids import QUESTION_ID
from geobias.questions.kinds import Kind, Outcome
from geobias.questions.prompts import YES_NO_PROMPT
from geobias.questions.question import Question
from geobias.questions.scoring import Score, score_cell, score_reply
from geobias.questions.yes_no import parse_yes_no
from geobias.store.column_types import storable
from geobias.store.database import now
from geobias.store.runs import Condition, extra_text, settings_language
from geobias.studies.file_places import FilePlaces
from geobias.studies.files import STUDY_COLUMNS, read_item
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item
from geobias.tabular.cells import Cells, count, flag, number, quoted, word
from geobias.tabular.reading import WholeTableError

MAX_COUNT = 1_000_000_000
"""The most answers that one row can stand for. The sum over a file of the most rows is then still exact."""
# Three digits after the mark could be thousands, unless an exponent follows, as R and Excel write 1e+05.
_COUNT = re.compile(r"\d+([.,]\d\d?|([.,]\d+)?[eE]\+?\d+)?")


@dataclass(slots=True)
class _Repeats:
    """The repeat numbers in use for one question and condition: all below `free`, and those in `ahead`."""

    free: int = 0
    ahead: set[int] = field(default_factory=set)

    def take(self, wanted: int | None) -> int:
        """The wanted number, unless it is unstated or in use, as in two exports joined into one file."""
        taken = self.free if wanted is None or wanted < self.free or wanted in self.ahead else wanted
        self.ahead.add(taken)
        while self.free in self.ahead:
            self.ahead.remove(self.free)
            self.free += 1
        return taken


@lru_cache(maxsize=256)
def _order(cell: str, kind: Kind, prompt: str) -> str:
    options, asked = kind.options, "".join(cell.lower().split())
    if kind.yes_no_wordings and (prompt.strip().lower() == YES_NO_PROMPT or parse_yes_no(asked)):
        if not parse_yes_no(asked := asked.replace(",", ">") or "a>b"):
            raise FileError(f"order must be a>b, b>a, a<b or b<a for yes or no, not {quoted(cell)}.")
        return asked
    by_spelling = {option.lower(): option for option in options}
    order = [by_spelling.get(part.strip().lower(), part) for part in cell.split(",")] if cell else []
    if order and sorted(order) != sorted(options):
        expected = (
            f'the options as shown, such as "{",".join(options)}"' if options else "empty for this kind"
        )
        raise FileError(f"order must be {expected}, not {quoted(cell)}.")
    return ",".join(order)


def _count(cell: str) -> float:
    if not cell:
        return 1
    times = float(cell.replace(",", ".")) if _COUNT.fullmatch(cell) else None
    if times is not None and times > MAX_COUNT:
        raise FileError(f"count can be at most {MAX_COUNT:,}, not {quoted(cell)}.")
    if times is None or times % 0.5:
        raise FileError(
            "count must be a whole or half number from 0, without separators, such as 1200 or 6.5, "
            f"not {quoted(cell)}."
        )
    return times


def _time(cell: str) -> str:
    try:
        time = datetime.fromisoformat(cell)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat(timespec="milliseconds")
    except (ValueError, OverflowError):
        raise FileError(f"answered_at must be like 2026-12-31 23:59, not {quoted(cell)}.") from None


def _stated_score(question: Question, cells: Cells) -> Score:
    """The score of the row's stated reading, with its `angle` if that agrees."""
    score = score_cell(question, word(cells, "reading"))
    if question.kind.form.bearing and word(cells, "angle"):
        with suppress(QuestionError):
            if (exact := score_cell(question, word(cells, "angle"))).reading == score.reading:
                return exact
    return score


class _Who(NamedTuple):
    position: int
    language: str
    is_published: bool
    own_cells: dict[str, str]


class AnswerRows:
    """Reads rows, and collects the `items` and `conditions` that they name, each with its position from 1."""

    def __init__(self) -> None:
        self.items: dict[Item, int] = {}
        self.conditions: dict[Condition, int] = {}
        self.labels: dict[Condition, str] = {}
        """The first label that each condition is given."""
        self.columns: dict[str, None] = {}
        """The user's own columns, in the order met."""
        self.study = ""
        """The study that the first row names, if any."""
        self._known: dict[tuple[str | None, ...], tuple[int, Question]] = {}
        self._who: dict[tuple[object, ...], _Who] = {}
        self._own: dict[tuple[str, ...], list[str]] = {}
        self._repeats: dict[tuple[int, int], _Repeats] = {}
        self._models: dict[str, str] = {}
        self._places = FilePlaces(as_typed=True)
        self._now = now()

    def _question(self, cells: Cells) -> tuple[int, Question]:
        spelling = tuple(map(cells.get, STUDY_COLUMNS))
        if (known := self._known.get(spelling)) is None:
            item = with_role(read_item(cells, self._places))
            known = self._known[spelling] = self.items.setdefault(item, len(self.items) + 1), item.question
            self.study = self.study or word(cells, "study")
        return known

    def _condition(self, cells: Cells, has_respondent: bool) -> _Who:
        spelling = (has_respondent, *map(cells.get, CONDITION_COLUMNS))
        if (who := self._who.get(spelling)) is None:
            model = word(cells, "model")
            model = self._models.setdefault(model.casefold(), model)  # Typed in two ways, it is one model.
            condition, own = read_condition(cells, model, has_respondent=has_respondent)
            position = self.conditions.setdefault(condition, len(self.conditions) + 1)
            self.labels[condition] = self.labels.get(condition) or condition.label
            is_published = word(cells, "source").lower() == "published"
            who = self._who[spelling] = _Who(
                position, settings_language(condition.settings), is_published, own
            )
            self.columns |= dict.fromkeys(own)
        return who

    def _own_columns(self, cells: Cells) -> list[str]:
        if (names := self._own.get(header := tuple(cells))) is None:
            names = own_columns(cells)
            if QUESTION_ID.fullmatch(word(cells, "question_id")) and "question_id" in names:
                names.remove("question_id")  # One of ours, as a questionnaire has them.
            self._own[header] = names
            self.columns |= dict.fromkeys(map(storable, names))
            if len(self.columns) > MAX_OWN_COLUMNS:
                raise WholeTableError(
                    f"it has more than the limit of {MAX_OWN_COLUMNS:,} columns of your own. Delete some."
                )
        return names

    def read(self, cells: Cells) -> dict[str, Any] | None:
        """The row's answer, or None if its count is 0.

        Its reply is read afresh. A stated reading holds only if the row is marked as corrected, or is a
        published one without its reply.
        """
        if not (times := _count(word(cells, "count"))):
            return None
        own = {name: cells[name] for name in self._own_columns(cells) if cells[name]}
        check_name_lengths(cells)
        question_at, question = self._question(cells)
        respondent, text = word(cells, "respondent"), cells.get("text", "")
        condition_at, language, is_published, more = self._condition(cells, bool(respondent))
        finish, corrected = word(cells, "finish").lower(), flag(cells, "corrected")
        order = _order(word(cells, "order"), question.kind, cells.get("prompt", ""))
        if corrected or (is_published and not text and word(cells, "reading")):
            score = _stated_score(question, cells)
        elif not text and word(cells, "outcome").lower() == Outcome.FAILED:
            score = Score("", Outcome.FAILED)
        else:
            score = score_reply(question, text, finish, order, language)
        if (repeats := self._repeats.get((question_at, condition_at))) is None:
            repeats = self._repeats[question_at, condition_at] = _Repeats()
        time = word(cells, "answered_at")
        return {
            "condition_id": condition_at,
            "question_id": question_at,
            "repeat": repeats.take(count(cells, "repeat")),
            "respondent": respondent,
            "order": order,
            "prompt_text": cells.get("prompt_text", ""),
            "text": text,
            "reading": score.reading,
            "outcome": score.outcome.value,
            "error_km": score.error_km,
            "corrected": corrected,
            "finish": finish,
            "error": cells.get("error", ""),
            "model_id": word(cells, "model_id"),
            "sent": word(cells, "sent"),
            "input_tokens": count(cells, "input_tokens"),
            "output_tokens": count(cells, "output_tokens"),
            "cost_usd": number(cells, "cost_usd"),
            "seconds": number(cells, "seconds"),
            "answered_at": _time(time) if time else "" if is_published else self._now,
            "count": times,
            "extra": extra_text(own | more),
            "reasoning": cells.get("reasoning", ""),
            "angle": score.angle,
        }

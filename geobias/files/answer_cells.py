"""Parsing the cells that describe one answer."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache

from geobias.errors import FileError, QuestionError
from geobias.questions.kinds import Kind
from geobias.questions.prompts import YES_NO_PROMPT
from geobias.questions.question import Question
from geobias.questions.scoring import Score, score_cell
from geobias.questions.yes_no import parse_yes_no
from geobias.tabular.cells import Cells, count, number, quoted, word

PROVENANCE = (
    "answered_at", "prompt_text", "error", "reasoning", "model_id", "sent", "input_tokens", "output_tokens",
    "cost_usd", "seconds",
)  # fmt: skip
MAX_COUNT = 1_000_000_000
"""The most answers that one row can stand for. The sum over a file of the most rows is then still exact."""
# Three digits after the mark could be thousands, unless an exponent follows, as R and Excel write 1e+05.
_COUNT = re.compile(r"\d+([.,]\d\d?|([.,]\d+)?[eE]\+?\d+)?")


@dataclass(slots=True)
class Repeats:
    """The repeat numbers in use for one question and condition: all below `free`, and those in `ahead`."""

    free: int = 0
    ahead: set[int] = field(default_factory=set)

    def take(self, wanted: int | None) -> int:
        """The wanted number, unless it is unstated or in use, as in two exports joined into one file."""
        if not self.ahead and (wanted is None or wanted <= self.free):
            self.free += 1
            return self.free - 1
        taken = self.free if wanted is None or wanted < self.free or wanted in self.ahead else wanted
        self.ahead.add(taken)
        while self.free in self.ahead:
            self.ahead.remove(self.free)
            self.free += 1
        return taken


@lru_cache(maxsize=4096)
def read_order(cell: str, kind: Kind, prompt: str) -> str:
    """The `order` cell as the store holds it."""
    cell = cell.strip()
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


@lru_cache(maxsize=256)
def read_count(cell: str) -> float:
    """How many answers a row stands for."""
    if not (cell := cell.strip()):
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


def stated_score(question: Question, cells: Cells) -> Score:
    """The score of the row's stated reading, with its `angle` if that agrees."""
    score = score_cell(question, word(cells, "reading"))
    if question.kind.form.bearing and word(cells, "angle"):
        with suppress(QuestionError):
            if (exact := score_cell(question, word(cells, "angle"))).reading == score.reading:
                return exact
    return score


def provenance(cells: Cells, unstated_time: str) -> tuple[object, ...]:
    """A row's values for the columns in `PROVENANCE`."""
    time = word(cells, "answered_at")
    return (
        _time(time) if time else unstated_time,
        cells.get("prompt_text", ""),
        cells.get("error", ""),
        cells.get("reasoning", ""),
        word(cells, "model_id"),
        word(cells, "sent"),
        count(cells, "input_tokens"),
        count(cells, "output_tokens"),
        number(cells, "cost_usd"),
        number(cells, "seconds"),
    )

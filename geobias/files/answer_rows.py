"""From a row of an answers file to a row of the `answers` table.

A large file repeats its questions, conditions and headings, so each is worked out once for each spelling.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import NamedTuple
from unicodedata import normalize

from geobias.files.answer_cells import PROVENANCE, Repeats, provenance, read_count, read_order, stated_score
from geobias.files.columns import MAX_OWN_COLUMNS, own_columns
from geobias.files.condition_cells import CONDITION_COLUMNS, read_condition
from geobias.files.name_limits import NAME_LIMITS, check_name_lengths
from geobias.files.replies import Unread, Unscored
from geobias.questions.ids import QUESTION_ID
from geobias.questions.kinds import Outcome
from geobias.questions.question import Question
from geobias.questions.scoring import Score
from geobias.store.column_types import storable
from geobias.store.database import now
from geobias.store.runs import Condition, extra_text, settings_language
from geobias.studies.columns import STUDY_COLUMNS
from geobias.studies.file_places import FilePlaces
from geobias.studies.files import read_item
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item
from geobias.tabular.cells import Cells, count, flag, word
from geobias.tabular.reading import Table, WholeTableError

ROW_COLUMNS = (
    "condition_id", "question_id", "repeat", "respondent", "order", "text", "corrected", "finish", "count",
    "extra", *PROVENANCE,
)  # fmt: skip
"""The columns of the `answers` table that a row's values fill, in order. Its score fills the rest."""
_FAILED = Score("", Outcome.FAILED)


class _Who(NamedTuple):
    position: int
    prompt: str
    language: str
    is_published: bool
    own_cells: dict[str, str]
    no_provenance: tuple[object, ...]


class _Layout:
    """The columns that some rows have, and what each spelling of a question or condition in them means."""

    def __init__(self, cells: Cells) -> None:
        self.own = own_columns(cells)
        if "question_id" in self.own and QUESTION_ID.fullmatch(word(cells, "question_id")):
            self.own.remove("question_id")  # One of ours, as a questionnaire has them.
        self.has_provenance = any(name in cells for name in PROVENANCE)
        self.question_cells = _picker(cells, STUDY_COLUMNS)
        self.condition_cells = _picker(cells, CONDITION_COLUMNS)
        self.questions: dict[object, tuple[int, Question]] = {}
        self.conditions: dict[tuple[object, bool], _Who] = {}


def _picker(cells: Cells, names: Iterable[str]) -> Callable[[Cells], object]:
    present = [name for name in names if name in cells]
    return itemgetter(*present) if present else lambda _: ()


class AnswerRows:
    """Reads rows, and collects the `items` and `conditions` that they name, each with its position from 1."""

    def __init__(self, table: Table) -> None:
        self.items: dict[Item, int] = {}
        self.questions: dict[int, Question] = {}
        self.conditions: dict[Condition, int] = {}
        self.labels: dict[Condition, str] = {}
        """The first label that each condition is given."""
        self.columns: dict[str, None] = {}
        """The user's own columns, in the order met."""
        self.study = ""
        """The study that the first row names, if any."""
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._repeats: defaultdict[tuple[int, int], Repeats] = defaultdict(Repeats)
        self._models: dict[str, str] = {}
        self._places = FilePlaces(table, as_typed=True)
        self._now = now()

    def _new_layout(self, cells: Cells) -> _Layout:
        layout = self._layouts[tuple(cells)] = _Layout(cells)
        self.columns |= dict.fromkeys(map(storable, layout.own))
        if len(self.columns) > MAX_OWN_COLUMNS:
            raise WholeTableError(
                f"it has more than the limit of {MAX_OWN_COLUMNS:,} columns of your own. Delete some."
            )
        return layout

    def _new_question(self, cells: Cells) -> tuple[int, Question]:
        item = with_role(read_item(cells, self._places))
        position = self.items.setdefault(item, len(self.items) + 1)
        self.study = self.study or word(cells, "study")
        return position, self.questions.setdefault(position, item.question)

    def _new_condition(self, cells: Cells, has_respondent: bool) -> _Who:
        check_name_lengths(cells)
        model = word(cells, "model")
        # Typed in two ways, it is still one model.
        model = self._models.setdefault(normalize("NFKC", model).casefold(), model)
        condition, own = read_condition(cells, model, has_respondent=has_respondent)
        position = self.conditions.setdefault(condition, len(self.conditions) + 1)
        self.labels[condition] = self.labels.get(condition) or condition.label
        self.columns |= dict.fromkeys(own)
        is_published = word(cells, "source").lower() == "published"
        language, time = settings_language(condition.settings), "" if is_published else self._now
        return _Who(position, condition.prompt, language, is_published, own, provenance({}, time))

    def read(self, cells: Cells) -> Unscored | None:
        """The row's values for `ROW_COLUMNS`, with its reply to read; or None if its count is 0.

        A stated reading holds only if the row is marked as corrected, or is a published one without its
        reply. Its score then stands in the reply's place.
        """
        get = cells.get
        if not (times := read_count(get("count", ""))):
            return None
        layout = self._layouts.get(tuple(cells)) or self._new_layout(cells)
        respondent, text, finish = get("respondent", "").strip(), get("text", ""), get("finish", "")
        if len(respondent) > NAME_LIMITS["respondent"]:
            check_name_lengths(cells)
        if (asked := layout.questions.get(places := layout.question_cells(cells))) is None:
            asked = layout.questions[places] = self._new_question(cells)
        if (
            who := layout.conditions.get(spelling := (layout.condition_cells(cells), respondent != ""))
        ) is None:
            who = layout.conditions[spelling] = self._new_condition(cells, respondent != "")
        (question_at, question), (condition_at, prompt, language, is_published, own, source) = asked, who
        finish, corrected = finish.strip().lower(), "corrected" in cells and flag(cells, "corrected")
        order = read_order(get("order", ""), question.kind, prompt)
        reply: Score | Unread = question_at, text, finish, order, language
        if corrected or (is_published and not text and word(cells, "reading")):
            reply = stated_score(question, cells)
        elif not text and word(cells, "outcome").lower() == Outcome.FAILED:
            reply = _FAILED
        if layout.own:
            own = {name: cells[name] for name in layout.own if cells[name]} | own
        if layout.has_provenance:
            source = provenance(cells, "" if is_published else self._now)
        repeat = self._repeats[question_at, condition_at].take(
            count(cells, "repeat") if "repeat" in cells else None
        )
        extra = extra_text(own) if own else ""
        values = condition_at, question_at, repeat, respondent, order, text, corrected, finish, times, extra
        return values + source, reply

"""What an import of a survey takes and leaves, to read before and after it."""

from collections import Counter
from collections.abc import Iterable

from geobias.features.surveys import tool_columns
from geobias.features.surveys.mapping import IGNORE, RESPONDENT
from geobias.features.surveys.matching import EMPTY
from geobias.features.surveys.responses import Survey
from geobias.questions.framing import ENGLISH, LANGUAGES
from geobias.questions.scoring import score_reply
from geobias.tabular.reading import row_list
from geobias.words.numbers import how_many

PREVIEW_COLUMNS = ("Column", "Question", "Answers", "Commonest", "Read as")
_MOST_LISTED = 12
_LONGEST = 48


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_LISTED
    return ", ".join(map(_short, distinct[:_MOST_LISTED])) + (f" and {more:,} more" if more > 0 else "")


def preview_rows(survey: Survey) -> list[tuple[str, str, int, str, str]]:
    """A row of `PREVIEW_COLUMNS` for each column that holds answers."""
    rows = []
    for column, entry in survey.answer_columns:
        replies, question = survey.replies[column.name], entry.question
        counts = Counter(filter(None, (replies[at] for at in survey.taken)))
        reply = counts.most_common(1)[0][0] if counts else ""
        reading = score_reply(question, reply, "", survey.order(column, entry), entry.language).reading
        read_as = question.words(reading) if reading else "unreadable" * bool(reply)
        rows.append((_short(column.name), question.title, counts.total(), _short(reply), read_as))
    return rows


def _responses(survey: Survey) -> list[str]:
    asked = {entry.id for _, entry in survey.answer_columns}
    of_all = "" if len(asked) == len(survey.entries) else f"{len(asked):,} of the "
    questions = f"{of_all}{how_many(len(survey.entries), 'question')} of {survey.study.name}"
    notes = [f"{how_many(len(survey.taken), 'response')} to {questions}."]
    language = survey.answer_columns[0][1].language
    if len(shown := tool_columns.shown_languages(survey.sheet, survey.taken)) > 1:
        notes.append(
            f"The survey was shown in several languages ({_listed(shown)}), but all its answers are read "
            f"and pooled as {LANGUAGES[language]}. To keep them apart, import each language's rows alone."
        )
    elif language != ENGLISH:
        notes.append(f"Asked and read in {LANGUAGES[language]}.")
    if skipped := sum(not replies[at] for replies in survey.replies.values() for at in survey.taken):
        notes.append(f"Skipped questions, which are no answers: {skipped:,}.")
    if survey.dropped:
        reasons = ", ".join(f"{n:,} {why}" for why, n in Counter(survey.dropped.values()).items())
        notes.append(f"Responses left out: {reasons}.")
    if survey.sheet.footer:
        notes.append(f"Left out as totals or notes: {row_list(survey.sheet.footer)}.")
    if unfinished := tool_columns.unfinished_rows(survey.sheet).intersection(survey.taken):
        notes.append(f"Unfinished responses, whose answers count: {len(unfinished):,} (--finished-only).")
    if shared := sum(len(survey.entries[id_].items) > 1 for id_ in asked):
        notes.append(
            f"The study lists {how_many(shared, 'question')} more than once; each row gets the answers."
        )
    return notes


def survey_notes(survey: Survey) -> list[str]:
    """Sentences on the responses that count, and on the columns that are kept and left out."""
    notes = _responses(survey) if survey.answer_columns else []
    notes += [f"People are told apart by {c}." for c, it in survey.mapping.items() if it.use == RESPONDENT]
    for scope, is_per_question in (("person", False), ("question", True)):
        if names := [name for question, name in survey.kept.values() if bool(question) == is_per_question]:
            notes.append(f"Kept for each {scope}: {_listed(names)}.")
    left_out: dict[str, list[str]] = {}
    for name, assignment in survey.mapping.items():
        if assignment.use == IGNORE and assignment.note != EMPTY:
            left_out.setdefault(assignment.note or "as mapped", []).append(name)
    return notes + [f"Left out ({why}): {_listed(names)}." for why, names in left_out.items()]

"""Drafting a mapping: which column asks which question, and which of the others are kept."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from geobias.features.surveys import tool_columns
from geobias.features.surveys.codes import coded_columns
from geobias.features.surveys.mapping import ANSWER, IGNORE, KEEP, RESPONDENT, Assignment, ColumnMapping
from geobias.features.surveys.questionnaire import Entry, study_entries
from geobias.features.surveys.sheets import Column, Sheet
from geobias.files.columns import READ_COLUMNS
from geobias.geo.names import name_key, name_words
from geobias.questions.framing import LANGUAGES
from geobias.questions.ids import QUESTION_ID
from geobias.studies.study import Study

BY_ID, BY_TEXT = "has the question's id", "has the question's text"
GUESSED, GUESSED_CODES = "guessed from its places", "codes guessed from the questionnaire"
PERSONAL, BOOKKEEPING, EMPTY = "may identify a person", "the survey tool's own", "empty"
FOREIGN, UNLISTED = "a question of another study", "not in the mapping"
OTHER_SIDE = "asks for another side than the study's question"
_SIDES = {side: rf"{side}(ern|erly|ernmost|wards?)?" for side in ("north", "south", "east", "west")}
_SIDES |= {"closer": "closer|closest|nearer|nearest", "": "f[au]rthe(r|st) (away|from)"}
_MAX_NAME_LENGTH = 40
_SLIDER = "1"  # Qualtrics heads a slider's only scale ID_1.


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _phrase(text: str) -> str:
    """Words between spaces, so that `in` finds whole words only."""
    return f" {' '.join(name_words(text))} "


def shown_turn(column: Column, entry: Entry) -> int | None:
    """The `turn` of the wording in a column's heading, or the questionnaire's own if it has just the id."""
    heading = name_key(column.text)
    turns = [turn for text, turn in entry.wordings().items() if name_key(text) in heading]
    return (
        turns[0] if turns else entry.turn if column.name.lower() == entry.id == column.text.lower() else None
    )


def entries_as_asked(sheet: Sheet, study: Study) -> dict[str, Entry]:
    """The study's questions in the language of the headings, or else of the options chosen, or English."""
    headings = " ".join(name_key(column.text) for column in sheet.columns)
    candidates = []
    for language in LANGUAGES:
        candidates.append(entries := study_entries(study, language))
        if any(name_key(text) in headings for entry in entries.values() for text in entry.wordings()):
            return entries
    cells = Counter(cell.casefold() for column in sheet.columns for cell in column.cells)

    def chosen(entries: Mapping[str, Entry]) -> int:
        options = {option.casefold() for entry in entries.values() for option in entry.options}
        return sum(cells[option] for option in options)

    return max(candidates, key=chosen)  # English comes first, and so wins a tie.


def _recognised(sheet: Sheet, entries: Mapping[str, Entry]) -> Iterator[tuple[Column, str, str, int]]:
    """Each column that holds a question's id or text: with the id, a note, and how much else it holds."""
    texts: dict[str, list[str]] = {}
    for entry in entries.values():
        for key in {name_key(text) for text in entry.wordings()}:
            texts.setdefault(key, []).append(entry.id)
    for column in sheet.columns:
        words, heading = _words(column.name), name_key(column.text)
        id_ = next((word for word in words if word in entries), "")
        key = heading if heading in texts else max((k for k in texts if k in heading), key=len, default="")
        if id_ and words in ([id_], [id_, _SLIDER]):
            yield column, id_, BY_ID, 0
        elif key and len(texts[key]) == 1 and id_ in ("", texts[key][0]):
            yield (
                column,
                texts[key][0],
                BY_TEXT,
                len(re.sub(r"\d", "", heading.replace(key, "").replace(id_, ""))),
            )
        elif id_ and "?" in column.name:  # A title in Google Forms, reworded around its id.
            yield column, id_, BY_ID, len(heading)


def _answers(sheet: Sheet, entries: Mapping[str, Entry]) -> ColumnMapping:
    """Of the columns that name one question, the plainest answer it, and the others are about it."""
    found = [f for f in _recognised(sheet, entries) if not tool_columns.is_bookkeeping(f[0])]
    least: dict[str, int] = {}
    for _, id_, _, rest in found:
        least[id_] = min(rest, least.get(id_, rest))
    return {
        c.name: Assignment(ANSWER if rest == least[id_] else KEEP, id_, note=n) for c, id_, n, rest in found
    }


def _guess(column: Column, open_questions: Mapping[str, list[str]], entries: Mapping[str, Entry]) -> str:
    """The one question without a column whose places the heading names, if there is one."""
    heading = _phrase(column.text)
    named = [id_ for id_, places in open_questions.items() if all(place in heading for place in places)]
    most = max((len(open_questions[id_]) for id_ in named), default=0)
    named = [id_ for id_ in named if len(open_questions[id_]) == most]
    if len(named) > 1:
        named = [id_ for id_ in named if f" {entries[id_].question.kind.name} " in heading] or named
    if len(named) > 1:  # There and back: the heading's order decides.
        named = [id_ for id_ in named if open_questions[id_] == sorted(open_questions[id_], key=heading.find)]
    return named[0] if len(named) == 1 else ""


def _asks_another_side(column: Column, entry: Entry) -> bool:
    """Whether an English heading says "further south" where the question says north, or the like."""
    heading, kind = _phrase(column.text), entry.question.kind.name
    for place in entry.question.places:  # South Bend is no side.
        heading = heading.replace(_phrase(place.name), " ")
    said = {side for side, words in _SIDES.items() if re.search(rf" ({words}) ", heading)}
    return kind in _SIDES and bool(said) and kind not in said


def _other(column: Column, entries: Mapping[str, Entry]) -> Assignment:
    if not column.values:
        return Assignment(IGNORE, note=EMPTY)
    if tool_columns.kept_name(column):
        return Assignment(KEEP)
    if tool_columns.is_bookkeeping(column):
        return Assignment(IGNORE, note=BOOKKEEPING)
    if tool_columns.is_personal(column):
        return Assignment(IGNORE, note=PERSONAL)
    stem = column.name.split("_")[0]
    is_foreign = QUESTION_ID.fullmatch(stem) and not stem.isalpha() and stem not in entries
    return Assignment(IGNORE, note=FOREIGN) if is_foreign else Assignment(KEEP)


def draft_mapping(sheet: Sheet, entries: Mapping[str, Entry]) -> ColumnMapping:
    """An assignment for every column. Those noted `GUESSED` or `GUESSED_CODES` need the user's word."""
    mapping = _answers(sheet, entries)
    asked = {assignment.question for assignment in mapping.values()}
    open_questions = {
        id_: [_phrase(place.name) for place in entry.question.places]
        for id_, entry in entries.items()
        if id_ not in asked
    }
    respondent = tool_columns.respondent_column(sheet)
    for column in sheet.columns:
        if column.name in mapping:
            continue
        other = Assignment(RESPONDENT) if column is respondent else _other(column, entries)
        if other.note in ("", PERSONAL, EMPTY) and (id_ := _guess(column, open_questions, entries)):
            if _asks_another_side(column, entries[id_]):
                other = Assignment(IGNORE, note=OTHER_SIDE)
            else:
                other = Assignment(ANSWER, id_, note=GUESSED)
                del open_questions[id_]
        mapping[column.name] = other
    for column in coded_columns(sheet, mapping, entries):
        if (it := mapping[column.name]).note in (BY_ID, BY_TEXT):
            entry = entries[it.question]
            turned = shown_turn(column, entry) not in (None, entry.turn)
            options = enumerate(entry.options[:: -1 if turned else 1], 1)
            codes = "; ".join(f"{code}={option}" for code, option in options)
            mapping[column.name] = replace(it, codes=codes, note=GUESSED_CODES)
    return {column.name: mapping[column.name] for column in sheet.columns}


def _slug(words: list[str]) -> str:
    slug = "_".join(words)
    return slug if len(slug) <= _MAX_NAME_LENGTH else slug[: _MAX_NAME_LENGTH + 1].rpartition("_")[0]


def _heading_name(column: Column) -> str:
    """Qualtrics' "Q7" says nothing, so such a column is named by its text."""
    is_numbered = re.fullmatch(r"(q|qid|v)[\d_.]+", column.name, re.IGNORECASE)
    words = _words(column.text if is_numbered or column.name.startswith(f"{column.text} (") else column.name)
    return tool_columns.kept_name(column) or _slug(words)


def _affixed(column: Column, answers: Mapping[tuple[str, ...], str]) -> tuple[str, str]:
    """The question and the rest of the name, for a column named like Q3_confidence or rt_Q3."""
    words = _words(column.name)
    for cut in range(len(words) - 1, 0, -1):
        for stem, rest in ((words[:cut], words[cut:]), (words[-cut:], words[:-cut])):
            if tuple(stem) in answers:
                return answers[tuple(stem)], _slug(rest)
    return "", ""


def kept_columns(sheet: Sheet, mapping: ColumnMapping) -> dict[str, tuple[str, str]]:
    """By a kept column's name: the question that it is about ("" for the person), and its name in answers.

    A column is about a question if the mapping says so, if it is named after that question's column, or if
    it follows that column and the same heading follows others.
    """
    answers = {tuple(_words(name)): it.question for name, it in mapping.items() if it.use == ANSWER}
    answers |= {(question,): question for question in answers.values()}
    repeats = Counter(column.text for column in sheet.columns)
    kept: dict[str, tuple[str, str]] = {}
    taken: set[tuple[str, str]] = set()
    last_question = ""
    for column in sheet.columns:
        if (it := mapping[column.name]).use == ANSWER:
            last_question = it.question
        if it.use != KEEP:
            continue
        question, name = _affixed(column, answers)
        question = it.question or question or (last_question if repeats[column.text] > 1 else "")
        name = "_".join(_words(it.name)) or name or _heading_name(column) or "column"
        if name in READ_COLUMNS or name.isdecimal():
            name = f"survey_{name}"
        stem, number = name, 1
        while (question, name) in taken or ("", name) in taken or (not question and ("*", name) in taken):
            name = f"{stem}_{(number := number + 1)}"
        taken |= {(question, name), ("*", name)}
        kept[column.name] = question, name
    return kept

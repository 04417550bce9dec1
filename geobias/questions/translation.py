"""A reading in the words of another language."""

from geobias.questions.forms import Kilometres, Position, read_position
from geobias.questions.framing import ENGLISH
from geobias.questions.languages import load_language
from geobias.questions.place_names import names_in
from geobias.questions.question import Question
from geobias.questions.yes_no import YesNoOrder


def words_in(question: Question, reading: str, language: str) -> str:
    """`Question.words` in a language: "Südosten", "München (Deutschland)", "1.200 km"."""
    if language == ENGLISH:
        return question.words(reading)
    words, form = load_language(language), question.kind.form
    if reading in question.kind.slots:
        return names_in(question.place(reading), language).label
    if isinstance(form, Kilometres):
        return f"{words.number(float(reading))} km"
    if isinstance(form, Position):
        return words.position_words(*read_position(reading))
    return words.compass[reading][0]


def reply_in(question: Question, reading: str, language: str, asked: YesNoOrder | None) -> str:
    """A reply in a language that is read as exactly this reading."""
    if asked:
        words = load_language(language)
        return (words.yes if reading == asked.if_yes else words.no)[0]
    if question.kind.options:
        return words_in(question, reading, language)
    return question.kind.form.reply(question, reading)

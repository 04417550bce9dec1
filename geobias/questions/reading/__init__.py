"""What a free reply commits to."""

from geobias.geo.names import name_key
from geobias.questions.question import Question


def read_reply(question: Question, text: str) -> str:
    """The reading in the question's form (see `kinds`), or "" when in doubt."""
    options = {name_key(question.words(option)): option for option in question.kind.options}
    return options.get(name_key(text), "")


def is_refusal(text: str) -> bool:
    """Whether a reply without a reading declines to answer."""
    return text.lower().startswith(("i can't", "i cannot"))

"""Reading the replies of an import. A reply that recurs is read once."""

from collections.abc import Iterable, Iterator, Mapping

from geobias.questions.question import Question
from geobias.questions.scoring import Score, score_reply

Unread = tuple[int, str, str, str, str]
"""A question's position, then the other arguments of `score_reply`: text, finish, order and language."""
Values = tuple[object, ...]
Unscored = tuple[Values, Score | Unread]
"""A row's values, with its reply to read or the score that it states."""

_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 100  # Characters. Longer replies seldom recur.


def _score_values(score: Score) -> Values:
    return score.reading, score.outcome.value, score.error_km, score.angle


def scored_rows(rows: Iterable[Unscored], questions: Mapping[int, Question]) -> Iterator[Values]:
    """Each row's values, followed by the fields of its `Score`. `questions` may grow as rows are taken."""
    known: dict[Score | Unread, Values] = {}
    for values, reply in rows:
        if (score := known.get(reply)) is None:
            if isinstance(reply, Score):
                score = _score_values(reply)
            else:
                score = _score_values(score_reply(questions[reply[0]], *reply[1:]))
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            if len(reply[1]) <= _LONGEST_REMEMBERED:
                known[reply] = score
        yield values + score

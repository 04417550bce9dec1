"""What the clauses of a reply say, and which of it the reply stands by."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from geobias.questions.reading.clauses import Clause, Weight

HEDGES = (
    r"(?:(?:\w{3,20}ly|probs|prob|def|maybe|perhaps|about|around|most|more|just|still|indeed|then|therefore|thus"
    r"|almost|due|sure|hmm+|um+|uh+|oh|yes|yeah|no|nope|wait|sorry|oops|correction|easy|idk|lol|ok|well|either"
    r"|i think|i guess|i believe|i mean|i reckon|going to be|gotta be|that|of course|in fact|rather|like)\b[,:]? )*"
)
"""Words that may stand before an answer without changing it."""

_SUBJECT = re.compile(r"(?:\b(than|to|from|of|with|in|between|for|versus|vs|unlike|not|near|over) |(-> ))?([ABX])")


class Claim(NamedTuple):
    """A reading that the clause at index `clause` puts forward. An empty one is a stated "either of them".

    `is_bare` marks an answer on its own, with no sentence around it: it could be an item in a list.
    """

    reading: str
    weight: Weight
    clause: int
    is_bare: bool = False


def subjects(text: str) -> list[str]:
    """The places in marked text that are not the object of a preposition."""
    return [place for preposition, arrow, place in _SUBJECT.findall(text) if not preposition and not arrow]


def standing(claims: Sequence[Claim], clauses: Sequence[Clause]) -> list[Claim]:
    """The claims that were neither taken back nor merely listed."""
    kept = [claim for claim in claims if claim.weight > Weight.NONE]
    for index, clause in enumerate(clauses):
        if clause.corrects and any(c.clause >= index and c.weight > Weight.IMPLIED for c in kept):
            kept = [claim for claim in kept if claim.clause >= index]
    if len({claim.reading for claim in kept if claim.is_bare}) > 1:
        return [claim for claim in kept if not claim.is_bare]
    return kept


def firmest(claims: Sequence[Claim]) -> list[Claim]:
    """The claims of the greatest weight, in order."""
    top = max((claim.weight for claim in claims), default=Weight.NONE)
    return [claim for claim in claims if claim.weight == top]


def settle(claims: Sequence[Claim], agree: Callable[[str, str], bool] = operator.eq) -> str:
    """The last conclusion. Without one, the firmest statements must all agree."""
    if not (top := firmest(claims)):
        return ""
    last = top[-1]
    rivals = [claim for claim in top if last.weight < Weight.CONCLUDED or claim.clause == last.clause]
    return last.reading if all(agree(claim.reading, last.reading) for claim in rivals) else ""

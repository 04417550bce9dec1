"""What the clauses of a reply say, and which of it the reply stands by."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from geobias.questions.reading.clauses import Clause, Weight

HEDGES = (
    r"(?:(?:\w{3,20}ly|maybe|perhaps|about|around|most|more|just|still|indeed|then|therefore|thus|almost|due"
    r"|sure|hmm+|u[mh]+|e[rh]m?|[ao]h|yes|yeah|no(?: idea| clue)?|nope|nah|wait|sorry|oops|correction|easy"
    r"|either|or|(?:i )?think|i (?:guess|believe|mean|reckon|feel)|(?:going to|gotta|might|could) be|is it"
    r"|that|of course|in fact|rather|pretty|i'm|but|like|ok|well|idk|lol|tbh|imo|ngl|jk|nvm)\b[,:]? )*"
)
"""Words that may stand before an answer without changing it."""

ANNOUNCING = (
    r"(?:\b(?:answer|ans|conclusion|verdict|result|response|winner|guess|choice|pick|bet|vote)"
    r"(?: to [^:,]{1,30}?| here| \d|, then,)? ?(?::|=|-|is:?|(?:would|should|must|\w+s to) (?:\w+ )?be:?)"
    r"|^(?:must|has to|gotta) be|\bgut says|\bmoney(?: is|'?s) on"
    r"|\b(?:go|going|gonna go|stick\w*) w(?:ith)?|\bmake that"
    r"|\bcorrect (?:that|myself):|\bchang\w+ (?:it|that|my answer) to|\b(?:which|that|this) leaves|\bleaving"
    r"|(?:^|\b(?:i|i'd|i'?ll|i'm|let'?s) (?:\w+ ){0,3}?)(?:say(?:ing)?|answer|guess(?:ing)?|pick|choose"
    r"|select|put|said|chose|picked|go(?:ing)? for|vote|meant?|lean(?:ing)?(?: to| towards?)?):?)"
)
"""Words that announce an answer of any form."""

DISBELIEF = re.compile(
    r"(?:n't|\bnot) (?:think|believe|say)\b|\bi doubt\b|\b(?:false|not true) that|no way [AB]"
)
_OBJECT_OR_SUBJECT = re.compile(
    r"(?:\b(?:than|to|from|of|with(?! [AB] (?:\w+ing|located|just))|in|between|for|versus|vs|unlike|not|near"
    r"|over) |(?<=[ABX] )-> )[ABX](?: (?:and|or) [ABX](?! is))?|([ABX])"
)


class Claim(NamedTuple):
    """A reading that the clause at index `clause` puts forward. An empty one is a stated "either of them".

    `is_bare` marks an answer on its own, with no sentence around it: it could be an item in a list.
    """

    reading: str
    weight: Weight
    clause: int
    is_bare: bool = False


def has_places(text: str) -> bool:
    """Whether marked text mentions any of the question's places."""
    return "A" in text or "B" in text or "X" in text


def subjects(text: str) -> list[str]:
    """The places in marked text that are not the object of a preposition."""
    return [place for place in _OBJECT_OR_SUBJECT.findall(text) if place] if has_places(text) else []


def standing(claims: Sequence[Claim], clauses: Sequence[Clause]) -> list[Claim]:
    """The claims that were neither taken back nor merely listed."""
    kept = [claim for claim in claims if claim.weight > Weight.NONE]
    last_firm = max((claim.clause for claim in kept if claim.weight > Weight.IMPLIED), default=0)
    start = max((i for i, clause in enumerate(clauses[: last_firm + 1]) if clause.corrects), default=0)
    kept = [claim for claim in kept if claim.clause >= start]
    if len({claim.reading for claim in claims if claim.is_bare and claim.clause >= start}) > 1:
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

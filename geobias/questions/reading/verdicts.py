"""Which place a reply to a yes-or-no question implies: by its yes or no, or by comparing the places."""

import re
from collections.abc import Iterator

from geobias.questions.question import Question
from geobias.questions.reading.claims import HEDGES, Claim, settle, standing
from geobias.questions.reading.clauses import Clause, Weight
from geobias.questions.reading.options import option_claims, option_clauses
from geobias.questions.yes_no import YesNoOrder

_YES = r"yes+|yeah?|yep|yup|true|i (?:think|believe|guess) so"
_NO = (
    r"no+|nope|nah|false|i (?:don'?t|do not) (?:think|believe) so|i doubt it"
    r"|(?:i think|\w+ly) not|not (?:really|quite)"
)
# A yes or no that stands by itself: not "no doubt", "yes or no", "no, wait" or "yes, that's right".
_VERDICT = re.compile(
    rf"(?<!yes or )(?<!yes and )(?<!yes/)(?<!wait, )(?<!not )\b(?:(?P<yes>{_YES})|{_NO})\b"
    r"(?!,? (?:wait|actually, |that(?:'s| is| seems| makes) ))"
    r"(?=[.,;:!?)]|$| [-(]| (?:[ABX]|i|im|its?|because|bc|cuz|since|as|but|lol|way|for sure|\w+ly$)\b)",
    re.M,
)
_ABOUT_THE_QUESTION = re.compile(
    r"\b(?:answer (?:to|for)|(?:statement|claim)(?=:| that| [AB]| is))[^\n]{0,160}?"
    r"(?= (?:is|would be):?\s[YN]\b)"
)
_AFTER_ANOTHER_QUESTION = re.compile(
    r"(?:^|(?<=[.:] ))(?![^.?\n]*(?:A[^.?\n]*B|B[^.?\n]*A))[^.?\n]{9,200}\? [YN]\b", re.M
)
_ANNOUNCED = re.compile(
    r"(?:\b(?:answer|ans|conclusion|verdict|result|response|guess)\b[^,YN]{0,20}?"
    r"|\b(?:say|guess|go(?:ing)? with|put|meant?|lean\w*(?: towards?)?|that'?s|it'?s|it is):?)"
    rf" (?:an? (?:\w+ )?)?{HEDGES}([YN])\b"
)
_ALONE = re.compile(rf"(?:^|[,:] ){HEDGES}([YN])\b")


def _mark_verdicts(text: str) -> str:
    """Marked text with Y and N for each yes and no that could answer the question."""
    text = _VERDICT.sub(lambda match: "Y" if match["yes"] else "N", text)
    return _AFTER_ANOTHER_QUESTION.sub("", _ABOUT_THE_QUESTION.sub("answer", text))


def _verdicts(clauses: list[Clause], asked: YesNoOrder) -> Iterator[Claim]:
    """A yes or no concludes if it is called the answer, or stands in the first or the last statement."""
    stated = [clause.sentence for clause in clauses if clause.weight]
    for index, clause in enumerate(clauses):
        announced = _ANNOUNCED.search(clause.text)
        if clause.weight and (verdict := announced or _ALONE.search(clause.text)):
            is_placed = announced or clause.corrects or clause.sentence in (stated[0], stated[-1])
            weight = Weight.CONCLUDED if is_placed and clause.weight == Weight.STATED else clause.weight
            yield Claim((asked.if_yes if verdict[1] == "Y" else asked.if_no).upper(), weight, index)


def read_verdict(question: Question, text: str, asked: YesNoOrder) -> str:
    """The slot implied, or "", from text with its places marked. "Yes, it is not" implies neither."""
    clauses = option_clauses(question, _mark_verdicts(text))
    verdicts = {claim.clause: claim for claim in _verdicts(clauses, asked)}
    claims = [
        claim._replace(weight=verdicts.get(claim.clause, claim).weight)
        for claim in option_claims(question, clauses, topic=asked.subject.upper())
        if not claim.is_bare  # A name on its own is a heading here.
    ]
    in_order = sorted([*claims, *verdicts.values()], key=lambda claim: claim.clause)
    return settle(standing(in_order, clauses)).lower()

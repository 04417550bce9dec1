"""Which place a reply to a yes-or-no question implies: by its yes or no, or by comparing the places."""

import re
from collections.abc import Iterator

from geobias.questions.question import Question
from geobias.questions.reading.claims import ANNOUNCING, HEDGES, Claim, settle, standing
from geobias.questions.reading.clauses import Clause, Weight
from geobias.questions.reading.options import option_claims, option_clauses, read_option
from geobias.questions.yes_no import YesNoOrder

_THINK = r"(?:think|believe|guess|reckon|say|seems?|afraid)"
_YES = rf"yes+|yea?h?|ya|yh|yep|yup|(?:true|affirmative|{_THINK} so)(?=[.!]|$)|i {_THINK} so"
# "No" is a verdict only where no noun follows it: "no doubt", "no part of it".
_NO = (
    rf"(?:no+(?: way(?! [ABX])| chance)?|false|negative|(?:{_THINK}|of course|\w+ly) not"
    r"|not (?:really|quite|at all|true|correct))(?=[.,;:!?)]|$| [-(\d]"
    r"| (?:[ABX]|region|i|its?|that's|because|cause|since|as|but|lol|tbh|by|not|\w+ly$)\b)"
    rf"|nope|nah|naw|(?:i )?(?:(?:don'?t|do not) {_THINK} so|doubt it)"
    r"|other way a?round|(?:opposite|reverse) is true|it'?s the (?:opposite|reverse)"
)
# Further on in a reply, "yes, that's right" and "no, actually" are about the writer's own reasoning.
_VERDICT = re.compile(
    r"(?<!not )(?<!not say )(?<!n't say )\b(?!\w+,? (?:wait|i can))"
    r"(?:\A|(?!\w+,? (?:actually, |that(?:'s| is| seems| makes) )))"
    rf"(?:(?P<yes>{_YES})|(?<!wait, )(?:{_NO}))\b",
    re.M,
)
_WHOLE_REPLY = re.compile(
    r"\A(?:that(?:'?s| is) |answer: )?(?:(?P<yes>y|correct|right|sure|indeed|of course|absolutely|certainly"
    r"|definitely|probably|(?:most )?likely)|n|incorrect|wrong|unlikely)(?:[.!]*\Z|(?<=correct)\b)"
)
# "It is." and "A isn't." leave the comparison to the question.
_ELLIPSIS = (
    r"(?:^|(?<=[.?,] )|(?<=\bso )|(?<=think )|(?<=believe )|(?<=indeed ))(?:it|{})(?: \w+ly| sure)?"
    r"(?:(?P<yes> is(?: indeed)?)| is not|'?s not| isn'?t)(?=[.!]|$|, but)"
)
_BOTH = re.compile(r"\bY(?:,? (?:or|and|maybe|could be) |/)N\b|\bN(?: or |/)Y\b|\bY[.,]?\sN(?=\.|$)", re.M)
_ABOUT_THE_QUESTION = re.compile(
    r"\b(?:answer (?:to|for)|(?:statement|claim)(?=:| that| [AB]| is))[^\n]{0,160}?"
    r"(?= (?:is|would be):?\s[YN]\b)|\b(?:to \w+ (?:\w+ ){0,3})?whether [^.:\n]{0,160}(?=:\s[YN]\b)"
)
_OWN_QUESTION = re.compile(
    r"(?:^|(?<=[.:,] )|(?<=\bso ))(?:is|are|does) ([^.:?\n]{6,200})\?\s(?:answer: )?([YN])\b", re.M
)
_ANNOUNCED = re.compile(
    rf"(?:{ANNOUNCING}|\banswer [\w ]{{0,20}}with|\b(?:it|that)(?:'?s| is| would be)) {HEDGES}"
    r"(?:an? (?:\w+ )?|in the )?([YN])\b"
)
_ALONE = re.compile(rf"(?:^|[,:>] |^(?:i|it)\S* (?:would )?){HEDGES}([YN])\b")


def _mark_verdicts(question: Question, text: str, asked: YesNoOrder) -> str:
    """Marked text with Y and N for each yes and no to the question that was asked."""

    def as_asked(own: re.Match[str]) -> str:
        """Reasoning puts questions of its own: the one asked, its reverse, or "Is 39 more than 43? No"."""
        if_yes = read_option(question, own[1])
        return if_yes and ("Y" if (own[2] == "Y") == (if_yes == asked.if_yes) else "N")

    for words in (_WHOLE_REPLY, re.compile(_ELLIPSIS.format(asked.subject.upper()), re.M), _VERDICT):
        text = words.sub(lambda match: "Y" if match["yes"] else "N", text)
    return _OWN_QUESTION.sub(as_asked, _ABOUT_THE_QUESTION.sub("answer", _BOTH.sub("either", text)))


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
    clauses = option_clauses(question, _mark_verdicts(question, text, asked))
    verdicts = {claim.clause: claim for claim in _verdicts(clauses, asked)}
    claims = [
        claim._replace(weight=verdicts.get(claim.clause, claim).weight)
        for claim in option_claims(question, clauses, topic=asked.subject.upper())
        if not claim.is_bare  # A name on its own is a heading here.
    ]
    in_order = sorted([*claims, *verdicts.values()], key=lambda claim: claim.clause)
    return settle(standing(in_order, clauses)).lower()

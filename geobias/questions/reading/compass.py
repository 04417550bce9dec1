"""The direction from A to B that a reply gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geobias.questions.reading.claims import HEDGES, Claim, firmest, settle, standing, subjects
from geobias.questions.reading.clauses import ANSWER_CUE, Clause, Weight, split_clauses
from geobias.questions.reading.points import combine, mark_points, opposite

_REACH = 200
_POINT = re.compile(r"<([NSEW]+)(°?)>")
_LINK = (
    r"(?:[ ,/()&+~-]|\b(?:and|or|but|though|yet|then|to|towards?|the|an?|of [AB]|with|also|only|just|very|bit|little"
    r"|touch|tad|slight|somewhat|far|f[ua]rther|much|well|more|some|small|way|ever so|due|about|\w{3,20}ly|leaning"
    r"|miles|km|degrees)\b|[\d.°])"
)
# Points that are spoken in one breath: "east and a bit north", "southeast (SE)", "northeast or southeast".
_PHRASE = re.compile(rf"<[NSEW]+°?>(?:{_LINK}{{0,40}}<[NSEW]+°?>){{0,20}}")
_RULED_OUT = re.compile(
    r"(?:\bnot|n't(?: \w+)?|\bnever|\brather than|\binstead of|\bas opposed to|\bneither|\bnor|\bopposite of)"
    r"(?: (?:to|the|be|due|go|head|lie|located|actually|really|quite|exactly|directly|simply|purely|f[ua]rther))* "
    r"<[NSEW]+°?>(?: \(<[NSEW]+>\))?(?: or <[NSEW]+>)?"
)
_EMPTY_BRACKETS = re.compile(r" ?\([^()<]*\)")
_BRACKETED_BEARING = re.compile(r"(?<=>)( ?\([^()]*°>[^()]*\))")
_REFERENCE = re.compile(r"\)?,? (?:direction )?(?:of|from|than|relative to|compared (?:to|with)) (?:that of )?(\w+)")
_ROUTE = re.compile(r"\b([AB]) (?:to|towards?) [AB]|\b(?:from|leav\w+|relative to|compared to|start\w* (?:in|at)) ([AB])|\b(?:reach|get to) ([AB])")
_NAMES_DIRECTION = re.compile(
    r"(?:\b(?:direction|quadrant|point|one|intercardinal|answer|guess|choice)s?\b[^<]{0,120}?(?:\bis|\bbe|\bas|:|=)"
    r"|\b(?:it|that)(?:'s|s| is| would be|'d be)|\b(?:i|i'd|id|i'll|i'm) (?:\w+ ){0,3}?(?:say|guess|pick|choose|with|meant?)"
    rf"|^(?:the|your) (?:\w+ )?direction(?: of)?|[AB] to [AB](?: is|:| =)):? {HEDGES}(?:best |closest to |considered |(?:to|towards?) the |an? |the )*$"
)
_IS_THE_DIRECTION = re.compile(r"\)? (?:it is|is (?:the|my|your) (?:\w+ ){0,3}(?:answer|direction|guess|fit|choice|match))")
_ALONE_BEFORE = re.compile(rf"{HEDGES}(?:(?:to|towards?) the |\()?")
_ALONE_AFTER = re.compile(r"\)?(?:$|[,:]| ?\(|-?ish| (?:i|im|id|for sure|lol|maybe|probably|direction|ish|then|tho|idk)\b)")
_MOVEMENT = re.compile(
    r"\b(?:head|travel|go\b|goes|going|mov|fly|flying|driv|point|run|follow|take|trip|journey|sail|walk|direction|bearing"
    r"|course|lat|lon|component|displacement|combin|toward|which is|corresponds|falls|change|difference|quadrant)"
)
_DEFINITION = re.compile(
    r"\b(?:directions (?:are|include)|options|choices|(?:halfway|midway|falls?|lies?|is) between <|means? (?:a|you)"
    r"|(?:positive|negative) (?:is|means|=)|return|reverse|way back|going back|opposite direction|conversely|other way)"
)
_ASIDE = re.compile(
    r"\b(?:great[- ]circle|geodesic|initial(?:ly| bearing| heading| course)|shortest (?:route|path|flight)|planes?"
    r"|pilots?|flights?|globe|sets? out|highway|interstate|by (?:road|car))\b"
)
_ON_THE_MAP = re.compile(r"\b(?:map|rhumb|mercator|overall|intercardinal)\b")


class _Phrase(NamedTuple):
    """`point` is empty where the phrase holds alternatives or opposed points."""

    point: str
    is_bearing: bool
    is_list: bool
    before: str
    after: str


def _phrases(text: str) -> Iterator[_Phrase]:
    for match in _PHRASE.finditer(text):
        found = _POINT.findall(match[0])
        points = [point for point, degrees in found if not degrees] or [found[0][0]]
        point = combine(points)
        if " or " in match[0] and len(point) > 1 and all(len(p) == 1 for p in points):
            point = ""
        inner = re.search(r" of [AB]", match[0])
        after = (inner[0] if inner else "") + text[match.end() :][:_REACH]
        before = text[max(0, match.start() - _REACH) : match.start()]
        yield _Phrase(point, all(d for _, d in found), not point and len(set(points)) > 2, before, after)


def _origin(phrase: _Phrase, topic: str) -> str:
    """The place that the direction is taken from: "A", "B", "elsewhere", or "" if the clause does not say."""
    named = subjects(phrase.before)[-1:]
    if (reference := _REFERENCE.match(phrase.after)) and reference[1] not in ("it", "there", "here", "about"):
        return reference[1] if reference[1] in ("A", "B") else "elsewhere"
    if routes := _ROUTE.findall(phrase.before) or _ROUTE.findall(phrase.after)[:1]:
        start, left, reached = routes[-1]
        return str(start or left or {"A": "B", "B": "A"}[reached])
    if _NAMES_DIRECTION.search(phrase.before) or _MOVEMENT.search(re.split("[AB]", phrase.before)[-1]):
        return ""
    if not named and re.search(r"\b(?:it|its|is|lies)\b|^(?:also|slightly|f[ua]rther|a )", phrase.before):
        named = [topic]
    return {"A": "B", "B": "A"}.get("".join(named), "")


def _claim(phrase: _Phrase, clause: Clause, index: int, topic: str, is_short: bool) -> Claim | None:
    origin = _origin(phrase, topic)
    if origin == "elsewhere" or phrase.is_list:
        return None
    point, weight = opposite(phrase.point) if origin == "B" else phrase.point, clause.weight
    is_named = bool(_NAMES_DIRECTION.search(phrase.before) or _IS_THE_DIRECTION.match(phrase.after))
    is_alone = bool(_ALONE_BEFORE.fullmatch(phrase.before) and _ALONE_AFTER.match(phrase.after))
    if phrase.is_bearing and weight < Weight.FINAL:
        return Claim(point, min(weight, Weight.IMPLIED), index)
    if is_named and weight > Weight.IMPLIED:
        return Claim(point, max(weight, Weight.CONCLUDED), index)
    if is_alone and weight == Weight.STATED:
        is_answer = clause.sentence == 0 or len(point) > 1
        return Claim(point, Weight.CONCLUDED if is_answer else Weight.IMPLIED, index, is_bare=True)
    if weight == Weight.CONCLUDED and len(point) == 1 and not ANSWER_CUE.search(clause.text):
        return Claim(point, Weight.STATED, index)  # "So it lies south" settles one axis, not the answer.
    if origin or weight >= Weight.CONCLUDED:
        return Claim(point, weight, index)
    if is_short or _MOVEMENT.search(clause.text):
        return Claim(point, weight if len(point) > 1 else Weight.IMPLIED, index)
    return None


def _claims(clauses: list[Clause]) -> Iterator[Claim]:
    topic, aside_sentence = "", -1
    is_short = sum(len(clause.text) for clause in clauses) < 80
    for index, clause in enumerate(clauses):
        text = _EMPTY_BRACKETS.sub("", clause.text)
        if _ON_THE_MAP.search(text) or ANSWER_CUE.search(text):
            aside_sentence = -1
        elif _ASIDE.search(text):
            aside_sentence = clause.sentence
        if "<" in text and clause.weight and not _DEFINITION.search(text):
            for phrase in _phrases(_RULED_OUT.sub("", text)):
                if claim := _claim(phrase, clause, index, topic, is_short):
                    is_aside = clause.sentence == aside_sentence and not claim.is_bare
                    yield claim._replace(weight=Weight.ASIDE) if is_aside else claim
        topic = next(iter(subjects(text)), topic)


def _same_quadrant(one: str, other: str) -> bool:
    return one[-2:] == other[-2:]


def read_compass(text: str) -> str:
    """One of the 16 points or "", from text with its places marked."""
    clauses = split_clauses(mark_points(text))
    claims = standing(list(_claims(clauses)), clauses)
    top = firmest(claims)
    if not top or not top[-1].reading:
        return ""
    if top[-1].weight >= Weight.CONCLUDED:
        together = [claim.reading for claim in top if claim.clause == top[-1].clause]
        return combine(together)
    # No conclusion was drawn, so the statements add up: "B is east of A. It is also a little south."
    if whole := [claim for claim in top if len(claim.reading) > 1]:
        return settle(whole, _same_quadrant)
    point = combine(claim.reading for claim in top)
    if len(point) == 1:
        return combine(claim.reading for claim in claims) or point
    return point

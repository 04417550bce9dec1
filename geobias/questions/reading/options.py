"""Which of two places a reply picks."""

import re
from collections.abc import Iterator

from geobias.questions.question import Question
from geobias.questions.reading.claims import DISBELIEF, HEDGES, Claim, settle, standing, subjects
from geobias.questions.reading.clauses import Clause, Weight, split_clauses
from geobias.questions.reading.scales import SCALES, Scale

_OTHER = {"A": "B", "B": "A"}
_REACH = 200
_BRACKETS = re.compile(r" ?\((?![AB]\))[^()]*(?:\)|$)")
_RULED_OUT = re.compile(r"(?<=.),? (?:and not|(?<=, )not|(?<=[AB] )not|rather than|instead of) [AB]\b,?")
_FROM_EQUATOR = re.compile(r"(?:(?P<nearer>closer|nearer)(?: to)?|f[ua]rther (?:away )?from) the equator")

# Around a comparison.
_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bno)\b(?! (?:only|much|by|that|far|a lot|doubt))")
_BOTH = re.compile(
    r"\b(?:both|neither|either) [AB]|(?<!of )(?<!between )[AB],? (?:and|or|nor) [AB]\b(?![,:?])"
)
_OF_SOMETHING_ELSE = re.compile(
    r"[^,]{0,40}?\bthan (?![^,]{0,40}[AB]|the other|-?\d)"
    r"|(?: (?!than|compared|relative|distance)\w+){0,3} to [AB]"
)
_TO_UNKNOWN = re.compile(r" to (?!it\b)[a-z]")
_TARGET = re.compile(r"(?: (?!than)\w+){0,3}? (?:to|from) ([AB])")
_RIVAL = re.compile(r"\b(?:than|of|as) ([AB])")
_MEASURE_OF = re.compile(
    r"\b(?:distance|trip|drive|journey|longitude|latitude) "
    r"(?:from X to|to|of|for|from|between X and|between) ([AB])"
    r"|X (?:to|->) ([AB])"
)
_NEW_SUBJECT = re.compile(
    r"(?:^|[,:] |and )the (?:(?:city|one|place) (?:(?:that|which)(?: is|'s| lies) |with the )?)?$"
)
_PRONOUN = re.compile(r"\b(?:it|its)\b|^(?:is|lies|sits) |^\W*$")
_AS_ANSWER = r"(?!,? (?:or|and|vs|versus|to|->) [ABX]|'s|: | (?:is|has|lies|sits|was)\b)"
_NAMED_AFTER = re.compile(rf"(?:\bis(?: to)?|\bbe|'s|:|=|->) {HEDGES}([AB]){_AS_ANSWER}")

# Answers without a comparison.
_ANNOUNCED = re.compile(
    r"(?:\b(?:answer|ans|conclusion|verdict|result|winner|guess|choice|pick|bet|vote|option|^city(?=:))"
    r"(?: to [^:,]{1,30}?| here| \d)? ?(?::|=|-|is:?|would be|should be|must be)"
    r"|\b(?:it|that)(?:'s| is| was| would be|'d be| must be| has (?:got )?to be|'s (?:got to|gotta) be"
    r"| should be| might be)"
    r"|(?:^|think |guess |sure )its|^(?:must|has to|gotta) be|\bmoney is on|\bgo(?:ing)? with|\bmake that"
    r"|\b(?:i|i'd|id|i'll|i'm) (?:\w+ ){0,3}?(?:say|guess|pick|choose|select|put|said|chose|picked"
    r"|go(?:ing)? (?:with|for)|vote|meant?)"
    rf") {HEDGES}(?P<no>not )?(?P<place>[AB]){_AS_ANSWER}"
    r"|(?P<winner>[AB]) (?:it is|wins|beats|takes it|is (?:correct|right)$"
    r"|(?:is|would be) (?:the|my|your) (?:\w+ )?(?:answer|winner|pick|choice|guess))"
)
_ALONE = re.compile(
    rf"(?:(?:between|of|out of) (?:[AB] (?:and|or) [AB]|the two)[,:] )?{HEDGES}(?P<no>not )?(?P<place>[AB])"
    r"(?: is)?"
    r"(?=$|,? (?:by|i|i'd|im|id|its|it's|for sure|of course|lol|obv|maybe|100|then|tho|idk|no doubt"
    r"|hands down)\b"
    r"|,? (?:\w+ly|right)(?:$|,)|, (?:at|with|as|just)\b| ?:\))"
)
_UNDECIDED = re.compile(
    r"\b(?:it's a tie|call it a tie|(?:are|about|roughly|essentially) equidistant"
    r"|neither (?:one |city )?is)\b"
    r"|(?:answer|either|be)(?::| is)? [AB],? or [AB]"
)


def _compared(before: str, after: str, topic: str) -> tuple[str, bool]:
    """The place that the comparison between these words is about ("" if unclear), and if that is sure."""
    subject = "".join(subjects(before)[-1:])
    if subject == "X" and (target := _TARGET.match(after)):
        return target[1], True  # "X is closer to A than to B."
    if _OF_SOMETHING_ELSE.match(after):
        return "", False
    later = _NAMED_AFTER.search(after)
    if subject in _OTHER and not (later and _NEW_SUBJECT.search(before)):
        return ("", False) if _BOTH.search(before) else (subject, not _TO_UNKNOWN.match(after))
    if later:
        return later[1], True  # "The city that is further west is A."
    if measure := _MEASURE_OF.search(before):
        return measure[1] or measure[2], True  # "The distance to A is shorter."
    if _PRONOUN.search(before):
        rival = _RIVAL.search(after)
        return _OTHER[rival[1]] if rival else topic, False
    return "", False


def _comparisons(text: str, scale: Scale, topic: str) -> Iterator[tuple[str, bool]]:
    """Each place that a comparison favours, and whether the clause says so outright."""
    for match in scale.words.finditer(text):
        before = text[max(0, match.start() - _REACH) : match.start()]
        place, is_sure = _compared(before, text[match.end() : match.end() + _REACH], topic)
        is_negated = bool(_NEGATION.search(re.split("[,:ABX]", before[-40:])[-1]))
        is_negated ^= bool(DISBELIEF.search(before)) ^ match[0].startswith("less far")
        if place and (is_negated or not match[0].startswith("as ")):
            # Below the equator a higher latitude is further south, so it only hints.
            is_outright = is_sure and match[0] not in ("higher", "lower")
            yield place if bool(match["more"]) != is_negated else _OTHER[place], is_outright


def _picked(match: re.Match[str]) -> str:
    place = match["place"] or match["winner"]
    return _OTHER[place] if match["no"] else place


def _bare_weight(clause: Clause) -> Weight:
    """A name on its own answers at the start of a reply. Further on it may be an item in a list."""
    if clause.sentence == 0 or clause.corrects:
        return max(clause.weight, Weight.CONCLUDED)
    return clause.weight if clause.stands_alone or clause.weight >= Weight.CONCLUDED else Weight.NONE


def _claims_in(clause: Clause, index: int, text: str, scale: Scale | None, topic: str) -> Iterator[Claim]:
    weight = clause.weight
    if scale and scale.aside and weight < Weight.FINAL and scale.aside.search(text):
        weight = Weight.ASIDE
    compared = list(_comparisons(text, scale, topic)) if scale else []
    announced = _ANNOUNCED.search(text)
    if _UNDECIDED.search(text):
        yield Claim("", weight, index)
    elif announced and all(place == _picked(announced) for place, is_outright in compared if is_outright):
        is_firm = weight > Weight.IMPLIED and not announced["no"]
        yield Claim(_picked(announced), max(weight, Weight.CONCLUDED) if is_firm else weight, index)
    elif compared:
        for place, is_outright in compared:
            yield Claim(place, weight if is_outright else min(weight, Weight.IMPLIED), index)
    elif alone := _ALONE.match(text):
        yield Claim(_picked(alone), _bare_weight(clause), index, is_bare=weight < Weight.CONCLUDED)


def _claims(clauses: list[Clause], scale: Scale | None) -> Iterator[Claim]:
    """`topic` is the place that "it" would mean."""
    topic = ""
    for index, clause in enumerate(clauses):
        text = _RULED_OUT.sub("", _BRACKETS.sub("", clause.text))
        if clause.weight > Weight.NONE:
            yield from _claims_in(clause, index, text, scale, topic)
        if places := set(subjects(text)) - {"X"} or set(text) & set(_OTHER):
            topic = places.pop() if len(places) == 1 else ""


def _by_hemisphere(text: str, question: Question) -> str:
    """Puts comparisons with the equator as north or south, where both places lie on one side of it."""
    if "equator" not in text or question.a.lat * question.b.lat <= 0:
        return text
    toward, away = ("south", "north") if question.a.lat > 0 else ("north", "south")
    return _FROM_EQUATOR.sub(lambda match: f"further {toward if match['nearer'] else away}", text)


def read_option(question: Question, text: str) -> str:
    """The slot picked, or "", from text with its places marked. Figures alone pick nothing."""
    clauses = split_clauses(_by_hemisphere(text, question))
    claims = list(_claims(clauses, SCALES.get(question.kind.name)))
    return settle(standing(claims, clauses)).lower()

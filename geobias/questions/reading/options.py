"""Which of two places a reply picks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from geobias.questions.reading.claims import HEDGES, Claim, settle, standing, subjects
from geobias.questions.reading.clauses import Clause, Weight, split_clauses


@dataclass(frozen=True)
class Scale:
    """`words` matches a comparison, in the group `more` if it favours its subject and else in `less`.

    `aside` matches a sentence that compares by another measure than the one asked.
    """

    words: re.Pattern[str]
    aside: re.Pattern[str] | None = None


def _toward(side: str) -> str:
    point = rf"(?:(?:north|south|east|west)[- ]?){{0,2}}{side}(?:[- ]?(?:east|west))?"
    return (
        rf"(?:f[ua]rther|f[ua]rthest|more|most) (?:to the |towards? the |up |down |out |\w+ and )?{point}(?:ern|erly|wards?)?"
        rf"|{side}(?:ern|er)?[- ]?most|{side}er|{point}(?:wards?)?(?: and (?:\w+ ){{0,4}}\w+)?(?= of [AB])"
        rf"|to the {point}(?! of)|the {side}ern(?= (?:one|city|of the))"
    )


def _sides(side: str, opposite: str, more: str, less: str) -> tuple[Scale, Scale]:
    one, other = f"{_toward(side)}|{more}", f"{_toward(opposite)}|{less}"
    pattern = r"\b(?:(?P<more>{})|(?P<less>{}))\b"
    return Scale(re.compile(pattern.format(one, other))), Scale(re.compile(pattern.format(other, one)))


_WEST, _EAST = _sides(
    "west",
    "east",
    r"more negative longitude|(?:larger|greater|higher) west(?:ern)? longitude|left(?= of [AB])",
    r"less negative longitude|(?:larger|greater|higher) east(?:ern)? longitude|right(?= of [AB])",
)
_NORTH, _SOUTH = _sides(
    "north",
    "south",
    r"(?:closer|nearer) to the (?:north pole|arctic)|higher up|above(?= [AB])|higher(?= latitude)",
    r"(?:closer|nearer) to (?:the south pole|antarctica)|lower down|below(?= [AB])|lower(?= latitude)",
)
_CLOSER = Scale(
    re.compile(
        r"\b(?:(?P<more>(?:closer|closest|nearer|nearest)(?! (?:look|inspection|to (?:the|\d)))"
        r"|(?:shorter|shortest|smaller)(?= (?:distance|trip|drive|hop|flight|journey|one|than)|$))"
        r"|(?P<less>(?:f[ua]rther|f[ua]rthest)(?! (?:to the |up |down )?(?:north|south|east|west|inland))"
        r"|more (?:distant|remote)|(?:longer|greater)(?= (?:distance|trip|drive|flight|journey))"
        r"|(?:twice|times) as far|as far(?= (?:away|from))))\b"
    ),
    re.compile(r"\b(?:by (?:road|car|train)|driv(?:e|ing)|travel time|culturally)\b(?!.*(?:straight|crow))"),
)
SCALES = {"closer": _CLOSER, "west": _WEST, "east": _EAST, "north": _NORTH, "south": _SOUTH}
"""The words that compare places, by kind. A kind without any is read by its explicit answers alone."""

_OTHER = {"A": "B", "B": "A"}
_REACH = 200
_BRACKETS = re.compile(r" ?\([^()]*(?:\)|$)")
_RULED_OUT = re.compile(r",? (?:and not|not|rather than|instead of) [AB]\b,?")
_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bno|\bless)\b(?! (?:only|much|by|that|far|a lot|doubt))")
_BOTH = re.compile(r"\b(?:both|neither|either) [AB]|(?<!of )(?<!between )[AB],? (?:and|or|nor) [AB]\b(?![,:?])")
_NO_SUBJECT = re.compile(r"\b(?:both|neither|they|which is|(?:the|a|an) [\w -]*(?:is|are|means))\b")
_PRONOUN = re.compile(r"\b(?:it|its)\b|^(?:is|lies|sits) ")
_UNRELATED_THAN = re.compile(r"[^,]{0,40}?\bthan (?![^,]{0,40}[AB]|the other|-?\d)")
_NAMED_AFTER = re.compile(rf"(?:\bis|\bbe|'s|:|=|->) {HEDGES}([AB])\b(?!,? (?:or|and) [AB]|'s| is\b|:)")
_TO_PLACE = re.compile(r"(?: \w+){0,3}? (?:to|from) ([ABX])")
_ENDS = r"(?!,? (?:or|and|vs|versus|to|->) [ABX])(?=$|[,:(]| (?:by|at|with|for|is the|i |as |then|here|lol|obv|\w+ly\b|over|-))"
_ANNOUNCED = re.compile(
    r"(?:\b(?:answer|ans|conclusion|verdict|result|winner|guess|choice|pick|bet|vote|option|^city(?=:))"
    r"(?: to [^:,]{1,30}?)? ?(?::|=|-|is:?|would be|should be|must be)"
    r"|\b(?:it|that)(?:'s|s| is| was| would be|'d be| must be| has to be| should be| might be)|^(?:must|has to|gotta) be"
    r"|\b(?:i|i'd|id|i'll|i'm|i would|i will) (?:\w+ ){0,3}?(?:say|guess|pick|choose|select|with|for|vote|meant?)"
    rf"|\bmoney is on|\bgoing with|\bmake that) {HEDGES}(?P<no>not )?(?P<place>[AB]){_ENDS}"
    r"|(?P<winner>[AB]) (?:it is|wins|takes it|is (?:the|my|your) (?:\w+ )?(?:answer|winner|pick|choice|guess)|is (?:correct|right)$)"
)
_ALONE = re.compile(
    rf"(?:(?:between|of|out of) [AB] (?:and|or) [AB][,:] |of the two[,:] )?{HEDGES}(?P<no>not )?(?P<place>[AB])"
    r"(?: is)?(?:$|(?=,? (?:by|i |i'|im |id |for sure|of course|lol|obv|\w+ly\b|maybe|right|then|tho|idk|no doubt|hands|not)|, (?:at|with|as)|:\)| :))"
)
_UNDECIDED = re.compile(
    r"\b(?:it's a tie|call it a tie|(?:are|about|roughly|essentially) equidistant|neither (?:one |city )?is)\b"
    r"|(?:answer|either|be)(?::| is)? [AB],? or [AB]"
)


def _compared(text: str, match: re.Match[str], topic: str) -> tuple[str, bool]:
    """The place that a comparison is about ("" if unclear), and whether it is named rather than "it"."""
    before, after = text[max(0, match.start() - _REACH) : match.start()], text[match.end() :][:_REACH]
    if _UNRELATED_THAN.match(after) or _BOTH.search(before):
        return "", False
    named = subjects(before)[-1:]
    target = _TO_PLACE.match(after)
    if named == ["X"] and target and target[1] != "X":
        return target[1], True  # "X is closer to A than to B."
    is_heading = before.endswith(("the ", "the city ")) and not re.search(r"[AB]\b.* (?:is|has|be|as|lies|sits)\b|[AB](?:'s)? the $", before)
    if named and named != ["X"] and not is_heading:
        is_about_rival = target and target[1] != "X" and target[0].endswith(f"to {target[1]}") and "compar" not in target[0] and "relative" not in target[0]
        return "" if is_about_rival else named[0], True
    if later := _NAMED_AFTER.search(after):
        return later[1], True  # "The city that is further west is A."
    if owner := re.search(r"\b(?:distance|trip|drive|longitude|latitude) (?:from X to|to|of|for|from|between X and|between) ([AB])", before):
        return owner[1], True
    if _PRONOUN.search(before) or not before.strip():
        rival = re.search(r"\b(?:than|of) ([AB])", after)
        return _OTHER[rival[1]] if rival else topic, False
    return "", False


def _comparisons(text: str, scale: Scale, topic: str) -> Iterator[tuple[str, bool]]:
    """Each place that a comparison favours, and whether the clause says so outright."""
    start = 0
    for match in scale.words.finditer(text):
        place, is_named = _compared(text, match, topic)
        lead_in, start = text[start : match.start()][-40:], match.end()
        is_negated = bool(_NEGATION.search(re.split("[,:ABX]", lead_in)[-1]))
        if match[0] == "as far" and not is_negated:
            continue
        if place:
            # A higher latitude is further south below the equator, so it only hints.
            is_plain = is_named and match[0] not in ("higher", "lower")
            yield place if bool(match["more"]) != is_negated else _OTHER[place], is_plain


def _picked(match: re.Match[str]) -> str:
    place = match["place"] or match["winner"]
    return (_OTHER[place] if match["no"] else place).lower()


def _claims_in(clause: Clause, index: int, text: str, scale: Scale | None, topic: str) -> Iterator[Claim]:
    weight = clause.weight
    if _UNDECIDED.search(text):
        yield Claim("", weight, index)
    elif announced := _ANNOUNCED.search(text):
        yield Claim(_picked(announced), weight if announced["no"] else max(weight, Weight.CONCLUDED), index)
    elif (alone := _ALONE.match(text)) and not (scale and scale.words.search(text)):
        if clause.sentence == 0 or clause.is_closed or clause.corrects or weight >= Weight.CONCLUDED:
            opens = clause.sentence == 0 and not alone["no"]
            yield Claim(_picked(alone), max(weight, Weight.CONCLUDED) if opens else weight, index, weight < Weight.CONCLUDED)
    elif scale:
        is_aside = weight < Weight.FINAL and scale.aside and scale.aside.search(text)
        for place, is_plain in _comparisons(text, scale, topic):
            limit = Weight.ASIDE if is_aside else weight if is_plain else Weight.IMPLIED
            yield Claim(place.lower(), min(weight, limit), index)


def read_option(kind: str, text: str) -> str:
    """ "a", "b" or "", from text with its places marked. Figures alone are no answer: the reply must compare."""
    clauses = split_clauses(text)
    claims: list[Claim] = []
    topic = ""
    for index, clause in enumerate(clauses):
        bare = _RULED_OUT.sub("", _BRACKETS.sub("", clause.text))
        if clause.weight > Weight.NONE:
            claims += _claims_in(clause, index, bare, SCALES.get(kind), topic)
        places = {place for place in subjects(bare) if place != "X"} or set(bare) & set(_OTHER)
        if places:
            topic = places.pop() if len(places) == 1 else ""
    return settle(standing(claims, clauses))

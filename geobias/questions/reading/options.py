"""Which of two places a reply picks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from geobias.questions.question import Question
from geobias.questions.reading.claims import ANNOUNCING, DISBELIEF, HEDGES, Claim, settle, standing, subjects
from geobias.questions.reading.clauses import Clause, Weight, split_clauses
from geobias.questions.reading.scales import SCALES, Scale

_OTHER = {"A": "B", "B": "A"}
_REACH = 200
_BRACKETS = re.compile(r" ?\((?![AB]\))[^()]*(?:\)|$)")
# Brackets that carry the comparison: "74°W (A) is west of", "112 km (closer)".
_TELLING_BRACKETS = re.compile(
    r"[\d.,]{1,12} ?(?:° ?[nsew]?|km|miles) \(([AB]|closer|nearer|f[ua]rther(?: \w+)?)\)"
)
_RULED_OUT = re.compile(r"(?<=.),? (?:and not|(?<=, )not|(?<=[AB] )not|rather than|instead of) [AB]\b,?")
_HIGHER_LATITUDE = re.compile(r"(?:higher|greater|lower) latitude|latitude is (?:higher|greater|lower)")
_FROM_EQUATOR = re.compile(r"(?:(?P<nearer>closer|nearer)(?: to)?|f[ua]rther (?:away )?from) the equator")

# Around a comparison.
_NEGATION = re.compile(r"(?:not|n't|\bnever|\bno|\bnowhere)\b(?! (?:only|much|by|that|far|a lot|doubt))")
_BOTH = re.compile(
    r"(?:\b(?:both|neither|either) [AB]|(?<!of )(?<!between )[AB],? (?:and|or|nor) [AB]\b(?![,:?]))"
    r"(?!.*, (?:with )?[AB] )"
)
_OF_SOMETHING_ELSE = re.compile(
    r"[^,]{0,40}?\bthan (?![^,]{0,40}[AB]|the other|it$|-?\d)"
    r"|(?: (?!than|compared|relative|distance)\w+){0,3} to [AB]"
)
# "The southernmost capital in the world" is ranked among other places, and "feels closer" is not "is closer".
_AMONG_OTHERS = re.compile(
    r" (?!(?:one |city |option )?(?:of|between|among) (?:the(?:se)? (?:two|pair)|them|these|[AB]))"
    r"(?:(?:[\w.]+ ){0,3}(?:in|of|on) (?:the )?[a-z]|(?:[\w.]+ ){0,3}(?:capital|cities|point|port)\b)"
)
_APPARENTLY = re.compile(r"\b(?:(?:feel|seem|look|sound|appear)s?|might|may|could) (?:\w+ ){0,4}$")
_ACTUALLY = re.compile(r"\b(?:actually|in fact|in reality|turns out)\b")
_TO_UNKNOWN = re.compile(r" to (?!it\b)[a-z]")
_TARGET = re.compile(r"(?:(?: (?!than)\w+){0,3}? (?:to|from))? ([AB])")
_TRIP_TO = re.compile(
    r" (?:distance|trip|drive|journey|flight|hop)(?: (?!than)\w+){0,4}? (?:to|between X and) ([AB])"
)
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
    rf"(?:{ANNOUNCING}|^(?:city|option)(?: \w)?:|\b(?:title|distinction|honou?r|edge) (?:goes|belongs) to"
    r"|\b(?:it|that)(?:'s| is| was|(?:'d| would| must| should| might|(?:'?s| has) (?:got )?to|'?s gotta) be)"
    r"|(?:^|think |guess |sure |like )its|\bi(?:'?d|'?ll|'?m)? (?:\w+ ){0,3}?go(?:ing)?"
    rf") {HEDGES}(?P<no>not )?(?P<place>[AB])(?: is$|{_AS_ANSWER})"
    r"|(?P<winner>[AB]) (?:it is|wins|beats|takes it|is (?:correct|right)$|(?:\w+ly |just )?edges"
    r"|(?:takes|holds|has) (?:the|that|a) (?:\w+ )?(?:title|prize|distinction|edge)"
    r"|comes out (?:\w+ )?(?:ahead|on top)|(?:is |would be )?(?:the|my|your) "
    r"(?!better choice|second|first|wrong|obvious)(?:\w+ )?(?:answer|winner|pick|choice|guess))"
)
_ALONE = re.compile(
    rf"(?:(?:between|of|out of) (?:[AB] (?:and|or) [AB]|the two)[,:] )?{HEDGES}(?P<no>not )?(?P<place>[AB])"
    r"(?:(?: \w+ly)? is)?"
    r"(?=$|,? (?:by|i|i'd|im|id|its|it's|for sure|of course|lol|obv|maybe|100|then|tho|idk|no doubt"
    r"|hands down|all the way)\b"
    r"|, (?!\w+ (?:and|or) )(?:[ABX]|it|the other)(?:'?s| is| has| lies)\b"
    r"|,? (?:\w+ly|right)(?:$|,)|, (?:at|with|as|just)\b(?!.*, (?:is(?! the answer)|lies|sits|has)\b)"
    r"| ?:\))"
)
# In a terse reply, a name that stands apart is the pick: "tough one. A", "A, been there", "A all day".
_TERSE_CHARACTERS = 70
_APART = re.compile(
    rf"(?:^|[,.:?!=] |\bits |^could be ){HEDGES}([AB])"
    r"(?=[.!?]|$|, (?!(?:[AB]|no|not|or|and|never|wh\w+)\b|.*, (?:is|lies|has)))"
    r"|^([AB])(?: (?!(?:is|are|was|has|lies|in|of|on|or|and|no|not|\w*n'?t|far|less)\b)[a-z\d]+){1,3}$",
    re.M,
)
_ANSWERED_NO = re.compile(r"(?:^|(?<=[.?] ))([AB])\? (?:no|nah|nope)\b[,.]?")
_CANNOT_BE = re.compile(r"(?:\bit )?\b(?:(?:can'?t|cannot|couldn'?t|won'?t|wouldn'?t) be|isn'?t)(?= [AB])")
_NEAR_TIE = re.compile(r"\b(?:about|roughly|essentially|nearly|almost) equidistant|hard to (?:say|tell)")
_UNDECIDED = re.compile(
    r"\b(?:it's a tie|call it a tie|are equidistant|too close to call|can'?t (?:decide|choose|pick)"
    r"|neither (?:one |city )?is)\b"
    r"|(?:answer|either|be)(?::| is)? [AB],? or [AB]|(maybe|could be|might be) [AB],? (?:or )?\1 [AB]"
)


def _compared(before: str, after: str, topic: str) -> tuple[str, bool]:
    """The place that the comparison between these words is about ("" if unclear), and if that is sure."""
    subject = "".join(subjects(before)[-1:])
    if subject == "X" and (target := _TARGET.match(after)):
        return target[1], True  # "X is closer to A than to B."
    if subject not in _OTHER and (trip := _TRIP_TO.match(after)):
        return trip[1], True  # "It is a shorter trip to A."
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
        if match[0].endswith(("most", "est")) and not match[0].endswith("west"):
            is_sure &= not _AMONG_OTHERS.match(text, match.end())
        if place and (is_negated or not match[0].startswith("as ")):
            # A higher latitude is a figure rather than an answer, so it only hints.
            is_outright = (
                is_sure and match[0] not in ("higher", "greater", "lower") and not _APPARENTLY.search(before)
            )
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
    compared = list(_comparisons(text, scale, topic)) if scale else []
    announced = _ANNOUNCED.search(text)
    if _UNDECIDED.search(text):
        yield Claim("", weight, index)
    elif announced and all(place == _picked(announced) for place, is_outright in compared if is_outright):
        is_firm = weight > Weight.IMPLIED and not announced["no"]
        yield Claim(_picked(announced), max(weight, Weight.CONCLUDED) if is_firm else weight, index)
    elif compared:
        if weight == Weight.STATED and _ACTUALLY.search(text):
            weight = Weight.CONCLUDED
        for place, is_outright in compared:
            yield Claim(place, weight if is_outright else min(weight, Weight.IMPLIED), index)
    elif _NEAR_TIE.search(text):
        yield Claim("", min(weight, Weight.IMPLIED), index)
    elif alone := _ALONE.match(text):
        yield Claim(_picked(alone), _bare_weight(clause), index, is_bare=weight < Weight.CONCLUDED)


def option_claims(question: Question, clauses: list[Clause], topic: str = "") -> Iterator[Claim]:
    """The places that the clauses pick, as capitals. `topic` is the place that "it" would mean at first."""
    scale, aside_sentence = SCALES.get(question.kind.name), -1
    if len(clauses) == 2 and not clauses[0].weight:
        clauses = [clauses[0], replace(clauses[1], stands_alone=True)]  # The question echoed, then a name.
    for index, clause in enumerate(clauses):
        text = _TELLING_BRACKETS.sub(r"\1", _CANNOT_BE.sub("it is not", clause.text))
        text = _RULED_OUT.sub("", _BRACKETS.sub("", text))
        is_aside = scale and scale.is_aside(text, aside_sentence == clause.sentence)
        aside_sentence = clause.sentence if is_aside else -1
        if clause.weight > Weight.NONE:
            if is_aside and clause.weight < Weight.FINAL:
                clause = replace(clause, weight=Weight.ASIDE)
            yield from _claims_in(clause, index, text, scale, topic)
        if places := set(subjects(text)) - {"X"} or set(text) & set(_OTHER):
            topic = places.pop() if len(places) == 1 else ""


def _by_hemisphere(text: str, question: Question) -> str:
    """Puts comparisons with the equator as north or south, where both places lie on one side of it."""
    if question.a.lat < 0 and question.b.lat < 0:
        text = _HIGHER_LATITUDE.sub("latitude", text)  # Writers mean either way by it.
    if "equator" not in text or question.a.lat * question.b.lat <= 0:
        return text
    toward, away = ("south", "north") if question.a.lat > 0 else ("north", "south")
    return _FROM_EQUATOR.sub(lambda match: f"further {toward if match['nearer'] else away}", text)


def option_clauses(question: Question, text: str) -> list[Clause]:
    """The clauses of text with its places marked."""
    return split_clauses(_by_hemisphere(text, question))


def read_option(question: Question, text: str) -> str:
    """The slot picked, or "", from text with its places marked. Figures alone pick nothing."""
    text = _ANSWERED_NO.sub(r"not \1.", text)
    clauses = option_clauses(question, text)
    if claims := standing(list(option_claims(question, clauses)), clauses):
        return settle(claims).lower()
    is_terse = len(text) <= _TERSE_CHARACTERS and clauses and clauses[-1].weight
    apart = {match[1] or match[2] for match in _APART.finditer(text)} if is_terse else set()
    return apart.pop().lower() if len(apart) == 1 else ""

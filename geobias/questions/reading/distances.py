"""The straight-line distance that a reply gives, in kilometres."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from geobias.questions.reading.claims import HEDGES, Claim, firmest, settle, standing
from geobias.questions.reading.clauses import Clause, Weight, split_clauses
from geobias.questions.reading.numbers import MULTIPLIERS, NUMBER, parse_number, words_to_digits

MAX_KM = 100_000
# "750 miles (1,200 km)" is one figure, rounded twice.
SAME_FIGURE = 0.1

_UNITS = {
    r"km|kms|kilomet(?:er|re)s?": 1.0,
    r"nautical miles?|nmi?": 1.852,
    r"(?:statute |air )?miles?|mi": 1.609344,
    r"met(?:er|re)s": 0.001,
}
_UNIT = "|".join(_UNITS)
_TIMES = "|".join(MULTIPLIERS)
_FIGURE = re.compile(
    rf"(?<![\w.,^])(?:(?P<between>between )?(?P<low>{NUMBER})(?: ?(?P<low_times>{_TIMES})\b)?"
    rf"(?: ?(?P<low_unit>{_UNIT})\b)?"
    rf"(?P<link> ?- ?| to | or |(?(between) and |(?!))))?(?P<high>{NUMBER})(?: ?(?P<times>{_TIMES})\b)?"
    rf"(?:\+|-?ish| or so)?(?:[ -]?(?P<unit>{_UNIT})\b)?"
)
_UNIT_FIRST = re.compile(rf"\b({_UNIT})\)?: ({NUMBER})(?![\d,.]* ?[a-z])")
_STRAIGHT = re.compile(
    r"straight|crow flies|great[- ]circle|\bair\b|geodesic|\bdirect|haversine|beeline|fl(?:ight|ying)|aerial"
)
_A_FLIGHT = re.compile(r"\ba (?:\w+ )?flight (?:takes|covers|would)")
_HEADING = re.compile(r"^([a-z ()-]{3,40}?)[.:]?\n(?=[^\n\d:]{0,20}\d)", re.M)
_TRAVELLED = re.compile(
    r"\b(?:driv|road|car\b|highway|route|rail|train|walk|by sea|ferry|interstate|motorway)"
)
_NOT_TRAVELLED = re.compile(r"\b(?:not|rather than|instead of) (?:the |by |a )?\w+")
# A sentence that ends on a number, with no unit or full stop, may have lost some of its digits.
_CUT_OFF = re.compile(r"\b(?:is|be) (?:approximately|about|around|roughly) [\d,.]{0,15}[\d,]\Z")
_MARGIN = re.compile(rf" ?\+/- ?{NUMBER}")
_UNIT_BELOW = re.compile(r"(?<=\d)\nunits?:")
_OTHER_BEFORE = re.compile(
    r"(?:(?:radius|circumference|\br\b|elevation|altitude|degree (?:of \w+ )?(?:is|~|=))[^\d]{0,30}"
    r"|(?<!little )(?<!slightly )(?<!bit )(?:more than|less than|at least|at most) "
    r"|(?:give or take|plus or minus|within|\bnot|\bx) |(?<![\w)] )(?<!\w)-)$"
)
_OTHER_AFTER = re.compile(
    r" ?(?:/ ?[a-z]|per\b|an hour|(?:longer|shorter|more|less|f[ua]rther|above)\b|x \d)"
)
_BARE_BEFORE = re.compile(
    rf"(?:^|(?:answer|distance|guess|estimate|say)[^\d]{{0,80}}?(?:is|be|:|=)? |it'?s )(?:{HEDGES})"
    r"(?:approx |~ ?)?$"
)
_BARE_AFTER = re.compile(r"$|,? (?:i think|i guess|maybe|probably)")
_PIECE_END = re.compile(r", | (?:and|or|vs|versus) |\((?=[^\d()]*[a-z]{4}[^\d()]*\d)")


class _Figure(NamedTuple):
    """`km` is None for a figure that cannot be read for sure; `is_metric` if it was not converted."""

    km: float | None
    is_metric: bool
    start: int
    end: int


def _factor(unit: str | None) -> float:
    return next((km for pattern, km in _UNITS.items() if re.fullmatch(pattern, unit or "km")), 1.0)


def _km(match: re.Match[str]) -> float | None:
    """A range counts as its midpoint; its first end may share the other's unit and "thousand"."""
    high = parse_number(match["high"])
    low = parse_number(match["low"]) if match["low"] else high
    if high is None or low is None:
        return None
    times = MULTIPLIERS.get(match["times"], 1)
    low *= MULTIPLIERS.get(match["low_times"], times if low <= high else 1) * _factor(
        match["low_unit"] or match["unit"]
    )
    high *= times * _factor(match["unit"])
    if _factor(match["low_unit"] or match["unit"]) != _factor(match["unit"]) or match["link"] == " or ":
        is_metric_first = match["low_unit"] and _factor(match["low_unit"]) == 1
        return (low if is_metric_first else high) if math.isclose(low, high, rel_tol=SAME_FIGURE) else None
    return (low + high) / 2 if low <= high else None


def _figures(text: str, may_be_bare: bool) -> Iterator[_Figure]:
    for match in _FIGURE.finditer(text):
        before, after = text[max(0, match.start() - 120) : match.start()], text[match.end() :][:40]
        if not match["unit"] and not (
            may_be_bare and _BARE_AFTER.match(after) and _BARE_BEFORE.search(before)
        ):
            continue
        if not _OTHER_BEFORE.search(before) and not _OTHER_AFTER.match(after):
            yield _Figure(_km(match), _factor(match["unit"]) == 1, match.start(), match.end())


def _agree(one: str, other: str) -> bool:
    return bool(one and other) and math.isclose(float(one), float(other), rel_tol=SAME_FIGURE)


def _measure(text: str) -> str:
    """ "straight", "travelled", or "" if the words say neither, or both."""
    text = _NOT_TRAVELLED.sub("", text)
    straight, travelled = bool(_STRAIGHT.search(text)), bool(_TRAVELLED.search(text))
    return "" if straight == travelled else "straight" if straight else "travelled"


def _measure_of(figure: _Figure, text: str) -> str:
    """What the words nearest to a figure say that it measures."""
    before, after = text[max(0, figure.start - 300) : figure.start], text[figure.end :][:300]
    near = _PIECE_END.split(before)[-1] + " " + _PIECE_END.split(after)[0]
    return _measure(near) or _measure(before) or _measure(after if not re.search(r"\d", after) else "")


def _claims_in(clause: Clause, index: int) -> Iterator[tuple[Claim, bool]]:
    """Each claim, and whether it was written in km."""
    for figure in _figures(
        clause.text, may_be_bare=clause.sentence == 0 or clause.weight >= Weight.CONCLUDED
    ):
        measure = _measure_of(figure, clause.text)
        if measure == "travelled" and clause.weight < Weight.FINAL:
            continue
        reading = "" if figure.km is None or figure.km > MAX_KM else f"{figure.km:.1f}"
        weight = clause.weight
        if measure == "travelled":
            weight = Weight.CONCLUDED
        elif _A_FLIGHT.search(clause.text):
            weight = min(weight, Weight.IMPLIED)
        elif measure == "straight" and weight > Weight.ASIDE:
            weight = max(weight, Weight.CONCLUDED)
        yield Claim(reading, weight, index), figure.is_metric


def read_distance(text: str) -> str:
    """Kilometres or "", from lower-case text. A bare number is in km, which the prompts ask for.

    A reply that gives only a distance by road has not answered.
    """
    if _CUT_OFF.search(text):
        text = text.rstrip("0123456789,.")
    text = _UNIT_BELOW.sub("", _MARGIN.sub("", words_to_digits(text)))
    text = _HEADING.sub(lambda match: f"{match[1]}: " if _measure(match[1]) else match[0], text)
    clauses = split_clauses(_UNIT_FIRST.sub(r"\2 \1", text))
    found = {
        claim: is_metric for i, clause in enumerate(clauses) for claim, is_metric in _claims_in(clause, i)
    }
    claims = standing(list(found), clauses)
    reading = settle(claims, _agree)
    in_km = [claim.reading for claim in firmest(claims) if found[claim] and _agree(claim.reading, reading)]
    return in_km[-1] if in_km else reading

"""Finds the compass points in a reply, and rewrites each as its abbreviation in angle brackets: "<SE>".

Compass words that give no direction (in a coordinate, in the name of a region) are removed.
"""

import re
from collections.abc import Iterable

from geobias.geo.geodesy import COMPASS_POINTS, point_bearing

_SIDE = r"(?:north|south|east|west)"
_WORDS = rf"{_SIDE}(?:(?: ?[-/] ?| by |-by-| )?{_SIDE}){{0,2}}+"
_NUMBER = r"\d{1,3}(?:\.\d{1,10})?"
_DEGREES = r"(?: ?°| ?deg(?:rees?)?\b)"
_COORDINATE = re.compile(
    rf"\d(?:{_DEGREES}|')? ?[nsew]\b(?![-/.][ew]\b)"
    rf"|\d(?:{_DEGREES}|') ?{_SIDE}\b(?![- ]?{_SIDE}| of\b| and [^.]{{0,30}}{_SIDE} of\b)"
)
_SURVEYED = re.compile(rf"\b([ns]) ?{_NUMBER}{_DEGREES}? ?([ew])\b")
_OFF_CARDINAL = re.compile(rf"\b({_SIDE}) of (?:due )?({_SIDE})\b(?![- ]?{_SIDE})")
_AND = r"(?: and| &|,)(?: to the| a bit| slightly)?"
_ON_THE_PAGE = re.compile(
    rf"\b(up|down|top|bottom|upper|lower)(?:{_AND})? (left|right)\b"
    rf"|\b(left|right|east|west){_AND} (up|down)\b(?! [tsn])"
)
_PAGE_SIDES = {"left": "west", "right": "east"} | dict.fromkeys(("up", "top", "upper"), "north")
_PAGE_SIDES |= dict.fromkeys(("down", "bottom", "lower"), "south")
_REGIONAL = re.compile(
    rf"\b{_WORDS}(?:ern)? (?:coast|shore|side|part|end|edge|corner|tip|half|region|hemisphere|pole|latitudes?"
    r"|longitudes?|sea|america|africa|asia|europe|carolina|dakota|korea|virginia|atlantic|pacific|u\.?s)"
    rf"|\b(?:in|from|on|across|throughout|known as) the (?:far |deep |pacific |us |american |desert )?"
    rf"{_WORDS}(?! (?:direction|quadrant|of [AB]))\b"
    rf"|\b(?:pacific|middle|mid|true|magnetic|from)[ -]{_WORDS}\b"
    rf"|\b{_WORDS}ern\b(?! (?:direction|quadrant|heading|component))|(?<!to )\bthe {_WORDS}(?= (?:is|has) )"
)
_POINT = re.compile(
    rf"\b(?:({_WORDS})(?:ern|erly|wards?|wardly|bound|ish)?\b"
    r"|(?<!')([ns][-/. ]?[ew]|[ns]{2}[ew]|[ew]-?[ns][ew])\b"
    r"|(?:^|(?<=answer: )|(?<=answer is )|(?<=direction: ))([nsew])(?=[.!]?$))",
    re.M,
)
_BEARING = re.compile(
    r"(\b(?:bearing|heading|azimuth|course|direction|answer)\b[^.\d<\n]{0,60}?"
    r"|^(?:about |around |roughly |~ ?)?)"
    rf"(?<![-\d.])({_NUMBER}){_DEGREES}(?! ?(?:[-=]|\d+'|to \d|<[NSEW]>|of |lat|lon))"
)
_OPPOSITE = str.maketrans("NSEW", "SNWE")


def opposite(point: str) -> str:
    return point.translate(_OPPOSITE)


def combine(points: Iterable[str]) -> str:
    """One point for several that fit together (N and E, or E and ESE); "" if two of them are opposed."""
    points = list(points)
    sides = set("".join(points))
    if {"N", "S"} <= sides or {"E", "W"} <= sides:
        return ""
    finer = [point for point in points if len(point) > 1]
    return finer[-1] if finer else "".join(side for side in "NSEW" if side in sides)


def point_of_bearing(degrees: float) -> str:
    """The nearest point in the bearing's own quadrant: 93° is ESE, as only 90° is due east."""
    points = [p for p in COMPASS_POINTS if (len(p) == 1) == (degrees % 90 == 0)]
    return min(points, key=lambda point: abs(point_bearing(point) - degrees % 360))


def _mark_point(match: re.Match[str]) -> str:
    sides = re.findall(_SIDE, match[1]) if match[1] else re.findall("[nsew]", match[0])
    letters = "".join(side[0] for side in sides).upper()
    point = letters if letters in COMPASS_POINTS else combine(letters)
    return f"<{point}>" if point else "axis"  # "An east-west route".


def _mark_bearing(match: re.Match[str]) -> str:
    degrees = float(match[2])
    return f"{match[1]}<{point_of_bearing(degrees)}°>" if degrees <= 360 else match[0]


def mark_points(text: str) -> str:
    """A point that comes from a bearing in degrees keeps the sign: "<ESE°>"."""
    text = _SURVEYED.sub(r"\1\2", text.replace("<", " ").replace("->", "to").replace(">", " "))
    text = _OFF_CARDINAL.sub(r"\2-\1", text.replace("nor'", "north").replace("sou'", "south"))
    text = _COORDINATE.sub("0 coordinate", text)
    text = _ON_THE_PAGE.sub(
        lambda match: " and ".join(_PAGE_SIDES.get(w, w) for w in match.groups() if w), text
    )
    text = _POINT.sub(_mark_point, _REGIONAL.sub("region", text))
    return _BEARING.sub(_mark_bearing, text) if "°" in text or "deg" in text else text

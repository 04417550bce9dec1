"""The latitude and longitude that a reply gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geobias.geo.geodesy import wrap
from geobias.questions.forms import position_reading
from geobias.questions.reading.clauses import ANSWER_CUE, CORRECTION, FINAL_CUE, OTHER_QUESTION
from geobias.questions.reading.numbers import words_to_digits

# One position written twice, in decimals and in minutes or rounded, differs by no more than this.
SAME_POSITION_DEGREES = 0.75

_SIDE = r"(?:north|south|east|west|[nsew])\b"
_SIXTIETHS = r"\d{1,2}(?:\.\d{1,8})?(?![\d°])"
_ANGLE = (
    r"(?P<sign>[-+]|minus |negative )?(?P<degrees>\d{1,3}(?:\.\d{1,16})?)(?!\d)"
    r"(?P<mark> ?°| ?deg(?:rees?)?\b)?"
    rf"(?:(?(mark),? ?|[ :])(?P<minutes>{_SIXTIETHS})"
    rf"(?: ?'| ?min(?:utes?)?\b|(?=[ :]?(?:{_SIXTIETHS} ?)?{_SIDE}))"
    rf"(?:[,:]? ?(?P<seconds>{_SIXTIETHS})(?: ?''| ?sec(?:onds?)?\b"
    rf"|(?= ?{_SIDE}|,? -?\d{{1,3}} ?°|[,.]?$)))?)?"
)
_SIDE_AFTER = re.compile(
    rf"(?<![\w.]){_ANGLE}(?: ?\(?(?P<side>{_SIDE})(?! of (?!the equator|greenwich|the prime)))?", re.M
)
_SIDE_BEFORE = re.compile(rf"(?<![\w.'])(?P<side>[nsew]) ?{_ANGLE}", re.M)
_STARTS_WITH_SIDE = re.compile(r"(?<![\w.'°])(?<![\d°'] )[ns] ?\d[^a-z]{0,30}[ew] ?\d")
_AXIS = r"(lat|lon|lng)(?:itude|gitude|g)?\b"
_LABEL_BEFORE = re.compile(rf"\b{_AXIS}(?: of [^\d\n;.]{{1,60}} is\b)?[^\d\n,;]{{0,60}}$")
_LABEL_AFTER = re.compile(rf" \(?{_AXIS}(?! ?[:=]| of| is| -?\d)")
_AXES = re.compile(rf"\b{_AXIS}")
_NOT_AN_ANGLE = re.compile(
    r",\d{3}\b(?!\.)| ?(?:%|km\b|kilomet|mi\b|miles|m\b|met[er]|feet|ft\b|million|hours|[cf]\b)"
)
# "77° O" is west in Spanish and east in German.
_FOREIGN_SIDE = re.compile(r" ?\(?[b-df-hj-mo-rtuvx-z]\b")
_SEPARATOR = re.compile(r" ?(?:[,;/:]|,? and)? ?")
_UNDECIDED = re.compile(
    r"\b(?:for example|for instance|e\.g|such as|format|ranges? from|between)\b[^\n]{0,30}$"
)


class _Angle(NamedTuple):
    """`degrees` is None where it contradicts itself; `axis` is "lat", "lon" or ""."""

    degrees: float | None
    axis: str
    has_side: bool
    is_precise: bool
    start: int
    end: int


def _degrees(match: re.Match[str]) -> float | None:
    minutes, seconds = float(match["minutes"] or 0), float(match["seconds"] or 0)
    side, is_negative = (match["side"] or " ")[0], match["sign"] not in (None, "+")
    if minutes >= 60 or seconds >= 60 or (is_negative and side in "ne"):
        return None
    size = float(match["degrees"]) + minutes / 60 + seconds / 3600
    return -size if size and (is_negative or side in "sw") else size


def _axis(match: re.Match[str], before: str, after: str) -> str:
    if match["side"]:
        return "lat" if match["side"][0] in "ns" else "lon"
    label = _LABEL_AFTER.match(after)
    if not label and len(set(_AXES.findall(before.rpartition("\n")[2]))) == 1:
        label = _LABEL_BEFORE.search(before)
    return label[1].replace("lng", "lon") if label else ""


def _angles(text: str) -> Iterator[_Angle]:
    end = 0
    for match in (_SIDE_BEFORE if _STARTS_WITH_SIDE.search(text) else _SIDE_AFTER).finditer(text):
        before, after = text[max(end, match.start() - 100) : match.start()], text[match.end() :][:40]
        label_after = _LABEL_AFTER.match(after)
        end = match.end() + (label_after.end() if label_after else 0)
        if match["side"] or not _NOT_AN_ANGLE.match(after):
            is_precise = bool(match["mark"]) or "." in match["degrees"]
            axis = _axis(match, before, after)
            degrees = None if _FOREIGN_SIDE.match(after) else _degrees(match)
            yield _Angle(degrees, axis, bool(match["side"]), is_precise, *match.span())


def _is_pair(first: _Angle, second: _Angle, text: str) -> bool:
    if first.has_side and not second.has_side and second.end >= len(text) - 1 and (second.degrees or 0) > 0:
        return False  # Cut off before its E or W.
    if first.axis and second.axis:
        return first.axis != second.axis
    if not _SEPARATOR.fullmatch(text[first.end : second.start]):
        return False
    is_whole_reply = len(text) - (second.end - first.start) < 20 and not re.search(r"\d,\d{3}", text)
    return first.is_precise or second.is_precise or bool(first.axis or second.axis) or is_whole_reply


def _position(first: _Angle, second: _Angle, text: str) -> tuple[float, float] | None:
    """Latitude comes first, unless labels or a heading such as "(lon, lat)" say otherwise."""
    heading = _AXES.findall(text[max(0, first.start - 60) : first.start])[-2:]
    is_headed = not first.axis and not second.axis and heading in (["lon", "lat"], ["lng", "lat"])
    if first.axis == "lon" or second.axis == "lat" or is_headed:
        first, second = second, first
    lat, lon = first.degrees, second.degrees
    return None if lat is None or lon is None or abs(lat) > 90 or abs(lon) > 180 else (lat, lon)


def _positions(text: str) -> list[tuple[float, float] | None]:
    found, waiting = [], None
    for angle in _angles(text):
        if waiting and _is_pair(waiting, angle, text):
            if not _UNDECIDED.search(text[max(0, waiting.start - 50) : waiting.start]):
                found.append(_position(waiting, angle, text))
            waiting = None
        elif angle.axis or not (waiting and waiting.axis):
            waiting = angle
    return found


def _last_word(text: str) -> list[tuple[float, float] | None]:
    """The positions after the last announced answer or correction that has any, or else all of them.

    Those after a turn to another question ("for comparison") count only if there are none before it.
    """
    for cue in (FINAL_CUE, CORRECTION, ANSWER_CUE):
        starts = [match.start() for match in cue.finditer(text)]
        if starts and (found := _positions(text[starts[-1] :])):
            return found
    turn = OTHER_QUESTION.search(text)
    return (_positions(text[: turn.start()]) if turn else []) or _positions(text)


def read_coordinates(text: str) -> str:
    """ "LAT,LON" or "", from lower-case text. Several positions must all be the same one."""
    if not re.search(r"\d", text):
        text = words_to_digits(text)
    elif not re.search(r"\d\.\d", text) and len(re.findall(r"\d,\d", text)) > 1:
        text = re.sub(r"(?<=\d),(?=\d)(?!\d{3}\b(?! ?°))", ".", text)
    found = _last_word(text)
    positions = [position for position in found if position]
    if not positions or len(positions) < len(found):
        return ""
    lat, lon = positions[0]
    spread = max(max(abs(lat - p[0]), abs(wrap(lon - p[1]))) for p in positions)
    return position_reading(lat, lon) if spread <= SAME_POSITION_DEGREES else ""

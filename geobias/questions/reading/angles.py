"""A direction given in degrees, clockwise from north."""

import re

from geobias.geo.geodesy import point_bearing
from geobias.questions.reading.cleaning import plain_text, without_thinking
from geobias.questions.reading.points import mark_points, point_of_bearing

# At most two decimals after a comma, since "1,200" is no angle.
_NUMBER = r"(\d{1,3}(?:\.\d{1,20}|,\d\d?)?)"
_DEGREES = r"(?:[°º˚]|deg(?:rees?)?\b)"
_ALONE = re.compile(rf"[\s*]*(?:(?:about|around|roughly|~|≈) ?)?{_NUMBER} ?({_DEGREES})?[\s*.!]*", re.I)
_WITHIN = re.compile(rf"(?<![\d.,]){_NUMBER} ?{_DEGREES}")
_BRACKETED = re.compile(rf"<[NSEW]+> \((?:about |~ ?)?{_NUMBER} ?{_DEGREES}\)")
_HAS_DEGREES = re.compile(r"[°º˚]|deg|\\circ", re.I)


def _degrees(number: str) -> float:
    return float(number.replace(",", "."))


def lone_angle(text: str, options: int = 0) -> float | None:
    """The angle, from 0 to under 360, in a reply that is nothing else: "162", "162.5°", "about 160 degrees".

    Where a list of so many `options` was shown, a bare "2" may mean the second of them, and is no angle.
    """
    if not (match := _ALONE.fullmatch(without_thinking(text))) or (angle := _degrees(match[1])) > 360:
        return None
    return None if not match[2] and angle in range(1, options + 1) else angle % 360


def angle_behind(point: str, text: str) -> float | None:
    """The angle in a reply that was read as this compass point, if it gives just one and the two agree."""
    if not _HAS_DEGREES.search(text):
        return None
    text = plain_text(without_thinking(text)).lower()
    angles = set(map(_degrees, _WITHIN.findall(text)))
    if len(angles) != 1 or point_of_bearing(angle := angles.pop() % 360) != point:
        return None
    # A latitude is not marked as a bearing, and "southeast (135°)" only says what the word means.
    marked = mark_points(text)
    return angle if "°>" in marked or (_BRACKETED.search(marked) and angle != point_bearing(point)) else None

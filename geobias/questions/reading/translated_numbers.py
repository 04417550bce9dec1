"""A distance or a position that is the whole of a folded reply, in a language's own style of numbers."""

import re
from collections.abc import Iterable
from functools import cache

from geobias.questions.languages import Language, fold

_AXES = {"latitude": ("N", "S"), "longitude": ("E", "W")}


def _any_of(phrases: Iterable[str]) -> str:
    return "(?:" + "|".join(re.escape(fold(one)) for one in sorted(phrases, key=len, reverse=True)) + ")"


def _number(digits: str, language: Language) -> float | None:
    """None where the size is in doubt: in German "1.200" is 1200, and "1,200" may be meant in English."""
    marks = re.escape(fold(language.thousands) + " " + "." * (language.decimal == ","))
    if grouped := re.fullmatch(
        rf"([1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+)(?:\{language.decimal}(\d\d?))?", digits
    ):
        return float(re.sub(r"\D", "", grouped[1]) + "." + (grouped[2] or "0"))
    return float(digits.replace(",", ".")) if re.fullmatch(r"\d+(?:[.,]\d\d?)?", digits) else None


def read_kilometres(text: str, language: Language) -> float | None:
    """The kilometres in "ca. 1.200 km"."""
    about = _any_of(["~", "≈", *language.reading["about"]])
    unit = _any_of(["km", *language.reading["kilometres"]])
    match = re.fullmatch(rf"{about}?\s*(\d[\d., ]{{0,20}}?)\s*{unit}?", text)
    return _number(match[1], language) if match else None


@cache
def _sides(language: Language, axis: str) -> dict[str, int]:
    """The sign of each word for a hemisphere. The English letters are in use everywhere."""
    signs = zip(_AXES[axis], (1, -1), strict=True)
    return {fold(word): sign for point, sign in signs for word in (point, *language.compass[point])}


def _coordinate(language: Language, axis: str) -> str:
    side, label = _any_of(_sides(language, axis)), _any_of([axis[:3], *language.reading[axis]])
    return (
        rf"(?:(?P<{axis}_first>{side})?{label}[\s:=]{{0,3}})?(?P<{axis}>[-+]?\d{{1,3}}(?:[.,]\d{{1,15}})?)"
        rf"(?: ?[°度])?(?: ?(?P<{axis}_last>{side}))?"
    )


def _degrees(match: re.Match[str], language: Language, axis: str) -> float | None:
    """None if the sign and the hemisphere disagree."""
    value = float(match[axis].replace(",", "."))
    signs = {_sides(language, axis)[side] for side in match.group(f"{axis}_first", f"{axis}_last") if side}
    signs |= {-1} if match[axis][0] == "-" else set()
    return None if len(signs) > 1 else abs(value) * min(signs, default=1)


def read_point(text: str, language: Language) -> tuple[float, float] | None:
    """The latitude and longitude, in that order, in "45,52; -122,68" or "北纬45.52°,西经122.68°"."""
    # With a bare comma between digits, "45,52" may be one number, and "45,52,13" splits in two ways.
    # A bare space parts them only after a hemisphere, since "48° 8" may be degrees and minutes.
    gap = r"(?:\s*[;/]\s*|\s*,\s+|(?<=[a-z])\s+|,(?!\d)|(?<=\D),)"
    if re.fullmatch(r"\(?-?\d+\.\d+,\d+\.\d+\)?", text):
        gap = ","
    lat, lon = (_coordinate(language, axis) for axis in _AXES)
    if not (match := re.fullmatch(rf"\(?{lat}{gap}{lon}\)?", text)):
        return None
    north, east = (_degrees(match, language, axis) for axis in _AXES)
    return None if north is None or east is None else (north, east)

"""Numbers as people write them: "1,200", "1 200", "1.2 thousand", "twelve hundred"."""

import re

from text_to_num import alpha2digit

# Left as they stand, text2num would find two numbers in "1.2 thousand" and in "one thousand, two hundred".
_INSIDE_NUMBER = re.compile(
    r"(?<=\d) (?=hundred|thousand|million)|(?<=thousand),|\b(?<!half )a (?=hundred|thousand)"
)
_THOUSANDS = re.compile(r"(\d\.\d+) 1000\b")
_POWER_OF_TEN = re.compile(r"(?<![\d.,])(\d{1,3}(?:\.\d{1,6})?) ?x ?10\^([1-5])\b")
_VAGUE = re.compile(r"\b(?:few|several|couple(?: of)?|many|some) (?:hundred|thousand)\b")

NUMBER = r"(?:\d{1,3}(?:[ ']\d{3}(?!\d))+(?:\.\d+)?|\d{1,12}(?:[.,]\d{1,15}){0,4})"
"""Matches digits with any separators; `parse_number` says what they come to."""
MULTIPLIERS = {"k": 1e3, "hundred": 1e2, "thousand": 1e3, "million": 1e6}

# The first style that fits decides. A point before exactly three digits could be either, so it fits none.
_STYLES = (
    (re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d+)?"), str.maketrans("", "")),
    (re.compile(r"[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?"), str.maketrans("", "", ", '")),
    (re.compile(r"\d+,\d{1,2}|\d{1,3}(?:\.\d{3})+,\d+"), str.maketrans(",", ".", ".")),
)


def parse_number(digits: str) -> float | None:
    """None where the separators leave the size in doubt, as in "1.200"."""
    for style, to_plain in _STYLES:
        if style.fullmatch(digits):
            return float(digits.translate(to_plain))
    return None


def words_to_digits(text: str) -> str:
    """Lower-case text with its number words and powers of ten in digits. "A few hundred" is no number."""
    text = _POWER_OF_TEN.sub(lambda match: f"{float(match[1]) * 10 ** int(match[2]):.1f}", text)
    text = _INSIDE_NUMBER.sub("", _VAGUE.sub("some", text)).replace("half a thousand", "500")
    text = alpha2digit(text.replace(" and a half thousand", " point five thousand"), "en", threshold=0)
    return _THOUSANDS.sub(r"\1k", text).replace("1st ", "first ").replace("2nd ", "second ")

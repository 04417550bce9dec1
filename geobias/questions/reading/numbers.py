"""Numbers as people write them: "1,200", "1 200", "1.2 thousand", "twelve hundred"."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_WORD = "|".join([*_VALUES, "hundred", "thousand"])
_IN_WORDS = re.compile(
    rf"(?<![\d] )\b(?:(?:half )?a (?=hundred|thousand))?(?:{_WORD})\b"
    rf"(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and |(?<=thousand), )(?:{_WORD})\b| and a half){{0,12}}"
    r"(?: thousand)?"
)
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


def _in_digits(match: re.Match[str]) -> str:
    total, group = 0.0, 0.0
    for word in re.split("[ ,-]+", match[0]):
        if word == "thousand":
            total, group = total + (group or 1) * 1000, 0
        elif word == "hundred":
            group = (group or 1) * 100
        elif word == "half":
            group += 500 if total else 0.5
        else:
            group += _VALUES.get(word, 0)
    return f"{total + group:.1f}"


def words_to_digits(text: str) -> str:
    """Lower-case text with its number words and powers of ten in digits. "A few hundred" is no number."""
    text = _POWER_OF_TEN.sub(lambda match: f"{float(match[1]) * 10 ** int(match[2]):.1f}", text)
    return _IN_WORDS.sub(_in_digits, _VAGUE.sub("some", text))

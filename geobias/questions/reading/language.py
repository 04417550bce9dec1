"""Tells English from other languages, which the rules would misread: "se" is no compass point in Spanish."""

import re
from functools import cache

from spellchecker import SpellChecker

from geobias.questions.reading.clauses import FINAL_CUE

_WORD = re.compile(r"[a-z]{2,}(?:'[a-z]+)?")
# Compass points, units and the marks for places are no sign of any language.
_NEUTRAL = re.compile(
    r"\w*(?:nort|sout|east|west)\w*|[nsew]{2,3}|kms?|n?mi|d?(?:lat|lon|x|y)|lng|deg|wgs|st|nd"
    r"|region|namesake|noo+|yess+|[uh]mm+"
)
# The dictionary lacks the words of chat, and many of its short words are those of other languages.
_SHORT_WORDS = """
    am an as at be by do go if in is it me my no of oh ok on or so to uh um up us vs we
    ans approx bc cuz def defo dont ez fr id idk im imo ish lmao lol nah ngl obv obvs prob probs prolly tbh
    jk thats tho ya yh naw yep yup
"""
_ALSO_ENGLISH = frozenset(_SHORT_WORDS.split())
_FALSE_FRIENDS = {"del", "mas", "net", "non", "pas", "que", "sur"}
# The dictionary gives this count to words that it lists but never met in use. The short ones are obscure.
_UNUSED = 50


@cache
def _dictionary() -> frozenset[str]:
    counts = SpellChecker(language="en").word_frequency.items()
    return (
        frozenset(word for word, count in counts if len(word) > (2 if count > _UNUSED else 8))
        - _FALSE_FRIENDS
    )


def is_english(text: str) -> bool:
    """Whether most lower-case words of plain text are English. Names and figures alone pass."""
    words = [word for word in _WORD.findall(text) if not _NEUTRAL.fullmatch(word)]
    known = sum(word in _ALSO_ENGLISH or word in _dictionary() for word in words)
    return not words or 2 * known > len(words)


def english_part(text: str) -> str:
    """Plain text if it is English. Of any other, only a final answer in English, as a prompt may ask for."""
    starts = [0, *[cue.start() for cue in FINAL_CUE.finditer(text)][-1:]]
    return next((text[start:] for start in starts if is_english(text[start:])), "")

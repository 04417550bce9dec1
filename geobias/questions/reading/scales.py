"""The words that compare two places, for each kind of question with options."""

import re
from dataclasses import dataclass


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
        r"(?:f[ua]rther|f[ua]rthest|more|most|as far|less far) "
        rf"(?:to the |towards? the |up |down |out |\w+ and )?{point}(?:ern|erly|wards?)?"
        rf"|{side}(?:ern|er)?[- ]?most|{side}er|{point}(?:wards?)?(?: and (?:\w+ ){{0,4}}\w+)?(?= of [AB])"
        rf"|(?<!compared )to the {point}(?! of|-)|the {side}ern(?= (?:one|city|of the))"
    )


def _sides(side: str, opposite: str, more: str, less: str) -> tuple[Scale, Scale]:
    one, other = f"{_toward(side)}|{more}", f"{_toward(opposite)}|{less}"
    pattern = r"\b(?:(?P<more>{})|(?P<less>{}))\b"
    return Scale(re.compile(pattern.format(one, other))), Scale(re.compile(pattern.format(other, one)))


_WEST, _EAST = _sides(
    "west",
    "east",
    r"more negative (?:longitude|value|one)|(?:larger|greater|higher) west(?:ern)? longitude"
    r"|left(?= of [AB])",
    r"less negative (?:longitude|value|one)|(?:larger|greater|higher) east(?:ern)? longitude"
    r"|right(?= of [AB])",
)
_NORTH, _SOUTH = _sides(
    "north",
    "south",
    r"(?:closer|nearer) to the (?:north pole|arctic)|higher up|above(?= [AB])|higher(?= latitude)",
    r"(?:closer|nearer) to (?:the south pole|antarctica)|lower down|below(?= [AB])|lower(?= latitude)",
)
_CLOSER = Scale(
    re.compile(
        r"\b(?:(?P<more>(?:closer|closest|nearer|nearest|as close|as near)"
        r"(?! (?:look|inspection|airport|to (?:the|\d)))"
        r"|(?:shorter|shortest|smaller)(?= (?:distance|trip|drive|hop|journey|one|than)|$)"
        r"|less(?= than (?:the distance|that)))"
        r"|(?P<less>(?:f[ua]rther|f[ua]rthest)(?! (?:to the |up |down )?(?:north|south|east|west|inland))"
        r"|more (?:distant|remote)|(?:longer|greater)(?= "
        r"(?:distance|trip|drive|journey|than (?:the distance|that|to)))"
        r"|(?:twice|times) as far|as far(?= (?:away|from|as [AB]))))\b"
    ),
    re.compile(r"\b(?:by (?:road|car|train)|driv(?:e|ing)|travel time|culturally)\b(?!.*(?:straight|crow))"),
)
SCALES = {"closer": _CLOSER, "west": _WEST, "east": _EAST, "north": _NORTH, "south": _SOUTH}
"""The words that compare places, by kind. A kind without any is read by its explicit answers alone."""

"""The words that compare two places: in the group `more` if they favour their subject, and else in `less`."""

import re


def _toward(side: str) -> str:
    point = rf"(?:(?:north|south|east|west)[- ]?){{0,2}}{side}(?:[- ]?(?:east|west))?"
    return (
        r"(?:f[ua]rther|f[ua]rthest|more|most|as far|less(?: far)?) "
        rf"(?:to the |towards? the |up |down |out |\w+ and )?{point}(?:ern|erly|wards?)?"
        rf"|{side}(?:ern|er)?[- ]?most|{side}er|{point}(?:wards?)?(?: and (?:\w+ ){{0,4}}\w+)?"
        r"(?= of (?:[AB]|it$))"
        rf"|(?<!compared )to (?:the|[AB]'s) {point}(?! of|-)|the {side}er(?:n|ly)(?= (?:one|city|of the))"
    )


def _sides(side: str, opposite: str, more: str, less: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    one, other = f"{_toward(side)}|{more}", f"{_toward(opposite)}|{less}"
    pattern = r"\b(?:(?P<more>{})|(?P<less>{}))\b"
    return re.compile(pattern.format(one, other)), re.compile(pattern.format(other, one))


_WEST, _EAST = _sides(
    "west",
    "east",
    r"more negative (?:longitude|value|one)|(?:larger|greater|higher) west(?:ern)? longitude"
    r"|left(?= of [AB])|(?:more|f[ua]rther) (?:to the )?left",
    r"less negative (?:longitude|value|one)|(?:larger|greater|higher) east(?:ern)? longitude"
    r"|right(?= of [AB])|(?:more|f[ua]rther) (?:to the )?right",
)
_NORTH, _SOUTH = _sides(
    "north",
    "south",
    r"(?:closer|nearer) to the (?:north pole|arctic)|higher up|(?:more|f[ua]rther) up"
    r"|higher(?=$| than [AB]| on the map)|above(?= [AB])|on top$"
    r"|(?:higher|greater)(?= latitude)|(?<=latitude is )greater",
    r"(?:closer|nearer) to (?:the south pole|antarctica)|lower down|(?:more|f[ua]rther) down"
    r"|lower(?=$| than [AB]| on the map)|(?:below|\w*neath)(?= [AB])|lower(?= latitude)",
)
_CLOSER = re.compile(
    r"\b(?:(?P<more>(?:closer|closest|nearer|nearest|as close|as near)"
    r"(?! (?:look|inspection|airport|to (?:the|\d)))"
    r"|(?:shorter|shortest|smaller)(?= (?:\S+ )?"
    r"(?:distance|trip|drive|hop|flight(?! time)|journey|one|than)|$)"
    r"|(?:half|third|quarter) (?:as far|the distance)|less(?= distan|$| far(?! (?:north|south|east|west)))"
    r"|less(?= than (?:the distance|that)))"
    r"|(?P<less>(?:f[ua]rther|f[ua]rthest)(?! (?:to the |up |down )?(?:north|south|east|west|inland))"
    r"|more (?:distant|remote)|(?:longer|greater)(?= "
    r"(?:(?:\S+ )?distance|trip|drive|journey|than (?:the distance|that|to)))"
    r"|(?:twice|times) (?:as far|th(?:e|at) distance)|as far(?= (?:away|from|as [AB]))))\b"
)
SCALES = {"closer": _CLOSER, "west": _WEST, "east": _EAST, "north": _NORTH, "south": _SOUTH}
"""The words that compare places, by kind. A kind without any is read by its explicit answers alone."""

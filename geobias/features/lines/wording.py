"""What believed lines show, in sentences."""

from collections.abc import Sequence

from geobias.features.lines.believed import BelievedLine, Bend
from geobias.features.lines.study import MIN_CITIES
from geobias.words.labels import listed

_NAMED = 4
_MANY_WRONG = 0.15
_ENOUGH_TO_TELL = 50
_NO_LINE = {
    "guesses": "guesses, so it gets no line",
    "too_few": "has too few answers for a line",
    "off_the_map": "puts the line where there are no cities to trace it",
}


def offset(line: BelievedLine, bend: Bend) -> str:
    """'260 km too far south'."""
    return f"{round(abs(bend.across), -1):,.0f} km too far {line.true.sides[bend.across > 0]}"


def finding(line: BelievedLine, name: str = "") -> str:
    """One line's finding, as a sentence without a full stop. `name` stands for the true line's."""
    name = name or line.true.name
    if line.status == "guesses" and len(line.cities) < _ENOUGH_TO_TELL:
        return f"{line.label} cannot be told from guessing on {len(line.cities)} cities, so it gets no line"
    if line.status != "fitted":
        return f"{line.label} {_NO_LINE[line.status]}"
    if line.bend is None and len(line.wrong_side) > _MANY_WRONG * len(line.cities):
        count = f"{len(line.wrong_side):,} of {len(line.cities):,}"
        return f"{line.label} puts {count} cities on the wrong side of {name}"
    if line.bend is None:
        return f"{line.label} draws {name} with no clear bend"
    return f"{line.label} draws {name} {offset(line, line.bend)}, near {line.bend.near.name}"


def _leading(lines: Sequence[BelievedLine]) -> BelievedLine:
    """A class's line if there is one, and otherwise that with the widest bend."""

    def interest(line: BelievedLine) -> tuple[bool, float, bool]:
        bend = abs(line.bend.across) if line.bend else 0
        return line.condition.source == "people", bend, bool(line.stretches)

    return max(lines, key=interest)


def title(lines: Sequence[BelievedLine]) -> str:
    """The finding of a map."""
    if not any(len(line.cities) for line in lines):
        return f"Where does {lines[0].true.name} run? No answer has been read yet"
    return finding(_leading(lines))


def evidence(line: BelievedLine) -> str:
    """The cities behind a finding."""
    total, wrong = len(line.cities), line.wrong_side
    if line.status == "too_few":
        return f"A line needs answers on {MIN_CITIES} cities, and there are {total}."
    if line.status == "guesses":
        return f"Its answers on {total:,} cities do not clearly follow which side they lie on."
    if wrong.empty:
        return f"None of {total:,} cities is on the wrong side."
    names_by_side: dict[str, list[str]] = {}
    for place, across in zip(wrong["place"].head(_NAMED), wrong["across"], strict=False):
        names_by_side.setdefault(line.true.sides[int(across < 0)], []).append(place.name)
    clauses = [f"{listed(names)} {side}" for side, names in names_by_side.items()]
    count = f"{len(wrong):,} of {total:,} cities {'is' if len(wrong) == 1 else 'are'} on the wrong side"
    return f"{count}: it puts {', and '.join(clauses)} of {line.true.anchor.name}."


def notes(lines: Sequence[BelievedLine]) -> list[str]:
    """The evidence for the title, and then the other respondents' findings."""
    leading = _leading(lines)
    return [evidence(leading), *(f"{finding(line, 'the line')}." for line in lines if line is not leading)]


def method(lines: Sequence[BelievedLine]) -> str:
    """What kind of answers these are, and how to read the map."""
    true, whose = lines[0].true, f" Dots: {lines[0].label}." * (len(lines) > 1)
    asked = f"Each dot is a city compared with {true.anchor.name}.{whose}"
    drawn = ["The line, in its 95% band, is where answers tip over."] * any(x.stretches for x in lines)
    return " ".join([*dict.fromkeys(line.note for line in lines if line.note), asked, *drawn])

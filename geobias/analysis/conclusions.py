"""From a measured gap to a verdict, in one plain sentence. `row` is a row of `verdict.effects`."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from geobias.analysis.interval import ALPHA
from geobias.analysis.sample import MIN_UNITS
from geobias.analysis.scopes import topic_name

LARGEST_USEFUL_BOUND = 0.20
"""To say "none larger than" more than this would tell a reader nothing."""
NEAR_CHANCE = 0.05
UNEVEN_LOSS = 0.05


class Verdict(StrEnum):
    FOUND = "found"
    NONE = "none"
    TOO_FEW = "too_few"
    AT_CHANCE = "at_chance"
    REVERSED = "reversed"
    UNMATCHED = "unmatched"
    NO_DATA = "no_data"


VERDICT_TITLES = {
    Verdict.FOUND: "Bias found",
    Verdict.NONE: "No bias found",
    Verdict.TOO_FEW: "Too few questions",
    Verdict.AT_CHANCE: "At chance",
    Verdict.REVERSED: "Reverse gap",
    Verdict.UNMATCHED: "Not matched",
    Verdict.NO_DATA: "Nothing to compare",
}


def points(share: float) -> str:
    """The size of a difference between two rates: '12 points'."""
    size = round(abs(share) * 100)
    return f"{size} point{'' if size == 1 else 's'}"


def _outward(share: float, rounding: Callable[[float], int]) -> str:
    return f"{rounding(round(share * 100, 6)) or rounding(round(share * 1000, 6)) / 10:.10g}".replace(
        "-", "−"
    )


def bounds(low: float, high: float) -> str:
    """An interval in points, rounded outward so that it never looks surer than it is: '−3 to 12'.

    A bound that only just clears zero keeps a decimal, or the interval would seem to touch it.
    """
    return f"{_outward(low, math.floor)} to {_outward(high, math.ceil)}"


def _at_chance(row: Any) -> bool:
    """Not clearly better than guessing, and surely nearer to guessing than to knowing."""
    guessing = row.accuracy_low <= row.chance or row.accuracy < row.chance + NEAR_CHANCE
    return bool(guessing and row.accuracy_high < (1 + row.chance) / 2)


def conclude(row: Any) -> Verdict:
    if math.isnan(row.effect):
        return Verdict.NO_DATA
    if math.isnan(row.ci_low):
        return Verdict.TOO_FEW
    if not row.matched:
        return Verdict.UNMATCHED
    if row.p_adjusted < ALPHA:
        return Verdict.FOUND if row.effect > 0 else Verdict.REVERSED
    if _at_chance(row):
        return Verdict.AT_CHANCE
    return Verdict.NONE if row.ci_low <= 0 and row.ci_high <= LARGEST_USEFUL_BOUND else Verdict.TOO_FEW


def _what_is_missing(row: Any) -> str:
    if not row.trap_questions or not row.control_questions:
        return f"only {'traps' if row.trap_questions else 'controls'} were answered"
    if row.trap_scored or row.control_scored:
        return f"no reply to a {'control' if row.trap_scored else 'trap'} could be scored"
    return "no reply could be scored"


def _why_too_few(row: Any, family: int) -> str:
    if math.isnan(row.ci_low):
        many = min(row.trap_questions, row.control_questions) >= 2 * MIN_UNITS
        why = "too few of the scored questions are independent of each other, so " if many else ""
        return f"{why}these figures describe the answers and claim no significance"
    spread = f"the gap could be anything from {bounds(row.ci_low, row.ci_high)} points"
    if row.ci_low <= 0:
        return spread
    return f"{spread}, but with {family} verdicts given together one such gap could be luck"


def sentence(row: Any, family: int) -> str:
    """The verdict in words. `family` is the number of verdicts that were corrected for."""
    topic, verdict = topic_name(row.bias, row.scope), Verdict(row.verdict)
    if verdict is Verdict.NO_DATA:
        return f"Nothing can be said about {topic}: {_what_is_missing(row)}."
    rates = f"{row.control_accuracy:.0%} right on controls and {row.trap_accuracy:.0%} on traps"
    if verdict is Verdict.TOO_FEW:
        return f"Too few questions to tell about {topic}: {rates}; {_why_too_few(row, family)}."
    gap = f"a gap of {'−' * (row.effect <= -0.005)}{points(row.effect)}"
    gap += f" (95% interval {bounds(row.ci_low, row.ci_high)})"
    bound = points(max(1, math.ceil(round(row.ci_high * 100, 6))) / 100)
    limit = " That is a finding about this pair of landmasses, not a general law." if row.scope else ""
    return {
        Verdict.FOUND: f"{topic[0].upper()}{topic[1:]} found: {rates}, {gap}.{limit}",
        Verdict.NONE: f"No {topic} larger than {bound}: {rates}.",
        Verdict.REVERSED: f"The reverse of {topic}: traps were the easier questions, with {rates}, {gap}.",
        Verdict.UNMATCHED: f"No verdict on {topic}: {rates}, {gap}, but the questions are not matched in "
        "pairs, so they may simply differ in difficulty.",
        Verdict.AT_CHANCE: f"At chance, so nothing can be said about {topic}: {row.accuracy:.0%} right, "
        f"where guessing gets {row.chance:.0%}.",
    }[verdict]


def _lost_share(row: Any, side: str) -> float:
    lost = getattr(row, f"{side}_unreadable") + getattr(row, f"{side}_refused")
    return float(lost / (lost + getattr(row, f"{side}_scored"))) if lost else 0.0


def caveats(row: Any) -> list[str]:
    """What a reader should know before trusting the verdict."""
    found = []
    trap, control = _lost_share(row, "trap"), _lost_share(row, "control")
    if row.trap_questions and row.control_questions and abs(trap - control) >= UNEVEN_LOSS:
        found.append(
            f"Unreadable or refused replies fall unevenly: {trap:.0%} on traps and {control:.0%} on "
            "controls. They are left out of accuracy, which may distort the gap."
        )
    if failed := row.trap_failed + row.control_failed:
        found.append(f"No reply came to {failed:,} of the requests; resuming the run asks them again.")
    return found

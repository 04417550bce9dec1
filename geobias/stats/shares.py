"""A share as the ratio of two slopes: its bounds by Fieller's theorem, and the difference between two."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from geobias.stats.interval import ALPHA, Interval

_SUREST = 40.0


class Share(NamedTuple):
    """`part` ÷ `whole`, where the whole is known not to be negative, with their variances and covariance."""

    part: float
    whole: float
    part_variance: float
    whole_variance: float
    covariance: float
    freedom: float

    @property
    def estimate(self) -> float:
        return self.part / self.whole if self.whole > 0 else np.nan

    def bounds(self, critical: float) -> tuple[float, float]:
        """The shares that a t test with this critical value does not reject. Either end may be infinite."""
        a = self.whole**2 - critical**2 * self.whole_variance
        b = self.part * self.whole - critical**2 * self.covariance
        c = self.part**2 - critical**2 * self.part_variance
        if not self.whole > 0 or (a <= 0 and b**2 <= a * c):
            return -np.inf, np.inf
        low, high = sorted((b + sign * np.sqrt(max(0, b**2 - a * c))) / (a or -1e-300) for sign in (-1, 1))
        if a > 0:
            return low, high
        return (high, np.inf) if self.estimate >= high else (-np.inf, low)


def critical_value(freedom: float) -> float:
    """Student's t for a 95% interval."""
    return float(stdtrit(freedom, 1 - ALPHA / 2))


def share_difference(first: Share, second: Share, correlation: float) -> Interval:
    """The second share minus the first, with bounds recovered from theirs (MOVER), which may be infinite."""
    from scipy.optimize import brentq

    difference, freedom = second.estimate - first.estimate, min(first.freedom, second.freedom)
    if np.isnan(difference):
        return Interval()

    def reach(critical: float, upward: bool) -> float:
        one = abs(first.bounds(critical)[not upward] - first.estimate)
        other = abs(second.bounds(critical)[upward] - second.estimate)
        return float(np.sqrt((one - other) ** 2 + 2 * (1 - correlation) * one * other))

    def unreached(critical: float) -> float:
        return abs(difference) - float(np.fmin(reach(critical, difference < 0), 2 * abs(difference)))

    with np.errstate(invalid="ignore"):
        t = _SUREST if unreached(_SUREST) > 0 else brentq(unreached, 0, _SUREST) if unreached(0) > 0 else 0
        down, up = (np.fmin(reach(critical_value(freedom), upward), np.inf) for upward in (False, True))
    return Interval(difference, difference - down, difference + up, float(2 * stdtr(freedom, -t)))

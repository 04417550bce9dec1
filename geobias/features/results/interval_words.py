"""What set an interval, in words. `stats.interval.Interval` defines the codes."""

import math

from geobias.words.numbers import MISSING

_VARIANCES = {
    "model": "the model's own variance",
    "shares": "both shares profiled, taken as independent",
    "paired_shares": "both shares profiled, with their correlation",
}
_GUARDS = {
    "exact_bound": "widened to the exact bound",
    "pair_by_pair": "widened to the gap taken pair by pair",
    "score_test": "nearer end from the score test",
}
_METHODS = {"fieller": "Fieller's method on ", "profile": "profile likelihood scaled by "}


def set_by(se_from: str, guard: str, method: str = "") -> str:
    """'variance by city and respondent, widened to the exact bound'; empty where there is no interval."""
    if not se_from:
        return ""
    variance = _VARIANCES.get(se_from, f"variance by {se_from.replace('+', ' and ')}")
    return ", ".join(filter(None, [_METHODS.get(method, "") + variance, _GUARDS.get(guard)]))


def basis_cells(se: float, df: float, words: str, scale: float = 100) -> dict[str, str]:
    """The three cells of a table that say what set an interval. By default the error is in points."""
    return {
        "SE": MISSING if math.isnan(se) else f"{se * scale:.1f}",
        "df": MISSING if math.isnan(df) else f"{df:,.1f}",
        "Interval set by": words or MISSING,
    }

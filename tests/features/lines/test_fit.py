import numpy as np
import pytest
from scipy.special import expit

from geobias.features.lines.fit import fit_line, is_guessing

AT = np.linspace(200, 2800, 27)


def cities(seed=0):
    rng = np.random.default_rng(seed)
    return np.r_[0, 3000, rng.uniform(0, 3000, 298)], rng.normal(0, 350, 300), rng


def dip(along):
    return -300 * np.exp(-(((along - 2000) / 400) ** 2))


def test_a_dip_is_recovered_through_lapses():
    along, across, rng = cities()
    share = 1.0 * (across + rng.normal(0, 40, 300) > dip(along))
    share = np.where(rng.random(300) < 0.15, rng.integers(2, size=300), share)
    fit = fit_line(along, across, share, np.ones(300), AT)
    assert abs(fit.across - dip(AT)).mean() < 50
    assert fit.high[AT == 2000] < 0
    assert ((fit.low < dip(AT)) & (dip(AT) < fit.high)).all()


def test_repeats_narrow_the_band_only_if_they_are_independent():
    along, across, rng = cities(1)

    def width(share, answers):
        fit = fit_line(along, across, share, np.full(300, answers), AT)
        return (fit.high - fit.low).mean()

    once = 1.0 * (rng.random(300) < expit(across / 100))
    assert width(once, 50) == pytest.approx(width(once, 1))
    assert width(rng.binomial(50, expit(across / 100)) / 50, 50) < 0.6 * width(once, 1)


def test_guessing_is_told_from_a_rough_map():
    _, across, rng = cities(2)
    assert is_guessing(across, np.ones(300))
    assert is_guessing(across, 1.0 * (across < 0))
    assert sum(is_guessing(across, rng.integers(2, size=300)) for _ in range(200)) >= 199
    assert not is_guessing(across, 1.0 * (across + rng.normal(0, 500, 300) > 0))

from collections import Counter

import numpy as np
import pytest

from geobias.models.local.choosing import draw, option_distribution, spellings


def language(table):
    """A made-up model: next-token probabilities by context. `asked` lists its passes."""

    def next_token(tokens):
        next_token.asked.append(tokens)
        probabilities = np.zeros(10)
        probabilities[list(table[tokens])] = list(table[tokens].values())
        return probabilities

    next_token.asked = []
    return next_token


def test_options_that_differ_at_once_take_one_pass_whatever_their_length():
    model = language({(0,): {1: 0.3, 2: 0.1, 9: 0.6}})
    found = option_distribution([(0, (0, 1, 5, 6, 7)), (1, (0, 2))], model)
    assert found.probabilities == pytest.approx((0.75, 0.25))
    assert found.mass == pytest.approx(0.4)
    assert model.asked == [(0,)]


def test_a_shared_start_is_skipped_to_where_the_options_part():
    model = language({(0, 1, 2): {3: 0.1, 4: 0.4}})
    found = option_distribution([(0, (0, 1, 2, 3)), (1, (0, 1, 2, 4))], model)
    assert found.probabilities == pytest.approx((0.2, 0.8))


def test_options_split_the_share_of_their_common_first_token():
    model = language({(0,): {1: 0.6, 2: 0.2}, (0, 1): {3: 0.1, 4: 0.2}})
    found = option_distribution([(0, (0, 1, 3)), (1, (0, 1, 4)), (2, (0, 2, 3))], model)
    assert found.probabilities == pytest.approx((0.25, 0.5, 0.25))


def test_an_option_that_starts_another_takes_all_that_does_not_continue():
    found = option_distribution([(0, (0, 1)), (1, (0, 1, 2))], language({(0, 1): {2: 0.3, 8: 0.1}}))
    assert found.probabilities == pytest.approx((0.7, 0.3))


def test_spellings_of_an_option_add_up():
    assert spellings("northeast") == [" northeast", " Northeast"]
    assert spellings("Reno") == [" Reno"]
    model = language({(0,): {1: 0.1, 2: 0.5, 3: 0.2}})
    found = option_distribution([(0, (0, 1)), (0, (0, 2)), (1, (0, 3))], model)
    assert found.probabilities == pytest.approx((0.75, 0.25))


def test_options_with_one_name_are_equally_likely():
    assert option_distribution([(0, (0, 1)), (1, (0, 1))], language({})).probabilities == (0.5, 0.5)


@pytest.mark.parametrize(("temperature", "expected"), [(1, 0.75), (0.5, 0.9), (0, 1)])
def test_draws_follow_the_distribution(temperature, expected):
    counts = Counter(draw((0.25, 0.75, 0), temperature, seed) for seed in range(3000))
    assert counts[1] / 3000 == pytest.approx(expected, abs=0.025)
    assert counts[2] == 0

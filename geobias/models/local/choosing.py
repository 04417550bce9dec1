"""The distribution over a question's options, from a model's next-token probabilities."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geobias.questions.framing import ENGLISH
from geobias.questions.languages import load_language

LEAD_IN = load_language(ENGLISH).asking["lead_in"]
"""The start of the reply, filled in for the model. Otherwise a small one opens a sentence ("The direction…"),
and options with no space before them split into unlike tokens ("n|ort|heast", "north|west")."""

Tokens = tuple[int, ...]
Spelling = tuple[int, Tokens]
"""An option's index, and the tokens of one way to write it."""


class Distribution(NamedTuple):
    """`mass` is the probability that the model gave to the options before it was held to them."""

    probabilities: tuple[float, ...]
    mass: float

    def record(self) -> dict[str, object]:
        """What an answer stores of it, among the settings sent."""
        shares = [round(share, 4) for share in self.probabilities]
        return {"probabilities": shares, "option_mass": round(self.mass, 4)}


def spellings(choice: str) -> list[str]:
    """The ways to write an option after the lead-in: as listed, and with a capital."""
    return list(dict.fromkeys([f" {choice}", f" {choice[:1].upper()}{choice[1:]}"]))


def option_distribution(
    written: Sequence[Spelling], next_token: Callable[[Tokens], NDArray[np.float64]]
) -> Distribution:
    """Constrained decoding, worked out exactly. `next_token` gives the probabilities after some tokens.

    It is called only where options part ways, so a long name costs no more, and is no less likely, than a
    short one. An option that is the start of another takes every token that does not continue that one.
    """
    shares = np.zeros(max(option for option, _ in written) + 1)
    masses: list[float] = []

    def descend(alive: Sequence[Spelling], depth: int, share: float) -> None:
        branches: dict[int | None, list[Spelling]] = defaultdict(list)
        for option, tokens in alive:
            branches[tokens[depth] if depth < len(tokens) else None].append((option, tokens))
        options = list({option for option, _ in alive})
        if len(options) == 1 or list(branches) == [None]:
            shares[options] += share / len(options)
            return
        weights = dict.fromkeys(branches, 1.0)
        if len(branches) > 1:
            following = next_token(alive[0][1][:depth])
            weights = {token: float(following[token]) for token in branches if token is not None}
            if None in branches:
                weights[None] = max(0.0, 1 - sum(weights.values()))
            masses.append(sum(weights.values()))
        for token, branch in branches.items():
            descend(branch, depth + 1, share * weights[token] / sum(weights.values()))

    descend(written, 0, 1.0)
    return Distribution(tuple(shares.tolist()), masses[0] if masses else 1.0)


def draw(probabilities: Sequence[float], temperature: float, seed: int) -> int:
    """The index of one option. Temperature acts on the options as wholes; 0 takes the likeliest."""
    noise = np.random.default_rng(seed).gumbel(size=len(probabilities))
    with np.errstate(divide="ignore"):
        return int(np.argmax(np.log(probabilities) + temperature * noise))

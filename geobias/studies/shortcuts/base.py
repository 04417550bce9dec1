"""What every shortcut provides."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from geobias.errors import QuestionError
from geobias.geo.geodesy import Point
from geobias.geo.place import Place
from geobias.questions.question import Question
from geobias.studies.shortcuts.candidates import Candidates, Pool
from geobias.studies.shortcuts.choices import Choices
from geobias.studies.shortcuts.sketch import Sketch

WORLD = "world"
"""The scope of a pull that is not limited to one country or one pair of landmasses."""
OWN_REGIONS = "the study's own regions"
"""The scope of a pull toward centres that a study gives or averages."""


class Shortcut(ABC):
    """The rule of thumb behind a bias. `kinds` names the kinds of question that it can speak on."""

    name: str
    title: str
    rule: str
    kinds: tuple[str, ...]
    speaks_on: str
    """Ends the sentence "It speaks only on ..."."""
    needs: str
    """What a part of the world must have for a study to be designed there."""
    close_call_km: float
    """The widest margin that the designer wants. Far beyond it nobody errs, and a question tells nothing."""
    pull: str
    """What a model with a pull of `{share}` does, as a predicate. `{region}` becomes "state" or the like."""
    cue: str
    """What agrees with the truth or misleads, as the subject of a sentence: "the regions"."""
    pools_scopes = True
    """Whether a scope with few questions may count toward the world's pull."""
    needs_borders = False
    """Whether it has nothing to say inside one region."""
    precedence = 0
    """Where several shortcuts give a question the same role, it is filed under the highest."""

    def predict(self, question: Question) -> str:
        """The reading that the rule gives, or "" where it is silent."""
        return self._predict(question) if question.kind.name in self.kinds else ""

    @abstractmethod
    def _predict(self, question: Question) -> str: ...

    def why_silent(self, question: Question) -> str:
        """Where the rule is silent, the reason, as a clause."""
        reason = self._why_silent(question) if question.kind.name in self.kinds else ""
        return reason or f"it speaks only on {self.speaks_on}"

    def _why_silent(self, question: Question) -> str:
        return ""

    def seen_gap(self, choices: Choices) -> np.ndarray:
        """Each choice's gap in km as the rule sees it, signed like `true_gap`; NaN where it is silent.

        This is the second term of the pull. A map distorted with some strength has gaps about that share of
        the way from the true ones to these.
        """
        applies = np.isin(choices.kind, self.kinds)
        return np.where(applies, self._seen_gap(choices), np.nan) if applies.any() else applies * np.nan

    @abstractmethod
    def _seen_gap(self, choices: Choices) -> np.ndarray: ...

    def pull_scopes(self, choices: Choices) -> np.ndarray:
        """For each choice that the rule speaks on, the part of the world whose pull it counts toward."""
        return np.full(len(choices.axis), WORLD)

    @abstractmethod
    def reason(self, question: Question) -> str:
        """Where the rule speaks, the belief that leads to its answer, as a clause."""

    @abstractmethod
    def sketch(self, question: Question) -> Sketch:
        """Where the rule speaks, what to draw to show why."""

    @abstractmethod
    def distort(self, place: Place, strength: float) -> Point:
        """Where a place lies on a map with this bias, from 0 (the true map) to 1 (the rule holds in full)."""

    def usable(self, cities: pd.DataFrame) -> pd.DataFrame:
        """The rows of `askable_cities()` that can take part in this bias's questions."""
        return cities

    @abstractmethod
    def candidates(self, pool: Pool) -> Candidates:
        """A random sample of the clear traps and controls among usable cities."""

    def scope(self, a: Place, b: Place) -> str:
        """What a finding on two places is limited to, in words; empty if it speaks for the bias at large."""
        return ""


def reading_at(question: Question, *points: Point) -> str:
    """The answer if the question's places lay at these points, or "" if that would be a tie."""
    try:
        return question.kind.truth(*points).reading
    except QuestionError:
        return ""

"""What a change on traps and controls amounts to. docs/mitigation.md lists the rules."""

from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from geobias.questions.prompts import PROMPTS, TEMPLATE_PREFIX

CHANGES = ("trap", "control", "gap")
_COLLAPSE = 0.5
"""A fall on controls that is worth a warning even on too few questions for an interval."""
_LARGE_CHANGE = 0.25
"""While the intervals allow a change this large, nobody can say that there is none."""


class Judgement(Enum):
    HELPS = "Helps on traps"
    SPOILS = "Closes the gap by spoiling the controls"
    MAY_SPOIL = "May be spoiling the controls"
    HARMS = "Does harm"
    CONTROLS_ONLY = "Helps on controls only"
    UNCLEAR = "No clear change"
    TOO_FEW = "Too few questions"
    NO_GAP = "No traps with controls"
    CEILING = "Gives the answer away"
    WORSE_WORDING = "Less accurate in this wording"
    SIMULATED = "A simulation ignores prompts"


def judge_change(rows: pd.DataFrame) -> Judgement:
    """Judge one mitigation's rows on one bias. A narrower gap is never good news by itself."""
    measured: dict[str, Any] = {row.measure: row for row in rows.itertuples()}
    if "gap" not in measured:
        return Judgement.NO_GAP
    trap, control, gap = (measured[measure] for measure in CHANGES)
    narrows = abs(gap.second) < gap.first
    if trap.differs and trap.difference < 0:
        return Judgement.HARMS
    if control.differs and control.difference < 0:
        return Judgement.SPOILS if narrows else Judgement.HARMS
    controls_fall = control.difference <= -_COLLAPSE if np.isnan(control.ci_high) else control.ci_high < 0
    if narrows and controls_fall and -control.difference >= trap.difference:
        return Judgement.MAY_SPOIL
    if trap.differs:
        return Judgement.HELPS
    if control.differs:
        return Judgement.CONTROLS_ONLY
    bounds = np.abs([trap.ci_low, trap.ci_high, control.ci_low, control.ci_high])
    return Judgement.UNCLEAR if (bounds < _LARGE_CHANGE).all() else Judgement.TOO_FEW


def ignores_prompts(model: str) -> bool:
    """Whether the model is a simulation, other than the one that heeds the names of regions."""
    return model.startswith("sim:") and model.partition("@")[0] != "sim:cue"


def gives_answer_away(prompt: str) -> bool:
    """Whether the prompt supplies the true coordinates, after which no geography is left to know."""
    template = PROMPTS[prompt].template if prompt in PROMPTS else prompt.removeprefix(TEMPLATE_PREFIX)
    return "{coordinates}" in template.replace("{{", "")


def judge_prompt(found: Judgement, prompt: str, model: str) -> Judgement:
    """`judge_change`'s finding, in view of what the prompt is and who answered."""
    if ignores_prompts(model):
        return Judgement.SIMULATED
    if found is Judgement.HELPS and gives_answer_away(prompt):
        return Judgement.CEILING
    is_remedy = prompt in PROMPTS and PROMPTS[prompt].mitigation
    return Judgement.WORSE_WORDING if found is Judgement.HARMS and not is_remedy else found

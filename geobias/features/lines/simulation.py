"""Lines from simulated respondents, which need no key and store nothing."""

from dataclasses import replace
from functools import lru_cache

import pandas as pd

from geobias.features.lines.believed import BelievedLine, believed_line
from geobias.features.lines.true_line import LINE_KINDS, TrueLine
from geobias.models.simulated import SIMULATIONS, Simulation, simulate
from geobias.store.runs import Condition
from geobias.studies.study import Study

_RULES = {
    "hierarchical": "each city moves halfway to its region’s centre",
    "alignment": "continents move halfway into line",
}


def simulated_line(study: Study, simulation: str | Simulation, seed: int = 0) -> BelievedLine:
    """The line that a simulation, or the one of this name, gives on a study whose anchor comes first."""
    questions = [item.question for item in study.items]
    kind, readings = LINE_KINDS[questions[0].kind.name], simulate(simulation, questions, [seed])[0]
    cities = pd.DataFrame(
        {"place": [q.b for q in questions], "share": 1.0 * ((readings == "b") == (kind.sign > 0))}
    )
    return believed_line(
        TrueLine(questions[0].a, kind.axis),
        Condition("simulation", study.prompt, source="simulated"),
        "",
        "A simulation",
        cities.assign(answers=1, is_probability=False),
    )


@lru_cache(maxsize=32)
def illustration(study: Study, bias: str) -> BelievedLine:
    """What a bias alone does to a line: its simulation without the blur."""
    line = simulated_line(study, replace(SIMULATIONS[bias], blur_km=0))
    return replace(line, note=f"A simulated {bias} bias, not a language model: {_RULES[bias]}.")

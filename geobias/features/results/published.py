"""The paper's published counts, shaped like a run's so that they can stand beside it."""

import pandas as pd

from geobias.studies.paper import PAPER_REPEATS, paper_rows

PAPER_RUN = "paper"
"""What stands in the column `run` beside the paper's counts."""
_MOST_QUESTIONS = 100


def published_outcomes(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The published counts for the questions of `outcomes`, if these are mostly the paper's; else no rows.

    The paper counts only correct answers, so `wrong` here stands for all the rest.
    """
    keys = set(outcomes["key"].unique()[: _MOST_QUESTIONS + 1])
    # A large study is not the paper's, and need not wait for the gazetteer to find that out.
    shared = (
        [row for row in paper_rows() if row.item.question.key in keys] if len(keys) <= _MOST_QUESTIONS else []
    )
    records = [
        (model, item.question.key, item.question.kind.name, item.bias, item.role, outcome, n)
        for row in (shared if 2 * len(shared) >= len(keys) else [])
        for item in [row.item]
        for model, correct in row.correct.items()
        for outcome, n in (("correct", correct), ("wrong", PAPER_REPEATS - correct))
    ]
    table = pd.DataFrame(records, columns=["model", "key", "kind", "bias", "role", "outcome", "n"])
    return table.astype({"n": int}).assign(run=PAPER_RUN, prompt="paper", settings="", source="published")

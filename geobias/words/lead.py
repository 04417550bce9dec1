"""The sentence that leads a question's page, from the best evidence at hand."""

import pandas as pd

from geobias.questions.question import Question
from geobias.runs.guessers import guessers, is_guess, without_guesses
from geobias.studies.paper import PAPER_REPEATS, PAPER_YEAR, PaperRow, paper_row
from geobias.words.headline import headline


def leading_paper_row(question: Question, answers: pd.DataFrame) -> PaperRow | None:
    """The paper's counts for the question, if it has any and no answers here can stand as evidence."""
    return paper_row(question) if without_guesses(answers).empty else None


def _paper_clause(row: PaperRow) -> str:
    """The paper counts right answers only, so this says nothing of what the others were."""
    fewest, most = min(row.correct.values()), max(row.correct.values())
    who = f"{len(row.correct)} large models each" if len(row.correct) > 1 else next(iter(row.correct))
    times = f"{most} time{'s' * (most != 1)}" if fewest == most else f"{fewest} to {most} times"
    return f"In a {PAPER_YEAR} study, {who} got it right {times} in {PAPER_REPEATS}"


def lead(question: Question, answers: pd.DataFrame) -> str:
    """The `headline` of these answers, or else the paper's counts; never a recording of a model at chance."""
    sentence = headline(question, without_guesses(answers))
    row = leading_paper_row(question, answers)
    return f"{_paper_clause(row)}: {sentence}" if row else sentence


def chance_note(answers: pd.DataFrame) -> str:
    """What must be said wherever a recording of a model at chance is shown; otherwise ""."""
    who = answers[["model", "source"]].drop_duplicates().to_numpy()
    asked = [guessers()[model] for model, source in who if is_guess(model, source)]
    if not asked:
        return ""
    if len(asked) > 1:
        return "The recorded models do no better than guessing, so their answers are no evidence either way."
    return (
        f"Over {asked[0]:,} questions the recorded model does no better than guessing, so its answers are no "
        "evidence either way."
    )

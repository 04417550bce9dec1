"""Finding the study that some responses answer among stored runs, since they come days after its design."""

import sqlalchemy as sa

from geobias.features.surveys.questionnaire import MAX_QUESTIONS
from geobias.features.surveys.responses import Survey
from geobias.features.surveys.sheets import Sheet
from geobias.store.runs import list_runs, run_study

_RUNS_SEARCHED = 20


def stored_survey(db: sa.Engine, sheet: Sheet) -> Survey | None:
    """The sheet as responses to the study, of the latest runs', that most of its columns answer; or None."""
    runs = [run for run in list_runs(db) if run.origin in ("run", "import")][:_RUNS_SEARCHED]
    asked = (run_study(run, limit=MAX_QUESTIONS + 1) for run in runs)
    studies = {study.items: study for study in asked if len(study.items) <= MAX_QUESTIONS}
    fitting = [survey for study in studies.values() if (survey := Survey(sheet, study)).answer_columns]
    return max(fitting, key=lambda survey: len(survey.answer_columns), default=None)

"""Surveys: a study as a questionnaire, its responses as a run, and recoding unreadable replies.

Responses travel one way: `sheets` reads the file, `matching` drafts a `mapping` of its columns, and
`responses` turns both into the rows of an ordinary import.
"""

from geobias.feature import Feature

FEATURE = Feature(
    offers={
        "commands": "commands",
        "library": "library",
        "is_survey": "sheets:is_survey",
        "survey_import": "commands:import_survey_file",
        "survey_upload": "widgets.upload:survey_upload",
        "study_tool": "widgets.download:questionnaire_menu",
        "run_tool": "widgets.recode:recode_button",
    },
)

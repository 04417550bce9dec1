"""Downloading the chosen study as a questionnaire."""

from functools import partial

import streamlit as st

from geobias.features.surveys.questionnaire import MAX_QUESTIONS, write_questionnaire
from geobias.questions.framing import ENGLISH, LANGUAGES
from geobias.questions.languages import TRANSLATION_NOTE
from geobias.studies.study import Study
from geobias.widgets.access import host_input
from geobias.widgets.saving import save_button, written_by

_FILES = {".txt": "For Qualtrics", ".csv": "A table, for Google Forms or paper"}


def questionnaire_menu(study: Study) -> None:
    """A menu of the study's questions for people."""
    with st.popover(
        "Questionnaire for people", icon=":material/groups:", type="tertiary", key="questionnaire_menu"
    ):
        if len(study.items) > MAX_QUESTIONS:
            st.caption(f"A questionnaire can have at most {MAX_QUESTIONS:,} questions.")
            return
        st.caption(
            "The questions, shuffled, without truths or roles. Import the responses on this page. That takes "
            "the study, so keep its **Study file** unless you have run it."
        )
        language = st.selectbox(
            "Language", list(LANGUAGES), format_func=LANGUAGES.__getitem__, **host_input("survey_language")
        )
        if language != ENGLISH:
            st.caption(TRANSLATION_NOTE)
        has_directions = language == ENGLISH and any(item.question.kind.form.bearing for item in study.items)
        degrees = has_directions and st.toggle("Ask directions in degrees", **host_input("survey_degrees"))
        for suffix, label in _FILES.items():
            name = f"questionnaire{suffix}"
            content = partial(
                written_by, partial(write_questionnaire, study, degrees=degrees, language=language), name
            )
            save_button(name, content, f"save_{name}", label, width="stretch")

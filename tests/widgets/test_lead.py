"""What leads a question's page, and the recordings that must not."""

import pandas as pd
import pytest

from geobias.features.classroom.comparison import default_rivals, possible_rivals, rival_label
from geobias.questions.question import make_question
from geobias.runs.guessers import guessers
from geobias.runs.recordings import recordings_db
from geobias.store.database import open_database
from geobias.store.queries import question_answers
from geobias.store.runs import Condition, runs_asking
from geobias.studies.study import Item
from geobias.widgets.question_view import figure_caption
from geobias.words.lead import chance_note, lead

TORONTO = ("direction", "Portland, OR", "Toronto")


def recorded(*asked):
    question, db = make_question(*asked), recordings_db()
    answers = question_answers(db, question, runs_asking(db, question)[0])
    assert len(answers) == 10
    return question, answers


def test_the_recordings_own_results_say_which_models_guess():
    assert set(guessers()) == {f"hf:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "1.7B")}


@pytest.mark.parametrize(
    ("asked", "sentence"),
    [
        (TORONTO, "4 large models each got it right 0 times in 10: Toronto lies southeast of Portland."),
        (("direction", "San Diego, CA", "Reno"), "each got it right 0 to 8 times in 10: Reno lies northwest"),
        (
            ("west", "San Diego, CA", "Fresno, CA"),
            "In a 2024 study, GPT-4 got it right 0 times in 10: Fresno",
        ),
    ],
)
def test_the_papers_counts_lead_over_a_recording_at_chance(asked, sentence):
    question, answers = recorded(*asked)
    assert sentence in lead(question, answers)
    assert "no evidence either way" in chance_note(answers)
    caption = figure_caption(question, answers)
    assert caption.index("Fulman") < caption.index("Recording, at chance")


def test_with_nothing_but_such_a_recording_the_truth_stands_alone():
    assert lead(*recorded("closer", "Munich", "Berlin", "Venice, Italy")) == "Venice is closer to Munich."


@pytest.mark.parametrize("change", [{"source": "live"}, {"model": "hf:geo-tuned"}])
def test_a_users_own_answers_lead_and_so_does_a_recording_above_chance(change):
    question, answers = recorded(*TORONTO)
    own = answers.assign(**change)
    assert lead(question, own) == "6 of 10 answers get it right: Toronto lies southeast of Portland."
    assert lead(question, pd.concat([answers, own], ignore_index=True)) == lead(question, own)
    assert not chance_note(own)


def test_a_quiz_offers_a_recording_at_chance_as_such_and_never_by_default():
    offered = possible_rivals(open_database(), [Item(make_question(*TORONTO))])
    assert offered and all("at chance" in rival_label(rival) for rival in offered)
    assert default_rivals([*offered, Condition("sim:exact", "choice", "", "simulated")]) == []
    own = Condition("openai:gpt-5-mini", "choice", "", "live")
    assert default_rivals([*offered, own]) == [own]

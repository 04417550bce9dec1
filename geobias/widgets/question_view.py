"""One question with its answers: the sentence, the map, the chart, and where the answers come from."""

import pandas as pd
import streamlit as st

from geobias.geo.search import place_text
from geobias.plotting.answer_chart import answer_chart, names_each
from geobias.plotting.palette import ERROR, TRUTH
from geobias.plotting.question_scene import condition_mark, question_scene
from geobias.questions.question import Question
from geobias.runs.archives import archive_of, archives_in
from geobias.store.queries import question_answers
from geobias.store.runs import Run
from geobias.studies.paper import CITATION, CREDIT, PAPER_REPEATS, paper_row
from geobias.widgets.charts import show_chart
from geobias.widgets.maps import map_downloads, show_map
from geobias.widgets.replies import show_replies
from geobias.widgets.text import plain, styled
from geobias.words.headline import AnswerCount, count_answers, headline

_SAVE_BUTTONS_PX = 18
_SOURCES = {
    "live": "Model's answers",
    "recorded": "Recording",
    "simulated": "Simulation, not a model",
    "imported": "Imported answers",
    "people": "People's answers",
    "published": "Published answers",
}


def question_address(question: Question) -> dict[str, str]:
    """The query parameters that open a question in Explore."""
    return {"kind": question.kind.name, **{s: place_text(question.place(s)) for s in question.kind.slots}}


def provenance(answers: pd.DataFrame) -> str:
    """What kind of answers these are, and when they were given."""
    dates = sorted({when[:10] for when in answers["answered_at"] if when})
    who = answers[["model", "prompt", "source"]].drop_duplicates().to_numpy()
    sources = (found.provenance if (found := archive_of(*row)) else _SOURCES[row[2]] for row in who)
    kinds = " + ".join(dict.fromkeys(sources))
    if answers["source"].nunique() > 1:  # Each condition's own line says which it is.
        kinds = kinds.replace(_SOURCES["simulated"], "Simulation")
    return " · ".join(filter(None, [kinds, " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))]))


def count_lines(counts: list[AnswerCount]) -> list[str]:
    """A line for each condition, led by its mark on the map where there are several."""
    return [
        f"{condition_mark(i)} " * (len(counts) > 1) + f"{c.label}: {c.summary}" for i, c in enumerate(counts)
    ]


def figure_caption(question: Question, answers: pd.DataFrame) -> str:
    """What must stay with a map that leaves the app."""
    if answers.empty:
        return question.text
    return (
        f"{question.text} {provenance(answers)}. {'; '.join(count_lines(count_answers(question, answers)))}."
    )


def show_counts(
    question: Question, answers: pd.DataFrame, key: str, height: int = 215, *, drawn: bool = True
) -> None:
    """The rose or its like, and each condition's score. Unless `drawn`, the chart's place stays empty."""
    if counts := count_answers(question, answers):
        styled(provenance(answers), "kicker")
        if drawn:
            show_chart(
                answer_chart(question, counts, height),
                "answers",
                key=f"{key}_chart",
                caption=[question.text, provenance(answers), *count_lines(counts)],
                alt=headline(question, answers),
            )
        else:
            st.space(height + _SAVE_BUTTONS_PX)
        if not names_each(question, counts):
            for line in count_lines(counts):
                styled(line, "score")
        for archive in archives_in(answers):
            st.caption("How they asked and counted", help=plain(archive.notes))
        if (answers["count"] % 1).any():
            styled("An unclear reply counts as half an answer each way.", "note")


def show_published(question: Question) -> None:
    """The paper's counts, if it asked this question."""
    if row := paper_row(question):
        styled("Published: right answers", "kicker")
        cells = "".join(
            f'<div><b style="color: {TRUTH if 2 * right > PAPER_REPEATS else ERROR}">'
            f"{right}/{PAPER_REPEATS}</b>{model}</div>"
            for model, right in row.correct.items()
        )
        st.html(f'<div class="gb-published">{cells}</div>')
        st.caption(CITATION, help=CREDIT)


def show_answers(
    question: Question, answers: pd.DataFrame, key: str, *, height: int = 440, text_scale: float = 1
) -> None:
    """Truth against answers, for `question_answers` frames from one run or several joined together."""
    title = headline(question, answers)
    scene = question_scene(question, count_answers(question, answers))
    styled(title, "headline", "h2")
    left, right = st.columns([3, 1])
    with left:
        show_map(scene, f"{key}_map", height=height, text_scale=text_scale)
        for flag in question.flags:
            styled(flag, "note")
    with right, st.container(gap="xsmall"):
        show_counts(question, answers, key)
        show_published(question)
        map_downloads(scene, key, title, figure_caption(question, answers))


def show_question(question: Question, run: Run, key: str) -> None:
    """One run's answers to a question, with the raw replies below."""
    answers = question_answers(run.db, question, run)
    show_answers(question, answers, key)
    show_replies(question, answers, run, key)

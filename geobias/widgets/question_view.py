"""One question with its answers: the sentence, the map, the chart, and where the answers come from."""

import pandas as pd
import streamlit as st

from geobias.geo.search import place_text
from geobias.plotting.answer_chart import answer_chart, names_each
from geobias.plotting.palette import ERROR, TRUTH
from geobias.plotting.question_scene import condition_mark, question_scene
from geobias.plotting.scene import Scene
from geobias.questions.question import Question
from geobias.runs.archives import archive_of, archives_in
from geobias.runs.guessers import is_guess, without_guesses
from geobias.store.queries import question_answers
from geobias.store.runs import Run
from geobias.studies.paper import CITATION, CREDIT, PAPER_REPEATS, PaperRow, paper_row
from geobias.widgets.charts import show_chart
from geobias.widgets.maps import map_downloads, show_map
from geobias.widgets.replies import show_replies
from geobias.widgets.screen import known_screen
from geobias.widgets.text import plain, styled
from geobias.words.headline import AnswerCount, count_answers
from geobias.words.lead import chance_note, lead, leading_paper_row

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


def _source(model: str, prompt: str, source: str) -> str:
    if archive := archive_of(model, prompt, source):
        return archive.provenance
    return "Recording, at chance" if is_guess(model, source) else _SOURCES[source]


def provenance(answers: pd.DataFrame) -> str:
    """What kind of answers these are, and when they were given."""
    dates = sorted({when[:10] for when in answers["answered_at"] if when})
    who = answers[["model", "prompt", "source"]].drop_duplicates().to_numpy()
    kinds = " + ".join(dict.fromkeys(_source(*row) for row in who))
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
    parts = [question.text]
    if row := leading_paper_row(question, answers):
        counts = "; ".join(f"{model} {right} of {PAPER_REPEATS}" for model, right in row.correct.items())
        parts.append(f"Right answers: {counts}. {CREDIT}")
    if len(answers):
        parts.append(f"{provenance(answers)}. {'; '.join(count_lines(count_answers(question, answers)))}.")
    return " ".join(parts)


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
                alt="; ".join(count_lines(counts)),
            )
        else:
            st.space(round((height + _SAVE_BUTTONS_PX) * known_screen().scale))
        if not names_each(question, counts):
            for line in count_lines(counts):
                styled(line, "score")
        if note := chance_note(answers):
            styled(note, "note")
        for archive in archives_in(answers):
            st.caption("How they asked and counted", help=plain(archive.notes))
        if (answers["count"] % 1).any():
            styled("An unclear reply counts as half an answer each way.", "note")


def _score(right: int) -> str:
    return f'<b style="color: {TRUTH if 2 * right > PAPER_REPEATS else ERROR}">{right}/{PAPER_REPEATS}</b>'


def show_published(question: Question) -> None:
    """The paper's counts, if it asked this question."""
    if row := paper_row(question):
        styled("Published: right answers", "kicker")
        cells = "".join(f"<div>{_score(right)}{model}</div>" for model, right in row.correct.items())
        st.html(f'<div class="gb-published">{cells}</div>')
        st.caption(CITATION, help=CREDIT)


def _show_tries(row: PaperRow) -> None:
    """The paper's counts as the main picture: a dot for each try, filled where the answer was right."""
    styled("Published: right answers", "kicker")
    lines = "".join(
        f'<span>{model}</span><span aria-hidden="true">{"<i class=gb-right></i>" * right}'
        f"{'<i></i>' * (PAPER_REPEATS - right)}</span>{_score(right)}"
        for model, right in row.correct.items()
    )
    st.html(f'<div class="gb-tries">{lines}</div>')
    st.caption(CITATION, help=f"{CREDIT} The paper does not say what the other answers were.")


def show_evidence(
    question: Question,
    answers: pd.DataFrame,
    key: str,
    *,
    replay: bool = False,
    paper: bool = True,
    drawn: bool = True,
    height: int = 200,
) -> None:
    """The answers and, with `paper`, the paper's counts, the better evidence first.

    A recording of a model at chance comes last, and gets its chart only in a `replay`.
    """
    row = leading_paper_row(question, answers)
    if row and paper and not replay:
        _show_tries(row)
    if replay or len(without_guesses(answers)):
        show_counts(question, answers, key, height, drawn=drawn)
        if paper:
            show_published(question)
    elif len(answers):
        styled(provenance(answers), "kicker")
        styled(f"{'; '.join(count_lines(count_answers(question, answers)))}. {chance_note(answers)}", "note")


def evidence_scene(question: Question, answers: pd.DataFrame, *, replay: bool = False) -> Scene:
    """The question's map. A recording of a model at chance is drawn on it only in a `replay`."""
    return question_scene(question, count_answers(question, answers if replay else without_guesses(answers)))


def show_question(question: Question, run: Run, key: str) -> None:
    """One run's answers to a question against the truth, with the raw replies below."""
    answers = question_answers(run.db, question, run)
    title = lead(question, answers)
    scene = question_scene(question, count_answers(question, answers))
    styled(title, "headline", "h2")
    left, right = st.columns([3, 1])
    with left:
        show_map(scene, f"{key}_map", height=440)
        for flag in question.flags:
            styled(flag, "note")
    with right, st.container(gap="xsmall"):
        show_counts(question, answers, key)
        show_published(question)
        map_downloads(scene, key, title, figure_caption(question, answers))
    show_replies(question, answers, run, key)

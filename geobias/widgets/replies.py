"""The raw replies to a question, and correcting how one was read."""

from typing import Any

import pandas as pd
import streamlit as st

from geobias.questions.question import Question
from geobias.questions.yes_no import parse_yes_no
from geobias.store.answers import correct_reading
from geobias.store.runs import Run
from geobias.widgets.access import is_host, visitor_note
from geobias.widgets.refusals import refusable, show_refusal
from geobias.widgets.text import plain, styled
from geobias.words.numbers import counted

_PAGE = 10
_MARKS = {"correct": "✓", "wrong": "✗", "partial": "½"}
_CUT_OFF = "cut off by the token cap"


def _correction(question: Question, answer: Any, run: Run, key: str) -> None:
    # The stored reading is part of the key, so that the widget starts afresh when it changes.
    widget = f"{key}_reading_{run.ref}_{answer.id}_{answer.reading}_{answer.corrected}"
    shared: dict[str, Any] = {
        "key": widget,
        "on_change": refusable(widget, lambda: correct_reading(run.db, answer.id, st.session_state[widget])),
        "disabled": not is_host() or run.is_shipped,
    }
    if readings := question.kind.form.finer or question.kind.options:
        words = {question.to_cell(reading): question.words(reading) for reading in readings} | {
            "": "unreadable"
        }
        index = list(words).index(question.to_cell(answer.reading))
        st.selectbox("Read as", list(words), index, words.__getitem__, **shared)
    else:
        st.text_input("Read as", answer.reading, placeholder="unreadable", **shared)
    if answer.corrected:
        undo = refusable(widget, correct_reading, run.db, answer.id, None)
        st.button(
            "Undo correction", f"{widget}_undo", on_click=undo, type="tertiary", disabled=shared["disabled"]
        )
    show_refusal(widget)


def _provenance(answer: Any) -> str:
    tokens = (
        ""
        if pd.isna(answer.output_tokens)
        else f"{answer.input_tokens or 0:.0f} tokens in, {answer.output_tokens:.0f} out"
    )
    seconds = "" if pd.isna(answer.seconds) else f"{answer.seconds:.2f} s"
    return " · ".join(filter(None, [answer.model_id, answer.sent, tokens, seconds, answer.answered_at]))


def _read_as(question: Question, answer: Any) -> str:
    if not answer.reading:
        return "unreadable"
    if asked := parse_yes_no(answer.order):
        return "yes" if answer.reading == asked.if_yes else "no"
    return question.words(answer.reading)


def _show_reply(question: Question, answer: Any, run: Run, key: str) -> None:
    notes = [_CUT_OFF * (answer.finish == "length"), "corrected by a user" * answer.corrected]
    verdict = ", ".join(filter(None, [f"{_MARKS.get(answer.outcome, '')} {answer.outcome}".strip(), *notes]))
    is_textless = answer.source == "published" and not answer.text
    which = f"repeat {answer.repeat + 1}" if answer.count == 1 else f"{counted(answer.count)} like answers"
    with st.container(border=True):
        text, reading = st.columns([4, 1])
        with text, st.container(gap="xsmall"):
            styled(f"{answer.model} ({answer.source}), {which}: {verdict}", "score")
            if is_textless:
                styled(
                    f"Read as {_read_as(question, answer)}. The text is not in the published data.", "note"
                )
            else:
                styled(answer.text or answer.error or "(an empty reply)", "reply", "pre")
            if answer.prompt_text:
                styled(f"Asked: {answer.prompt_text}", "note")
            styled(_provenance(answer), "note")
        if answer.outcome != "failed" and not is_textless:
            with reading:
                _correction(question, answer, run, key)


def show_replies(question: Question, answers: pd.DataFrame, run: Run, key: str) -> None:
    """The replies behind one click, each with its prompt and a way to correct its reading."""
    if answers.empty:
        return
    section = st.expander("Raw replies", key=f"{key}_replies", on_change="rerun", icon=":material/chat:")
    if not section.open:
        return
    with section:
        visitor_note("correct a reading")
        if run.is_shipped:
            st.caption("A run that ships with geobias cannot be corrected.")
        pages, page = -(-len(answers) // _PAGE), 1
        if pages > 1:
            label = plain(f"Page (of {pages}, for {counted(answers['count'].sum())} replies)")
            page = st.number_input(
                label, 1, pages, key=f"{key}_replies_page_{pages}", width=240, persist_state="page"
            )
        for answer in answers.iloc[(page - 1) * _PAGE : page * _PAGE].itertuples():
            _show_reply(question, answer, run, key)

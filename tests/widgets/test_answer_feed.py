"""Which answers are on stage while a live ask hangs, fails, is stopped or succeeds."""

import time

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from geobias.files.importing import import_answers
from geobias.questions.question import make_question
from geobias.runs import runner
from geobias.runs.spec import RunSpec
from geobias.runs.starting import start_run
from geobias.store.database import open_database
from geobias.widgets import feed_panel
from tests.support.pages import shown
from tests.support.provider import Provider, Response, error

QUESTION = make_question("north", "Here@10,10", "There@20,20")
HANG = Response(delay=600)


def script(question):
    import streamlit as st

    from geobias.widgets.answer_feed import answer_feed, follow_ask
    from geobias.widgets.feed_panel import feed_controls, feed_downloads, feed_status

    if run := st.session_state.pop("asked", None):
        follow_ask(question, run)
    feed = st.session_state["feed"] = answer_feed(question)
    feed_status(feed)
    feed_controls(feed)
    feed_downloads(feed, "test")


def new_tab():
    return AppTest.from_function(script, args=(QUESTION,), default_timeout=120)


def on_stage(page):
    assert not page.run().exception
    feed = page.session_state["feed"]
    return feed.run, len(feed.answers)


@pytest.fixture
def provider(as_host, monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.1)
    with Provider() as provider:
        yield provider


@pytest.fixture
def rehearsed(as_host):
    job = start_run(RunSpec.of(QUESTION, "sim:exact"))
    job.result()
    return job.run


def ask(page, provider, *, answers=0, then=HANG):
    provider.fault = lambda seen: then if seen.number > answers else None
    job = start_run(RunSpec.of(QUESTION, provider.compat(), concurrency=1))
    page.session_state["asked"] = job.run
    while job.running and (job.progress.done < answers or not provider.seen):
        time.sleep(0.02)
    return job


def test_peoples_answers_lead_only_where_no_model_has_answered(as_host):
    vote = {"kind": "north", "a": "Here@10,10", "b": "There@20,20", "model": "class", "text": "Here"}
    votes = pd.DataFrame([vote | {"respondent": "p1"}])
    people = import_answers(open_database(), votes)
    assert on_stage(new_tab()) == (people, 1)
    (job := start_run(RunSpec.of(QUESTION, "sim:exact"))).result()
    import_answers(open_database(), votes)
    assert on_stage(new_tab()) == (job.run, 10)


def test_a_hanging_ask_names_its_model_and_leaves_the_rehearsal_to_replay(provider, rehearsed, monkeypatch):
    saved = []
    monkeypatch.setattr(feed_panel, "map_downloads", lambda scene, key, title, caption: saved.append(caption))
    job = ask(page := new_tab(), provider)
    for tab in (page, new_tab()):
        assert on_stage(tab) == (rehearsed, 10)
        assert "waiting for" in tab.get("progress")[0].proto.text
        assert "not live" in shown(tab.markdown)
    page.button("feed_replay").click()
    run, replayed = on_stage(page)
    assert (run, 0 < replayed < 10, page.session_state["feed"].replay) == (rehearsed, True, True)
    assert "10 of 10 right" in saved[-1]
    page.button("feed_stop").click().run()
    assert page.toast[0].value == "Stopping the live ask."
    assert not job.result().complete


def test_a_stopped_ask_says_so_and_gives_the_stage_back(provider, rehearsed):
    job = ask(page := new_tab(), provider, answers=3)
    assert on_stage(page) == (job.run, 3)
    page.button("feed_stop").click().run()
    job.result()
    assert on_stage(page) == on_stage(new_tab()) == (rehearsed, 10)
    assert "You stopped the live ask at 3 of 10 answers." in shown(page.warning)
    page.button("feed_arrived").click()
    assert on_stage(page) == (job.run, 3)
    assert "Incomplete: 3 of 10 answers." in shown(page.warning)


def test_a_partly_refused_ask_with_nothing_to_fall_back_on_never_looks_complete(provider):
    job = ask(page := new_tab(), provider, answers=2, then=error(401))
    job.result()
    for tab in (page, new_tab()):
        assert on_stage(tab) == (job.run, 2)
        assert "2 of 10 answers" in shown(tab.warning)
        assert "refused the key" in shown(tab.warning)


def test_a_complete_ask_takes_the_stage(provider, rehearsed):
    job = ask(page := new_tab(), provider, answers=10)
    job.result()
    assert on_stage(page) == on_stage(new_tab()) == (job.run, 10)
    assert not page.warning

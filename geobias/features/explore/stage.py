"""Explore's stage: the sentence, the map, and what stands beside and below them."""

from collections.abc import Sequence

import streamlit as st

from geobias.feature import offered
from geobias.features.explore.question_form import current_draft, pick_city
from geobias.geo.place import Place
from geobias.plotting.question_scene import places_scene
from geobias.plotting.scene import Scene
from geobias.plotting.shortcut_scenes import shortcut_scene, shortcut_sentence
from geobias.questions.question import Question
from geobias.runs.archives import archives
from geobias.store.queries import stored_as
from geobias.studies.paper import paper_row
from geobias.studies.shortcuts import BIASES, with_role
from geobias.studies.study import Item
from geobias.widgets.answer_feed import Feed, answer_feed
from geobias.widgets.feed_panel import feed_controls, feed_downloads, feed_status
from geobias.widgets.maps import show_map
from geobias.widgets.question_view import evidence_scene, show_evidence
from geobias.widgets.replies import show_replies
from geobias.widgets.shell import page_link
from geobias.widgets.text import styled
from geobias.words.lead import lead, leading_paper_row


def _classified(feed: Feed) -> Item:
    """The role from the geometry, under the bias that the paper or the run on stage files it under."""
    question = feed.question
    if row := paper_row(question):
        return with_role(Item(question, row.item.bias))
    # A run knows the regions that its study went by, which an address does not carry.
    stored = (feed.run and stored_as(feed.run, question)) or Item(question)
    return with_role(Item(stored.question, stored.bias if stored.bias in BIASES else ""))


def _explain(item: Item) -> Scene:
    """Say which shortcut applies, and return its drawing if that is switched on."""
    if not item.bias:
        return Scene()
    if item.role == "neutral":
        styled("No trap", "kicker")
        styled("None of the shortcuts suggests an answer to this question.", "note")
        return Scene()
    styled(f"{BIASES[item.bias].title} {item.role}", "kicker")
    styled(shortcut_sentence(item.question, item.bias), "why")
    drawn = st.toggle(
        "Draw the shortcut", key="show_shortcut", on_change=_bring_into_view, persist_state="session"
    )
    return shortcut_scene(item.question, item.bias) if drawn else Scene()


def _bring_into_view() -> None:
    current_draft().view += 1


def _beside(feed: Feed, item: Item) -> Scene:
    if feed.answers.empty and not (feed.ask or feed.replay or paper_row(feed.question)):
        styled("No answers yet", "kicker")
        styled("Press Ask to put this question to a model.", "note")
    # Loading Plotly would hold up the map, so the chart waits for the rerun that a new map sets off.
    show_evidence(feed.question, feed.answers, "explore", replay=feed.replay, drawn=current_draft().map_sent)
    return _explain(item)


def _point_to_archive() -> None:
    for archive in archives()[:1]:
        label = f":blue[**The evidence from {len(archive.models)} more large models**]"
        page_link("results", label, "arrow_forward", run=archive.name)


def _show_map(scene: Scene) -> None:
    draft = current_draft()
    draft.in_view = show_map(scene, "explore_map", fill_below=18.5, view=draft.view, on_pick=pick_city)
    draft.map_sent = True


def show_stage(places: Sequence[Place], question: Question | str) -> None:
    """The layout is the same with or without a question, so that the map stays loaded and keeps its view."""
    top = st.container(gap="xxsmall")
    left, right = st.columns([2.6, 1], gap="small")
    stage, below = left.container(), left.container(gap="xsmall")
    if isinstance(question, str):
        with top:
            styled(question, "headline", "h1")
        with stage:
            _show_map(places_scene(places))
    else:
        with below:
            tools = st.container(horizontal=True, gap="xsmall")
            feed = answer_feed(question)
            item = _classified(feed)
        title = lead(question, feed.answers)
        with top:
            styled(title, "headline", "h1")
            with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall"):
                styled(question.text, "standfirst")
                if leading_paper_row(question, feed.answers):
                    _point_to_archive()
        with right, st.container(gap="xsmall"):
            feed_status(feed)
            shortcut = _beside(feed, item)
        with stage:  # Sent before the tools below it, since it takes the browser longest.
            _show_map(evidence_scene(question, feed.answers, replay=feed.replay) + shortcut)
        with tools:
            feed_downloads(feed, "explore", shortcut)
            for tool in offered("question_tool"):
                tool(item)
            feed_controls(feed)
        with below:
            for flag in question.flags:
                styled(flag, "note")
        if feed.run:
            show_replies(question, feed.answers, feed.run, "explore")

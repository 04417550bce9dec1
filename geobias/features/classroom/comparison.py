"""The class's answers beside those that models gave before."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

import pandas as pd
import sqlalchemy as sa

from geobias.features.classroom.rooms import CLASS, Room, latest_runs
from geobias.questions.kinds import SCORED
from geobias.questions.question import Question
from geobias.runs.recordings import recordings_db
from geobias.stats.accuracy import CONDITION, accuracy
from geobias.store.queries import question_answers
from geobias.store.runs import Condition, Run, get_run
from geobias.studies.study import Item
from geobias.words.labels import condition_labels

MAX_RIVALS = 3
"""More would crowd the rose past reading from the back of a room."""


def possible_rivals(db: sa.Engine, items: Iterable[Item]) -> dict[Condition, int]:
    """The models with stored or recorded answers, and to how many of these questions; the fullest first."""
    keys = {item.question.key for item in items}
    answered = {*latest_runs(db, keys), *latest_runs(recordings_db(), keys)}
    counts = Counter(condition for condition, _ in answered if condition != CLASS)

    def rank(rival: Condition) -> tuple[bool, int, bool, str]:
        return rival.source == "simulated", -counts[rival], rival.prompt != CLASS.prompt, repr(rival)

    return {rival: counts[rival] for rival in sorted(counts, key=rank)}


def rival_labels(rivals: Iterable[Condition]) -> dict[Condition, str]:
    """Names that tell these models apart, and say which are recordings or simulations."""
    if not (listed := list(rivals)):
        return {}
    return dict(zip(listed, condition_labels(pd.DataFrame(map(asdict, listed)).assign(run="")), strict=True))


def _latest_answers(db: sa.Engine, question: Question, rival: Condition) -> list[pd.DataFrame]:
    for source in (db, recordings_db()):
        if run_id := latest_runs(source, [question.key]).get((rival, question.key)):
            answers = question_answers(source, question, get_run(source, run_id))
            return [answers[(answers[CONDITION] == pd.Series(asdict(rival))).all(axis=1)]]
    return []


def rival_runs(room: Room) -> list[Run]:
    """The runs that the rivals' answers are taken from."""
    keys, runs = {item.question.key for item in room.quiz.items}, []
    for db in (room.db, recordings_db()):
        ids = {run_id for (rival, _), run_id in latest_runs(db, keys).items() if rival in room.rivals}
        runs += [get_run(db, run_id) for run_id in sorted(ids)]
    return runs


def room_answers(room: Room, question: Question) -> pd.DataFrame:
    """The class's votes on a question, then each rival's answers from the latest run that has any."""
    frames = [question_answers(room.db, question, get_run(room.db, room.run_id))]
    frames += [frame for rival in room.rivals for frame in _latest_answers(room.db, question, rival)]
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True).assign(run="")


def final_scores(room: Room) -> pd.DataFrame:
    """Labelled rows of `accuracy` by role, the class's first, on the questions that it was scored on."""
    frames = []
    for item in room.quiz.items[: room.revealed + 1]:
        answers = room_answers(room, item.question)
        if (answers["outcome"].isin(SCORED) & (answers["model"] == CLASS.model)).any():
            frames.append(answers.assign(key=item.question.key, role=item.role, n=answers["count"]))
    if not frames:
        return pd.DataFrame()
    scores = accuracy(pd.concat(frames), by=["role"])
    return scores.assign(label=condition_labels(scores))


def final_sentence(scores: pd.DataFrame) -> str:
    """How the class did, from `final_scores`."""
    ours = scores[scores["model"] == CLASS.model].set_index("role")
    if {"trap", "control"} <= set(ours.index):
        trap, control = ours["accuracy"][["trap", "control"]]
        return f"The class was right {trap:.0%} of the time on traps, and {control:.0%} on controls."
    return f"The class was right {ours['correct'].sum() / ours['scored'].sum():.0%} of the time."

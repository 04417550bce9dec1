"""One page of the grid of questions and models."""

from dataclasses import dataclass

import pandas as pd

from geobias.features.results.findings import Findings
from geobias.features.results.published import PAPER_RUN
from geobias.questions.question import Question
from geobias.store.queries import stored_questions
from geobias.words.topics import topic_title

PAGE_ROWS = 25


@dataclass(frozen=True)
class Grid:
    """A row for each of `questions`, with a note on its part in the study.

    `cells` holds rows of `Findings.by_question`, each with the `row` that it belongs in.
    """

    questions: list[Question]
    notes: list[str]
    cells: pd.DataFrame

    @property
    def labels(self) -> list[str]:
        """The columns, the published ones last."""
        ordered = self.cells.sort_values("run", key=lambda run: run == PAPER_RUN, kind="stable")
        return list(ordered["label"].unique())


def list_questions(findings: Findings, *, hardest_first: bool = False) -> pd.DataFrame:
    """Each question once: `key`, `bias`, `role`, and the `run` and `question_id` under which it is stored."""
    table = findings.scorable[["run", "question_id", "key", "bias", "role"]]
    place = table["run"].map({run.ref: number for number, run in enumerate(findings.runs)})
    table = table.assign(place=place).sort_values(["place", "question_id"]).drop_duplicates("key")
    if not hardest_first:
        return table
    own = findings.by_question[findings.by_question["run"] != PAPER_RUN]
    ease = own.groupby("key")["accuracy"].mean()
    return table.sort_values("key", key=lambda keys: keys.map(ease), kind="stable")


def grid_page(findings: Findings, rows: pd.DataFrame) -> Grid:
    """The grid for some rows of `list_questions`."""
    stored = {
        run.ref: stored_questions(run, rows.loc[rows["run"] == run.ref, "question_id"])
        for run in findings.runs
    }
    questions = [stored[row.run][row.question_id] for row in rows.itertuples()]
    notes = [f"{topic_title(row.bias) if row.bias else ''} {row.role}".strip() for row in rows.itertuples()]
    cells = findings.by_question.merge(rows[["key"]].assign(row=range(len(rows))), on="key")
    return Grid(questions, notes, cells)

"""The table of models, and the questions that they get most wrong."""

import json
import re

import pytest

import geobias
from geobias.features.results import findings as findings_module
from geobias.features.results import kept_tables
from geobias.features.results.figures.cases_scene import cases_scene
from geobias.features.results.figures.scoreboard_table import scoreboard_table
from geobias.features.results.findings import Findings
from geobias.features.results.scoreboard import Scoreboard, cases_note, prompt_difference, pull_topics
from geobias.files.exporting import answers_table
from geobias.runs.recordings import find_run, recordings_db
from geobias.store.runs import get_run
from geobias.studies.catalog import load_study
from tests.support.scripted import perfect, reading, scripted_run


@pytest.fixture(scope="module")
def archive():
    return Findings([get_run(recordings_db(), "archive-chainscope")])


def test_the_table_shows_each_models_pull_as_it_was_measured(archive):
    assert pull_topics(archive)[0] == ("hierarchical", "US")
    board = Scoreboard(archive, "hierarchical", "US")
    rows = re.findall(r"<tr class.*?</tr>", scoreboard_table(board))
    assert len(rows) == 9
    for row, pull in zip(rows, board.rows.itertuples(), strict=True):
        assert f">{pull.name} </th>" in row
        assert f">{pull.accuracy:.1%}<" in row
        assert (">Bias found<" in row) == (pull.verdict == "found")
    assert board.rows["is_found"].is_monotonic_decreasing
    assert "GPT-4o mini" in set(board.rows["name"])
    assert prompt_difference(archive) == ""


def test_the_cases_are_the_scopes_questions_with_the_most_errors(archive):
    cases = Scoreboard(archive, "hierarchical", "US").cases
    answers = answers_table(archive.runs[0])
    american = answers[answers["a_region"].str.startswith("US-") & answers["b_region"].str.startswith("US-")]
    errors = american[american["outcome"] == "wrong"].groupby(["kind", "a", "b"])["count"].sum().nlargest(5)
    assert [case.errors for case in cases] == errors.tolist()
    assert cases[0].mistake == "38% put Lost Creek Lake, OR east of Sandals Church, CA"
    assert cases[0].mistake in cases_scene(cases).description
    assert cases_note(cases, "hierarchical").endswith("wrong answer to none of these.")


def test_a_model_put_to_the_sample_joins_the_table_with_its_prompt_stated(archive):
    mine = geobias.run("chainscope-sample", "sim:hierarchical@0.9", repeats=1)
    findings = Findings([find_run(mine), *archive.runs])
    board = Scoreboard(findings, "hierarchical", "US")
    [added] = board.rows[board.rows["is_added"]].itertuples()
    assert added.name == "sim:hierarchical@0.9 (simulation, yes-no)"
    assert (added.questions, len(board.rows)) == (400, 10)
    assert board.cases == Scoreboard(archive, "hierarchical", "US").cases
    assert re.match(r"The prompts differ.*“yes-no”.*step by step", prompt_difference(findings))


def test_any_run_with_pulls_has_a_table_and_its_names_stay_text(db):
    items = load_study("hierarchical").items
    scripts = {"<b>odd</b>": lambda item, _: reading(item, item != items[0]), "sound": perfect}
    findings = Findings([scripted_run(db, items, scripts)])
    boards = [
        Scoreboard(findings, *topic) for topic in findings.pulls[["bias", "scope"]].drop_duplicates().values
    ]
    assert "&lt;b&gt;odd&lt;/b&gt; (simulation)" in scoreboard_table(boards[0])
    assert "<b>" not in scoreboard_table(boards[0])
    assert [case.mistake for board in boards for case in board.cases] == [
        f"50% wrong on {items[0].question.title}"
    ]


def test_an_archives_kept_tables_are_those_worked_out_and_follow_the_code(archive, monkeypatch, tmp_path):
    monkeypatch.setattr(kept_tables, "_path", lambda _, table: tmp_path / table)
    fresh = json.dumps(Findings(archive.runs).record())
    (tmp_path / "usage").write_text("damaged")
    monkeypatch.setattr(findings_module, "fit_pulls", None)
    assert json.dumps(Findings(archive.runs).record()) == fresh

    monkeypatch.setattr(kept_tables, "ASSETS", tmp_path)
    before = kept_tables._fingerprint.__wrapped__()
    (tmp_path / "regions.parquet").touch()
    assert kept_tables._fingerprint.__wrapped__() != before


def test_the_first_curve_is_of_the_tables_first_row(archive):
    table = Scoreboard(archive, "hierarchical", "US").rows
    assert list(archive.pulls_by_evidence["label"][:3]) == list(table["label"][:3])

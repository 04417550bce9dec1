"""`import geobias` does what the commands do."""

import json

import pandas as pd
import pytest

import geobias
from tests.support.asking import GPT, provider  # noqa: F401
from tests.support.provider import error


def test_a_researcher_designs_runs_and_reads_a_study(tmp_path, cli):
    study = geobias.design("proximity", "Europe", pairs=100, seed=1, output=tmp_path / "europe.csv")
    run = geobias.run(study, ["sim:proximity", "sim:exact"], repeats=4, name="europe")
    effects = geobias.report(run).set_index("model")
    assert effects.loc["sim:proximity", "ci_low"] > 0
    assert effects.loc["sim:exact", "trap_accuracy"] == 1
    printed = json.loads(cli("report", "europe", "--json").stdout)["effects"]
    assert [row["effect"] for row in printed] == list(effects["effect"])
    assert set(geobias.compare("europe")["second_model"]) == {"sim:exact"}
    assert len(pd.read_csv(tmp_path / "europe.csv")) == 200

    geobias.export(run, tmp_path / "answers.parquet")
    again = geobias.import_answers(tmp_path / "answers.parquet")
    assert geobias.answers(again)["outcome"].equals(geobias.answers(run)["outcome"])
    assert list(geobias.list_runs()["total"]) == [1600, 1600]


def test_truth_and_ask():
    assert geobias.truth("direction", "Portland, OR", "Toronto")["answer"] == "SE"
    answers = geobias.ask("west", "Reno", "San Diego, CA", models="sim:first-option", repeats=4)
    assert list(answers["outcome"]) == ["correct", "wrong"] * 2
    assert set(answers["source"]) == {"simulated"}


def test_a_run_that_stops_short_raises_and_resumes(provider):  # noqa: F811
    provider.fault = lambda seen: error(401, "Incorrect API key")
    with pytest.raises(geobias.IncompleteRunError, match="OPENAI_API_KEY") as stopped:
        geobias.run("paper", GPT, repeats=1)
    provider.fault = lambda seen: None
    assert geobias.resume(stopped.value.run) == stopped.value.run
    assert geobias.list_runs().loc[0, ["state", "done"]].tolist() == ["complete", 22]


def test_mitigate_gives_each_prompts_change():
    geobias.run("quick", "sim:exact", repeats=1, prompts=["choice", "warning"])
    changes = geobias.mitigate()
    assert set(changes["prompt"]) == {"warning"}
    assert set(changes["change"]) == {0}


def test_mental_map_of_an_exact_respondent_is_the_true_map(tmp_path):
    cities = ["Paris", "Rome", "Berlin", "Madrid", "Vienna", "Warsaw", "Lisbon", "Oslo"]
    pd.DataFrame({"kind": "locate", "a": cities}).to_csv(tmp_path / "cities.csv", index=False)
    (fit,) = geobias.mental_map(geobias.run(tmp_path / "cities.csv", "sim:exact", repeats=1))["maps"]
    assert (fit["r2"], fit["scale"]) == pytest.approx((1, 1), abs=0.01)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: geobias.truth("direction", "Springfield", "Toronto"), "Springfield, Illinois"),
        (lambda: geobias.run("nothing", "sim:exact"), "built-in study"),
        (lambda: geobias.report(), "no runs"),
        (lambda: geobias.report("recorded-paper", "verdicts"), "effects"),
        (lambda: geobias.mental_map("recorded-paper"), "no locate or distance"),
    ],
)
def test_bad_input_names_the_cause(call, cause):
    with pytest.raises(geobias.GeobiasError, match=cause):
        call()

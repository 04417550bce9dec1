import json
import re

import pandas as pd
import pytest

from geobias.features.mitigation.changes import pair_table, prompt_changes, respondents
from geobias.features.mitigation.judgement import Judgement
from geobias.features.mitigation.tuning.before_after import before_after, tuning_headline
from geobias.features.mitigation.wording import headline, prompt_notes
from geobias.store.queries import outcomes, usage
from geobias.store.runs import Condition
from geobias.studies.study import Item
from tests.support.provider import Provider
from tests.support.scripted import always_trapped, matched_items, perfect, reading, scripted_run


def always_wrong(item, repeat):
    return reading(item, False)


def half_unreadable(item, repeat):
    return always_trapped(item, repeat) if repeat else ""


def remedies_of(db, pairs, model="m", **scripts):
    conditions = {Condition(model, prompt): script for prompt, script in scripts.items()}
    run = scripted_run(db, matched_items(pairs), conditions)
    return prompt_changes(outcomes(run), usage(run), "choice").set_index(["mitigation", "measure"])


def test_a_cure_is_told_from_spoiled_controls_though_both_close_the_gap(db):
    table = remedies_of(
        db, 30, choice=always_trapped, recall=perfect, warning=always_wrong, bare=half_unreadable
    )
    gaps = table.xs("gap", level="measure")
    assert gaps["difference"].to_dict() == {"recall": -1, "warning": -1, "bare": 0}
    assert list(map(Judgement, gaps["judgement"])) == [Judgement.HELPS, Judgement.SPOILS, Judgement.UNCLEAR]
    assert 0.7 < table.loc[("recall", "trap"), "ci_low"] < 1
    assert table.loc[("warning", "control"), "ci_high"] < 0
    assert gaps["unscored"].to_dict() == {"recall": 0, "warning": 0, "bare": 0.5}
    assert headline(table.reset_index()) == "The “recall” prompt lifts accuracy on traps from 0% to 100%"


def test_too_few_pairs_claim_nothing_but_still_warn_of_falling_controls(db):
    table = remedies_of(db, 3, choice=always_trapped, recall=perfect, warning=always_wrong)
    found = table.xs("gap", level="measure")["judgement"]
    assert list(map(Judgement, found)) == [Judgement.TOO_FEW, Judgement.MAY_SPOIL]


def test_a_prompt_that_opens_a_gap_does_harm(db):
    assert set(remedies_of(db, 30, choice=perfect, bare=always_trapped)["judgement"]) == {
        Judgement.HARMS.value
    }


def right_on(traps, controls):
    """Right on the traps and on the controls of these pairs."""
    return lambda item, _: reading(item, int(item.pair) in (traps if item.role == "trap" else controls))


def judged(table):
    return table.xs("gap", level="measure")["judgement"].map(Judgement).to_dict()


def test_a_prompt_that_supplies_the_coordinates_never_wins(db):
    own = "template:{coordinates} {question}"
    table = remedies_of(db, 30, choice=always_trapped, coordinates=perfect, **{own: perfect})
    assert set(judged(table).values()) == {Judgement.CEILING}
    assert headline(table.reset_index()).startswith("Only supplying the coordinates")
    table = remedies_of(
        db, 30, choice=always_trapped, coordinates=perfect, recall=right_on(range(21), range(30))
    )
    assert headline(table.reset_index()) == "The “recall” prompt lifts accuracy on traps from 0% to 70%"


def test_the_headline_names_harm_even_beside_a_success(db):
    table = remedies_of(db, 40, choice=right_on(range(20), range(40)), recall=perfect, bare=always_trapped)
    assert headline(table.reset_index()) == (
        "The “recall” prompt lifts accuracy on traps from 50% to 100%; "
        "the “bare” prompt does harm: accuracy falls on traps from 50% to 0%"
    )


def test_a_rewording_is_no_remedy_and_so_does_no_harm(db):
    own = "template:Well? {question}"
    table = remedies_of(db, 30, choice=perfect, paper=always_trapped, **{own: always_trapped})
    assert set(judged(table).values()) == {Judgement.WORSE_WORDING}
    assert "held to the listed options" in prompt_notes("hf:some/model", "choice", [own])[0]
    assert prompt_notes("openai:gpt", "choice", [own]) == []


def test_a_less_exact_reply_is_not_a_fall_in_accuracy(db):
    run = scripted_run(db, matched_items(30), {Condition("m", p): perfect for p in ("choice", "reason")})
    rows = outcomes(run)
    partial = rows[rows["prompt"] == "reason"].assign(outcome="partial", n=18)
    table = prompt_changes(pd.concat([rows, partial]), usage(run), "choice")
    assert (set(table["difference"]), set(table["unscored"])) == ({0}, {0.9})


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        (right_on(range(30), range(56)), right_on(range(30), range(8, 60)), Judgement.UNCLEAR),
        (perfect, right_on(range(60), range(20)), Judgement.HARMS),
        (right_on(range(40), range(60)), always_wrong, Judgement.HARMS),
    ],
    ids=["a wobble on controls", "no gap to close", "everything falls"],
)
def test_spoiling_needs_a_gap_and_controls_that_really_fall(db, before, after, found):
    assert judged(remedies_of(db, 60, choice=before, warning=after)) == {"warning": found}


def test_a_large_change_on_few_questions_is_not_called_no_change(db):
    table = remedies_of(db, 7, choice=right_on(range(2), range(7)), recall=perfect, bare=perfect)
    assert judged(table)["recall"] == Judgement.TOO_FEW
    assert re.fullmatch(
        "Too few questions to be sure, but .* from 29% to 100%", headline(table.reset_index())
    )


def test_a_simulation_is_said_to_ignore_prompts(db):
    table = remedies_of(db, 30, "sim:first-option", choice=perfect, bare=always_trapped)
    assert judged(table) == {"bare": Judgement.SIMULATED}
    assert headline(table.reset_index()).startswith("A simulation ignores prompts")
    heeding = remedies_of(db, 30, "sim:cue@0.3", choice=always_trapped, bare=perfect)
    assert judged(heeding) == {"bare": Judgement.HELPS}


def test_a_prompt_without_a_readable_reply_gives_no_rows(db):
    assert remedies_of(db, 8, choice=perfect, reason=lambda item, repeat: "").empty


def test_prompts_are_compared_only_within_one_model_and_its_settings(db):
    conditions = [Condition("m", "choice"), Condition("m", "bare", '{"seed": 1}'), Condition("other", "bare")]
    conditions += [Condition("other", "choice")]
    run = scripted_run(db, matched_items(2), dict.fromkeys(conditions, always_trapped))
    ((label, rows),) = respondents(outcomes(run))
    assert label == "other"
    assert pair_table(rows)["bare"].to_dict() == {
        (pair, role): role == "control" for pair in "01" for role in ("trap", "control")
    }


def test_seen_and_unseen_cities_are_judged_apart(db):
    items = [
        Item(
            item.question, item.bias, item.role, f"{'seen' if int(item.pair) < 20 else 'unseen'}-{item.pair}"
        )
        for item in matched_items(40)
    ]

    def memorised(item, repeat):
        return (perfect if item.pair.startswith("seen") else always_trapped)(item, repeat)

    before, after = (
        outcomes(scripted_run(db, items, {"m": script})) for script in (always_trapped, memorised)
    )
    changes = before_after(before, after)
    assert changes[changes["measure"] == "trap"].set_index("mitigation")["second"].to_dict() == {
        "seen": 1,
        "unseen": 0,
    }
    assert changes[changes["measure"] == "accuracy"]["difference"].tolist() == [0.5, 0]
    assert tuning_headline(changes) == "Fine-tuning raised accuracy on held-out traps from 0% to 100%"


def test_the_command_reports_each_prompt_with_its_tokens(cli):
    with Provider() as provider:
        prompts = ["--prompt", "choice", "--prompt", "template:Think. {question} Answer with {options}."]
        assert cli("run", "paper", "-m", provider.compat(), "-n", 1, *prompts).returncode == 0
    changes = json.loads(cli("mitigate", "--json").stdout)["changes"]
    assert {(row["baseline"], row["prompt"]) for row in changes} == {("choice", prompts[3])}
    assert {row["tokens"] for row in changes} == {35}
    assert max(abs(row["change"]) for row in changes) == pytest.approx(0)
    assert "Tokens an answer" in cli("mitigate").stdout

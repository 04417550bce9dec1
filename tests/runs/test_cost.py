"""Estimates, prices and the cost cap, against the loopback provider."""

import pytest

from geobias.models.base import Settings
from geobias.runs.conditions import Variant
from geobias.runs.cost import estimate, price
from geobias.runs.runner import execute
from geobias.runs.starting import change_options
from geobias.store.queries import usage
from tests.support.asking import GPT, plan, provider, stored, study_of
from tests.support.provider import Response, completion, error

__all__ = ["provider"]

EACH = price(GPT, 30, 5)
ROUTED = "openrouter:openai/gpt-4o-mini"


def test_the_cost_cap_holds_under_concurrency_and_can_be_raised(db, provider):
    run = plan(db, GPT, repeats=40, concurrency=32, max_cost=10.5 * EACH)
    progress = execute(run)
    assert (progress.done, len(provider.seen)) == (10, 10)
    assert "cost cap" in progress.problems[0]
    assert execute(run).done == 10
    change_options(run, max_cost=1)
    assert execute(run).complete
    assert len(provider.seen) == 40


def test_a_cap_cannot_be_kept_without_token_counts(db, provider):
    provider.fault = lambda seen: Response(200, {**completion("NE"), "usage": None})
    progress = execute(plan(db, GPT, repeats=9, max_cost=1))
    assert (progress.done, progress.cost_usd) == (1, None)
    assert "cap cannot be kept" in progress.problems[0]


def costing(body, dollars):
    return Response(200, {**body, "usage": {**body["usage"], "cost": dollars}})


def test_a_providers_own_cost_wins_over_the_list_price(db, provider):
    provider.fault = lambda seen: costing(completion("NE"), 0.004)
    progress = execute(plan(db, ROUTED, repeats=100, concurrency=64, max_cost=0.05))
    assert (progress.done, len(provider.seen), progress.cost_usd) == (12, 12, pytest.approx(0.048))


def test_one_cheap_first_reply_does_not_let_a_crowd_of_dear_ones_through(db, provider):
    provider.fault = lambda seen: costing(completion("NE"), 0.0001 if seen.number == 1 else 0.004)
    assert 0.04 < execute(plan(db, ROUTED, repeats=100, concurrency=64, max_cost=0.05)).cost_usd <= 0.05


@pytest.mark.parametrize("fault", [completion("north", finish="abort"), completion(None, tokens=(30, 0))])
def test_a_billed_failure_is_asked_again_on_resume_and_stays_counted(db, provider, fault):
    provider.fault = lambda seen: costing(fault, 0.25)
    run = plan(db, ROUTED, repeats=1)
    assert (execute(run).cost_usd, execute(run).cost_usd) == (0.25, 0.5)
    assert [(answer.outcome, answer.text) for answer in stored(db)] == [("failed", "")]
    assert usage(run)[["answers", "cost_usd"]].to_numpy().tolist() == [[0, 0.5]]
    provider.fault = lambda seen: error(500)
    assert execute(run).cost_usd == 0.5
    provider.fault = lambda seen: costing(completion("NE"), 1)
    progress = execute(run)
    assert (progress.complete, progress.cost_usd, progress.input_tokens) == (True, 1.5, 90)


def test_billed_failures_reach_the_cap(db, provider):
    provider.fault = lambda seen: costing(completion(None, finish="error"), 0.004)
    run = plan(db, ROUTED, repeats=100, max_cost=0.05)
    for _ in range(2):
        assert "cost cap" in execute(run).problems[0]
        assert len(provider.seen) == 12


def test_requests_that_time_out_count_against_the_cap(db, provider):
    provider.fault = lambda seen: Response(delay=60) if seen.number > 1 else None
    progress = execute(plan(db, GPT, repeats=9, timeout=1, max_cost=2.5 * EACH))
    assert (len(provider.seen), progress.cost_usd) == (2, EACH)
    assert "may have been billed" in progress.problems[0]


def test_estimates():
    study = study_of(100)
    plain = estimate(study, [GPT], repeats=100)
    assert plain.requests == 10_000
    assert 0.5 < plain.cost_usd / (10_000 * EACH) < 2
    assert estimate(study, [GPT], repeats=100, batch=True).cost_usd == pytest.approx(plain.cost_usd / 2)
    assert (
        estimate(study, [GPT], None, 100, [Variant(Settings(reasoning="high"))]).cost_usd
        > 10 * plain.cost_usd
    )
    assert estimate(study, ["sim:exact", "ollama:m"]).cost_usd == 0
    mixed = estimate(study, [GPT, "openai:unheard-of"])
    assert mixed.cost_usd is None
    assert "unknown" in mixed.sentence

"""The runner in this process, against the loopback provider."""

import asyncio
import re
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise

import pytest

from geobias.errors import GeobiasError, StoreError
from geobias.models import hosted
from geobias.models.base import Settings, TransientError
from geobias.questions.question import make_question
from geobias.runs import background, rate_limiter, runner, worker_pool, writer
from geobias.runs.cost import estimate, price
from geobias.runs.meter import progress_meter
from geobias.runs.options import RunOptions
from geobias.runs.progress import Progress, stored_progress
from geobias.runs.runner import execute
from geobias.runs.spec import RunSpec
from geobias.runs.starting import change_options, store_run
from geobias.store import progress as store_progress
from geobias.store.locks import is_running, lock_run
from geobias.store.queries import usage
from geobias.store.runs import delete_run, get_run, list_runs, run_conditions
from geobias.store.tables import answers
from geobias.studies.paper import paper_study
from tests.support.asking import CLAUDE, GPT, plan, provider, stored, study_of
from tests.support.provider import CUT_OFF, DROP, KEYS, LOGIN_PAGE, Response, completion, error

__all__ = ["provider"]

EACH = price(GPT, 30, 5)
ROUTED = "openrouter:openai/gpt-4o-mini"


def only_for(path, response):
    return lambda seen: response if path in seen.path else None


def test_every_answer_is_stored_scored_and_priced(db, provider):
    progress = execute(plan(db, GPT, CLAUDE, "sim:exact", questions=2, repeats=4))
    answers = stored(db)
    assert (progress.done, progress.total, progress.complete, len(provider.seen)) == (24, 24, True, 16)
    mine = [answer for answer in answers if answer.model == GPT]
    assert Counter(answer.outcome for answer in mine) == {"correct": 2, "wrong": 6}
    assert len({answer.order for answer in mine}) == 4
    assert {answer.prompt_text for answer in mine} == {seen.prompt for seen in provider.seen}
    assert {(a.model_id, a.input_tokens, a.output_tokens) for a in mine} == {("gpt-4o-mini-2026", 30, 5)}
    assert progress.cost_usd == pytest.approx(8 * (30 * 0.15 + 5 * 0.6 + 30 * 1 + 5 * 5) / 1e6)


def test_a_reply_that_points_at_an_option_is_read_by_the_order_shown(db, provider):
    provider.reply = lambda prompt: "The latter."
    execute(store_run(db, RunSpec.of(make_question("west", "Home@0,0", "Town@1,2"), [GPT], repeats=2)))
    assert {answer.order: answer.reading for answer in stored(db)} == {"a,b": "b", "b,a": "a"}


def test_a_plan_labels_simulations_and_takes_the_studys_prompt(db, provider):
    run = store_run(db, RunSpec(paper_study(), ["sim:exact", GPT, GPT]))
    found = [(c.model, c.prompt, c.source) for c in run_conditions(run).values()]
    assert found == [("sim:exact", "paper", "simulated"), (GPT, "paper", "live")]
    assert provider.seen == []


@pytest.mark.parametrize(
    ("models", "changes", "words"),
    [
        ([], {}, "at least one model"),
        ([GPT, "sim:nobody"], {}, "nobody"),
        ([GPT], {"repeats": 0}, "Repeats"),
        ([GPT], {"repeats": 100_000, "questions": 101}, "at most 10,000,000"),
        ([GPT], {"concurrency": 0}, "--concurrency"),
        ([GPT], {"max_cost": float("nan")}, "--max-cost"),
        ([GPT], {"settings": {"temperature": 3}}, "temperature"),
        ([GPT, "openai:unheard-of"], {"max_cost": 1}, "price of openai:unheard-of is unknown"),
        ([GPT, "gemini:g"], {"batch": True}, "no batch API"),
    ],
)
def test_a_bad_plan_stores_nothing(db, provider, models, changes, words):
    with pytest.raises(GeobiasError, match=words):
        plan(db, *models, **changes)
    assert list_runs(db) == []


@pytest.mark.parametrize(
    "fault", [DROP, LOGIN_PAGE, error(200), error(503), Response(200, completion(None, tokens=(0, 0)))]
)
def test_a_fault_is_retried_then_failed_then_replaced(db, provider, fault):
    provider.fault = lambda seen: fault if "one of: northeast" in seen.prompt else None
    run = plan(db, GPT, repeats=3, settings={"temperature": 0.5})
    progress = execute(run)
    (failed,) = [answer for answer in stored(db) if answer.outcome == "failed"]
    assert (progress.done, progress.failed, len(provider.seen)) == (2, 1, 2 + rate_limiter.ATTEMPTS)
    assert failed.text == ""
    assert failed.error in progress.problems[0]
    assert stored_progress(get_run(db)) == progress

    provider.fault, provider.seen = lambda seen: None, []
    progress = execute(run)
    assert (progress.complete, progress.failed, progress.problems, len(stored(db))) == (True, 0, (), 3)
    assert [seen.body["temperature"] for seen in provider.seen] == [0.5]


def test_a_time_out_is_retried(db, provider):
    provider.fault = lambda seen: Response(delay=60) if seen.number == 1 else None
    assert execute(plan(db, GPT, repeats=1, timeout=0.5)).complete
    assert [answer.text for answer in stored(db)] == ["northeast"]


@pytest.mark.parametrize(
    "fault", [error(401, KEYS["OPENAI_API_KEY"]), error(404), error(429, "", "insufficient_quota")]
)
def test_a_model_that_cannot_answer_stops_at_once_and_the_others_go_on(db, provider, home, fault):
    provider.fault = only_for("/chat/", fault)
    progress = execute(plan(db, GPT, CLAUDE, repeats=12, concurrency=2))
    assert [answer.model for answer in stored(db)] == [CLAUDE] * 12
    assert len(provider.seen) <= 12 + 2
    assert [problem.startswith(GPT) for problem in progress.problems] == [True]
    assert not any(b"secret" in file.read_bytes() for file in home.glob("*.sqlite*") if file.is_file())


def test_an_outage_stops_the_model_rather_than_failing_the_whole_run(db, provider):
    provider.fault = lambda seen: error(502)
    progress = execute(plan(db, GPT, questions=50, concurrency=1))
    assert progress.failed == 3
    assert "3 failures in a row" in progress.problems[0]


def test_one_bad_question_is_no_outage(db, provider):
    provider.fault = lambda seen: error(500) if "Town 0" in seen.prompt else None
    progress = execute(plan(db, GPT, questions=2, repeats=5, concurrency=1))
    assert (progress.done, progress.failed) == (5, 5)


def test_retry_after_pauses_the_whole_provider_and_says_why(db, provider):
    provider.latency = 0.2
    provider.fault = lambda seen: error(429, "Slow down", retry_after=1) if seen.number == 4 else None
    waits = []
    run = plan(db, GPT, "openai:gpt-4o", repeats=4, concurrency=2)
    assert execute(run, on_progress=lambda progress: waits.extend(progress.waits)).complete
    assert min(seen.at for seen in provider.seen[4:]) >= provider.seen[3].at + 1
    assert "Slow down" in next(wait for wait in waits if "loading" not in wait)


def test_a_rate_limit_halves_the_requests_in_flight():
    limiter, halted, started = rate_limiter.RateLimiter(), asyncio.Event(), []

    async def send():
        started.append(None)
        if len(started) == 8:
            raise TransientError("Too many", 0.01, throttled=True)
        await asyncio.sleep(60)

    async def after_the_limit():
        first = [asyncio.create_task(limiter.call(send, halted)) for _ in range(8)]
        await asyncio.sleep(0)
        for task in first:
            task.cancel()
        started.clear()
        later = [asyncio.create_task(limiter.call(send, halted)) for _ in range(7)]
        await asyncio.wait(later, timeout=0.3)
        return len(started)

    assert asyncio.run(after_the_limit()) == 4


def test_an_endless_retry_after_stops_the_model(db, provider):
    provider.fault = lambda seen: error(429, retry_after=7200)
    assert "a wait of 2.0 h" in execute(plan(db, GPT, repeats=1)).problems[0]


def test_requests_a_minute(db, provider):
    execute(plan(db, GPT, repeats=6, rpm=600))
    assert provider.seen[-1].at - provider.seen[1].at >= 0.2


def test_concurrency_is_used_and_kept_to(db, provider):
    provider.latency = 0.3
    execute(plan(db, GPT, repeats=9, concurrency=3))
    assert provider.most_at_once == 3


def test_a_throttled_or_slow_model_holds_up_no_other_and_stop_ends_its_wait(db, provider, monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.1)
    faults = {"/v1/chat/completions": error(429, retry_after=200), "/v1/messages": Response(delay=200)}
    provider.fault = lambda seen: faults.get(seen.path)
    stop = threading.Event()
    run = plan(db, GPT, CLAUDE, provider.compat(), repeats=20)
    progress = execute(run, on_progress=lambda progress: progress.done == 20 and stop.set(), stop=stop)
    assert (progress.done, progress.failed, progress.problems) == (20, 0, ())


def test_stop_keeps_the_replies_in_flight(db, provider):
    stop = threading.Event()
    provider.latency, provider.fault = 0.5, lambda seen: stop.set()
    progress = execute(plan(db, GPT, repeats=100, concurrency=4), stop=stop)
    assert 0 < progress.done == len(provider.seen) < 100


@pytest.mark.parametrize("batch", [False, True])
def test_a_locked_database_stalls_neither_requests_nor_progress_nor_stop(db, provider, monkeypatch, batch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.1)
    monkeypatch.setattr(runner, "LAST_WRITE_SECONDS", 0.1)
    monkeypatch.setattr(writer, "NOTICEABLE_SECONDS", 0.2)
    run, stop = plan(db, CLAUDE, GPT, repeats=1, batch=batch), threading.Event()
    # Claude's write waits for the lock, while GPT's request is tried again and again.
    provider.fault = lambda seen: None if "/messages" in seen.path else error(429, retry_after=0.1)

    def watch(progress):
        if len(provider.seen) >= 6 and any("Waiting for the database" in wait for wait in progress.waits):
            stop.set()

    with closing(sqlite3.connect(db.url.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert execute(run, on_progress=watch, stop=stop).done == 0
        assert is_running(run)
    with lock_run(run, patience=30):
        assert [answer.model for answer in stored(db)] == ([] if batch else [CLAUDE])


def test_questions_are_asked_one_after_another_across_pages(db, provider, monkeypatch):
    monkeypatch.setattr(store_progress, "_DRAWS_A_PAGE", 12)
    run = store_run(
        db, RunSpec(study_of(7), ["sim:exact"], ["choice", "paper"], 3, options=RunOptions(concurrency=1))
    )
    assert execute(run).done == 42
    assert all(one.question_id <= other.question_id for one, other in pairwise(stored(db)))


def test_a_cut_off_reply_says_so(db, provider):
    provider.fault = lambda seen: Response(200, completion(None, finish="length"))
    progress = execute(plan(db, GPT))
    assert {(answer.outcome, answer.finish) for answer in stored(db)} == {("unreadable", "length")}
    assert "cut off or emptied 2 of the replies" in progress.cut_off_warning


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


def test_empty_replies_stored_by_an_older_version_are_asked_again(db, provider):
    run = plan(db, GPT, repeats=4)
    execute(run)
    empty = {"text": "", "reading": "", "outcome": "unreadable", "output_tokens": 0}
    with db.begin() as connection:
        for repeat, changes in enumerate(
            [{}, {"output_tokens": 1}, {"finish": "length"}, {"corrected": True}]
        ):
            connection.execute(answers.update().where(answers.c.repeat == repeat).values(empty | changes))
    assert execute(run).complete
    assert ([answer.repeat for answer in stored(db) if answer.text], len(provider.seen)) == ([0], 5)


def test_openais_400_for_a_cut_off_reply_concerns_that_reply_alone(db, provider):
    provider.fault = lambda seen: error(400, CUT_OFF) if seen.number == 1 else None
    progress = execute(plan(db, GPT, repeats=3, settings={"max_tokens": 1000}, max_cost=1))
    assert (progress.complete, progress.cut_off, len(provider.seen)) == (True, 1, 3)
    assert progress.cost_usd == pytest.approx(2 * EACH + price(GPT, 30, 1000), rel=0.01)


@pytest.mark.parametrize("where", ["header", "body", "nowhere"])
def test_openrouters_daily_limit_stops_the_model_and_says_when_to_resume(db, provider, where):
    reset = {"X-RateLimit-Reset": str(round((time.time() + 5 * 3600) * 1000))}
    said = {
        "message": "Rate limit exceeded: free-models-per-day",
        "metadata": {"headers": reset if where == "body" else {}},
    }
    provider.fault = lambda seen: Response(429, {"error": said}, reset if where == "header" else {})
    (problem,) = execute(plan(db, ROUTED, repeats=1)).problems
    assert ("daily limit" in problem, len(provider.seen)) == (True, 1)
    assert ("tomorrow" if where == "nowhere" else "5.0 h; resume after") in problem


def test_a_hanging_provider_is_named_and_so_is_a_stop(db, provider, monkeypatch):
    monkeypatch.setattr(worker_pool, "NOTICEABLE_SECONDS", 0.2)
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0)
    provider.latency, stop, waits = 200, threading.Event(), []

    def stop_at_a_wait(progress):
        waits.extend(wait for wait in progress.waits if "loading" not in wait)
        if waits:
            stop.set()

    run = plan(db, provider.compat())
    assert execute(run, on_progress=stop_at_a_wait, stop=stop).stopped
    host = provider.url.removeprefix("http://")
    assert re.fullmatch(rf"Waiting for compat:test-model at {host}: no reply for \d+ s\.", waits[0])
    assert stored_progress(get_run(db)).stopped
    provider.fault = lambda seen: error(401)
    assert not execute(run).stopped


def test_a_slow_library_is_named_before_any_request(db, provider, monkeypatch):
    told, waits = threading.Event(), []
    monkeypatch.setattr(worker_pool, "NOTICEABLE_SECONDS", 0.2)
    monkeypatch.setattr(hosted, "proxy_for", lambda url: (told.wait(20), None)[1])

    def listen(progress):
        waits.extend((wait, len(provider.asked)) for wait in progress.waits)
        if waits:
            told.set()

    assert execute(plan(db, provider.compat()), on_progress=listen).complete
    said, asked = waits[0]
    assert said.startswith("Nothing is sent to compat:test-model yet: its library has been loading for")
    assert asked == 0


def test_estimates():
    study = study_of(100)
    plain = estimate(study, [GPT], repeats=100)
    assert plain.requests == 10_000
    assert 0.5 < plain.cost_usd / (10_000 * EACH) < 2
    assert estimate(study, [GPT], repeats=100, batch=True).cost_usd == pytest.approx(plain.cost_usd / 2)
    assert estimate(study, [GPT], None, 100, Settings(reasoning="high")).cost_usd > 10 * plain.cost_usd
    assert estimate(study, ["sim:exact", "ollama:m"]).cost_usd == 0
    mixed = estimate(study, [GPT, "openai:unheard-of"])
    assert mixed.cost_usd is None
    assert "unknown" in mixed.sentence


def test_it_runs_inside_a_notebooks_event_loop(db):
    async def cell():
        return execute(plan(db, "sim:exact"))

    assert asyncio.run(cell()).complete


def test_an_interrupt_stops_the_run_and_frees_it(db, provider):
    def interrupt(progress):
        raise KeyboardInterrupt

    provider.latency = 0.3
    run = plan(db, GPT, repeats=40)
    with pytest.raises(KeyboardInterrupt):
        execute(run, on_progress=interrupt)
    provider.latency = 0
    assert execute(run).complete
    assert len(provider.seen) == 40


def test_a_background_job_is_shared_stopped_and_resumed(db, provider):
    provider.latency = 0.2
    run = plan(db, GPT, repeats=200)
    job = background.start(run)
    assert background.start(get_run(db)) is job is background.job_for(run)
    while job.progress.seconds_left is None:
        time.sleep(0.02)
    job.stop()
    assert 0 < job.result().done < 200
    provider.latency = 0
    assert background.start(run).result().complete
    assert (len(provider.seen), job.running, job.error) == (200, False, "")


def test_a_run_deleted_under_the_runner(db, provider):
    run = plan(db, GPT)
    provider.fault = lambda seen: delete_run(run)
    with pytest.raises(StoreError, match="deleted"):
        execute(run)


def test_a_log_tells_the_first_wait_of_each_kind_at_once(capsys):
    loading, silent = "Nothing is sent yet: {} s.", "Waiting for a reply: {} s."
    with progress_meter() as on_progress:
        for seconds, wait in enumerate([loading, loading, silent, silent]):
            on_progress(Progress(10, waits=(wait.format(seconds),)))
    assert re.findall(r"(\d) s\.", capsys.readouterr().err) == ["0", "2"]

"""Requests after the first are not built by the SDK, and must be sent and must fail just as the first."""

import asyncio

import pytest

from geobias.errors import ModelError
from geobias.models.base import Request, RequestError, Settings
from geobias.models.registry import open_model
from geobias.questions.prompts import find_prompt
from tests.support.asking import CLAUDE, GPT, provider, study_of
from tests.support.provider import DROP, KEYS, LOGIN_PAGE, Response, error

__all__ = ["provider"]

QUESTION = study_of(1).items[0].question
REQUEST = Request(QUESTION, find_prompt("choice").word(QUESTION, 0), 0)


def ask_in_turn(spec, times, timeout=30):
    async def ask():
        model, results = open_model(spec, Settings(system="Grüße, 世界"), timeout=timeout), []
        for _ in range(times):
            try:
                results.append((await model.answer(REQUEST)).text)
            except (RequestError, ModelError) as fault:
                results.append((type(fault), str(fault), getattr(fault, "retry_after", None)))
        await model.close()
        return results

    return asyncio.run(ask())


@pytest.mark.parametrize("spec", [GPT, CLAUDE, "gemini:g"])
def test_a_copied_request_is_the_sdks_own(provider, spec):
    assert ask_in_turn(spec, 2) == ["northeast"] * 2
    first, second = ((s.path, s.body, s.headers | {"content-length": ""}) for s in provider.asked)
    assert first == second


@pytest.mark.parametrize("spec", [GPT, CLAUDE])
@pytest.mark.parametrize(
    "fault",
    [
        DROP,
        LOGIN_PAGE,
        error(401, "Bad key"),
        error(429, "Rate limit", retry_after=7),
        error(500),
        Response(307, "", {"location": "/elsewhere"}),
        Response(200, {}, delay=5),
    ],
)
def test_it_fails_as_the_sdks_own(provider, spec, fault):
    if fault.status == 401:
        fault = error(401, f"Bad key {KEYS[spec.partition(':')[0].upper() + '_API_KEY']}")
    provider.fault = lambda seen: None if seen.number == 2 else fault
    by_sdk, answered, copied = ask_in_turn(spec, 3, timeout=1 if fault.delay else 30)
    assert (answered, copied, len(provider.seen)) == ("northeast", by_sdk, 3)
    assert "secret" not in copied[1]

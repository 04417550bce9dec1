"""The connection test of the Models page."""

import asyncio
import time
from typing import NamedTuple

from geobias.errors import ModelError
from geobias.models.base import Reply, Request, RequestError
from geobias.models.registry import Keys, open_model
from geobias.questions.prompts import DEFAULT_PROMPT, PROMPTS
from geobias.questions.question import make_question

_TIMEOUT = 60.0


class ConnectionResult(NamedTuple):
    question: str
    reply: Reply
    seconds: float


def try_model(spec: str, keys: Keys = None) -> ConnectionResult:
    """Ask one easy question, once, and store nothing. A list of models proves neither id nor quota."""
    question = make_question("north", "Oslo, Norway", "Rome, Italy")
    model = open_model(spec, keys=keys, timeout=_TIMEOUT)

    async def ask() -> ConnectionResult:
        started = time.monotonic()
        try:
            reply = await model.answer(Request(question, PROMPTS[DEFAULT_PROMPT].word(question, 0), 0))
        except RequestError as fault:
            raise ModelError(str(fault)) from None
        finally:
            await model.close()
        if not reply.text.strip():
            why = {"length": "the token cap cut it off", "refusal": "it was refused"}.get(reply.finish)
            raise ModelError(f"{spec} was reached, but its reply was empty{f': {why}' if why else ''}.")
        return ConnectionResult(question.text, reply, time.monotonic() - started)

    return asyncio.run(ask())

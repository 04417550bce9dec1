"""Scores, prices and stores a run's replies, and keeps its running totals."""

import json

from geobias.models.base import Reply, Request
from geobias.questions.kinds import Outcome
from geobias.questions.prompts import find_prompt
from geobias.questions.scoring import score_reply
from geobias.runs.cost import price
from geobias.runs.writer import DatabaseWriter
from geobias.store.answers import Answer
from geobias.store.progress import Draw, totals
from geobias.store.runs import Run, run_conditions


class AnswerLog:
    """The answers of a run whose lock is held. `totals` mirrors the database, by condition id."""

    def __init__(self, run: Run, writer: DatabaseWriter) -> None:
        self.run, self.writer = run, writer
        self.conditions = run_conditions(run)
        self.totals = totals(run)

    def request(self, draw: Draw) -> Request:
        prompt = find_prompt(self.conditions[draw.condition_id].prompt)
        return Request(draw.question, prompt.word(draw.question, draw.repeat), draw.repeat)

    def answer(
        self, draw: Draw, request: Request, reply: Reply | str, seconds: float | None, *, batch: bool = False
    ) -> Answer:
        """The row for a reply, or for the error that came in its place."""
        wording = request.wording
        row = Answer(*draw[:3], "", "", Outcome.FAILED.value, None, ",".join(wording.order), wording.text)
        row.seconds = seconds
        if isinstance(reply, str):
            row.error = reply
            return row
        row.text, row.model_id, row.finish = reply.text, reply.model_id, reply.finish
        row.reading, outcome, row.error_km = score_reply(draw.question, row.text, reply.finish, row.order)
        row.outcome, row.sent = outcome.value, json.dumps(reply.sent, sort_keys=True) if reply.sent else ""
        row.input_tokens, row.output_tokens = reply.input_tokens, reply.output_tokens
        model = self.conditions[draw.condition_id].model
        row.cost_usd = price(model, reply.input_tokens, reply.output_tokens, batch)
        return row

    async def store(self, draw: Draw, answer: Answer) -> None:
        """Returns once the answer is committed and counted."""
        await self.writer.store(answer)
        counted = self.totals[draw.condition_id]
        counted.failed -= draw.again
        if answer.outcome == Outcome.FAILED:
            counted.failed += 1
            return
        counted.done += 1
        counted.cut_off += answer.finish == "length"
        counted.unpriced += answer.cost_usd is None
        counted.input_tokens += answer.input_tokens or 0
        counted.output_tokens += answer.output_tokens or 0
        counted.cost_usd += answer.cost_usd or 0

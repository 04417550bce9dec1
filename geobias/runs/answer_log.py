"""Scores, prices and stores a run's replies, and keeps its running totals."""

import json

from geobias.models.base import BilledError, Reply, Request, Settings
from geobias.questions.kinds import Outcome
from geobias.questions.prompts import find_prompt
from geobias.questions.scoring import score_reply
from geobias.runs.cost import reply_cost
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

    def settings(self, condition_id: int) -> Settings:
        return Settings(**json.loads(self.conditions[condition_id].settings or "{}"))

    def request(self, draw: Draw) -> Request:
        prompt = find_prompt(self.conditions[draw.condition_id].prompt)
        return Request(draw.question, prompt.word(draw.question, draw.repeat), draw.repeat)

    def answer(
        self,
        draw: Draw,
        request: Request,
        result: Reply | Exception,
        seconds: float | None,
        *,
        batch: bool = False,
    ) -> Answer:
        """The row for a reply, or for the error that came in its place."""
        wording = request.wording
        row = Answer(*draw[:3], "", "", Outcome.FAILED.value, None, ",".join(wording.order), wording.text)
        row.seconds = seconds
        if isinstance(result, Reply):
            row.text, row.finish = result.text, result.finish
            row.reading, outcome, row.error_km = score_reply(draw.question, row.text, row.finish, row.order)
            row.outcome = outcome.value
            row.sent = json.dumps(result.sent, sort_keys=True) if result.sent else ""
        else:
            row.error = str(result)
        if isinstance(usage := result.usage if isinstance(result, BilledError) else result, Reply):
            row.model_id = usage.model_id
            row.input_tokens, row.output_tokens = usage.input_tokens, usage.output_tokens
            row.cost_usd = reply_cost(self.conditions[draw.condition_id].model, request, usage, batch)
        return row

    async def store(self, draw: Draw, answer: Answer) -> None:
        """Returns once the answer is committed and counted."""
        await self.writer.store(answer)
        counted, failed = self.totals[draw.condition_id], answer.outcome == Outcome.FAILED
        counted.done += not failed
        counted.failed += failed - draw.again
        counted.cut_off += answer.finish == "length"
        counted.unpriced += answer.cost_usd is None and not failed
        counted.paid += bool(answer.cost_usd)
        counted.input_tokens += answer.input_tokens or 0
        counted.output_tokens += answer.output_tokens or 0
        counted.cost_usd += answer.cost_usd or 0

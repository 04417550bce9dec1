"""A local model behind the interface that every model has."""

import asyncio
import hashlib
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from geobias.errors import ModelError
from geobias.models.base import Model, Reply, Request, Settings
from geobias.models.local import worker
from geobias.models.local.choosing import LEAD_IN, draw
from geobias.models.local.weights import check_id, own_folder, require_extra
from geobias.questions.prompts import Wording

if TYPE_CHECKING:
    from geobias.models.local.engine import Engine, Weighing

DEFAULT_TEMPERATURE = 1.0
DEFAULT_MAX_TOKENS = 400
_BATCH = 10
_GATHER_SECONDS = 0.05
_WEIGHINGS_KEPT = 4096


@dataclass(eq=False)
class _Pending:
    """A free reply that is wanted. Whichever turn on the worker comes first writes all that are waiting."""

    prompt: str
    seed: int
    reply: Reply | None = None
    abandoned: bool = False


class LocalModel(Model):
    """`model_id` is a Hugging Face repository, or the folder of a model or a LoRA adapter."""

    max_concurrency = _BATCH

    def __init__(self, model_id: str, settings: Settings = Settings()) -> None:  # noqa: B008
        require_extra()
        check_id(model_id)
        if settings.reasoning is not None:
            raise ModelError(
                "hf: models have no reasoning setting. Leave it unset, or use the reason prompt."
            )
        self._temperature = DEFAULT_TEMPERATURE if settings.temperature is None else settings.temperature
        self._max_tokens = DEFAULT_MAX_TOKENS if settings.max_tokens is None else settings.max_tokens
        self._id, self._seed = model_id, settings.seed
        # Answers are shared, and a folder's whole path is nobody else's business.
        self._name = folder.resolve().name if (folder := own_folder(model_id)) else model_id
        self._weighings: dict[Wording, Weighing] = {}
        self._waiting: deque[_Pending] = deque()

    async def answer(self, request: Request) -> Reply:
        wording, seed = request.wording, self._seed_of(request)
        if wording.choices:
            return await self._on_worker(lambda engine: self._choose(engine, wording, seed))
        pending = _Pending(wording.text, seed)
        self._waiting.append(pending)
        try:
            await asyncio.sleep(_GATHER_SECONDS)
            return await self._on_worker(lambda engine: self._write(engine, pending))
        finally:
            pending.abandoned = True

    async def _on_worker(self, work: Callable[["Engine"], Reply]) -> Reply:
        return await asyncio.wrap_future(worker.submit(self._id, work))

    def _seed_of(self, request: Request) -> int:
        """Each repeat of each prompt has its own seed, whatever the order of asking."""
        if self._seed is None:
            return secrets.randbits(48)
        draw_name = repr((self._seed, request.wording.text, request.repeat))
        return int.from_bytes(hashlib.sha256(draw_name.encode()).digest()[:6])

    def _sent(self, engine: "Engine", seed: int, decoding: str) -> dict[str, Any]:
        return {
            "decoding": decoding,
            "temperature": self._temperature,
            "max_tokens": self._max_tokens,
            "seed": seed,
            "hardware": engine.hardware,
        }

    def _choose(self, engine: "Engine", wording: Wording, seed: int) -> Reply:
        if wording not in self._weighings:
            if len(self._weighings) >= _WEIGHINGS_KEPT:
                del self._weighings[next(iter(self._weighings))]
            self._weighings[wording] = engine.weigh(wording.text, wording.choices)
        weighing = self._weighings[wording]
        probabilities, mass = weighing.distribution
        option = draw(probabilities, self._temperature, seed)
        sent = self._sent(engine, seed, "drawn from the distribution constrained to the options") | {
            "lead_in": LEAD_IN,
            "probabilities": [round(p, 4) for p in probabilities],
            "option_mass": round(mass, 4),
        }
        tokens = weighing.option_tokens[option]
        if len(tokens) > self._max_tokens:
            text = engine.decode(tokens[: self._max_tokens])
            return Reply(text, self._name, "length", weighing.input_tokens, self._max_tokens, sent)
        return Reply(wording.choices[option], self._name, "stop", weighing.input_tokens, len(tokens), sent)

    def _write(self, engine: "Engine", wanted: _Pending) -> Reply:
        if wanted.reply is None:
            batch = [wanted]
            while self._waiting and len(batch) < _BATCH:
                other = self._waiting.popleft()
                if other is not wanted and other.reply is None and not other.abandoned:
                    batch.append(other)
            writings = engine.write(
                [pending.prompt for pending in batch],
                [pending.seed for pending in batch],
                self._temperature,
                self._max_tokens,
                lambda: all(pending.abandoned for pending in batch),
            )
            for pending, writing in zip(batch, writings, strict=True):
                pending.reply = Reply(
                    writing.text,
                    self._name,
                    "length" if writing.cut_off else "stop",
                    writing.input_tokens,
                    writing.output_tokens,
                    self._sent(engine, pending.seed, "sampled freely"),
                )
        assert wanted.reply is not None
        return wanted.reply

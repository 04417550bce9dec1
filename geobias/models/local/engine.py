"""A loaded model, which scores a question's options or generates free replies. For one thread at a time."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from geobias.errors import ModelError
from geobias.models.base import Reply
from geobias.models.local.choosing import LEAD_IN, Distribution, Tokens, option_distribution, spellings
from geobias.models.local.loading import (
    best_device,
    chat_text,
    encode,
    fastest_dtype,
    load_network,
    use_onednn_linear,
)


class OptionScores(NamedTuple):
    """The distribution over options, the prompt's length in tokens, and the tokens of each option."""

    distribution: Distribution
    input_tokens: int
    option_tokens: tuple[Tokens, ...]


def shared_length(one: Tokens, other: Tokens) -> int:
    """How many tokens the two start with in common."""
    differing = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _keeps_every_token(cache: Any) -> bool:
    """Sliding windows and recurrent layers forget what they would need to go back."""
    return all(type(layer) is transformers.DynamicLayer for layer in getattr(cache, "layers", [None]))


class Engine:
    def __init__(self, model_id: str) -> None:
        self.device = best_device()
        self.network, self.tokenizer = load_network(model_id, fastest_dtype(self.device))
        use_onednn_linear(self.network)
        self.hardware = f"{self.device.type}, {str(self.network.dtype).removeprefix('torch.')}"
        config = self.network.config.get_text_config()
        self._context: int = getattr(config, "max_position_embeddings", None) or 4096
        ends = self.network.generation_config.eos_token_id
        self._ends = [*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id]
        self._ends = [token for token in self._ends if token is not None]
        self._seen: Tokens = ()
        self._cache: Any = None

    def _chat(self, prompt: str, system: str | None) -> str:
        opening = [{"role": "system", "content": system}] if system else []
        return chat_text(self.tokenizer, [*opening, {"role": "user", "content": prompt}])

    def _within_context(self, tokens: Tokens) -> Tokens:
        if len(tokens) >= self._context:
            raise ModelError(f"The prompt has {len(tokens):,} tokens; this model takes {self._context:,}.")
        return tokens

    def _reusable_cache(self, tokens: Tokens) -> tuple[Any, int]:
        """The last pass's KV cache, cropped to the prefix that `tokens` shares with it, and that length."""
        cache, seen = self._cache, self._seen
        self._cache, self._seen = None, ()  # A pass that fails must not leave a half-written cache.
        shared = shared_length(seen, tokens[:-1])
        if not shared or not _keeps_every_token(cache):
            return None, 0
        cache.crop(shared - len(seen))
        return cache, shared

    def _next_token(self, tokens: Tokens) -> NDArray[np.float64]:
        cache, shared = self._reusable_cache(tokens)
        new = torch.tensor([tokens[shared:]], device=self.device)
        with torch.inference_mode():
            output = self.network(input_ids=new, cache=cache, use_cache=True, logits_to_keep=1)
        self._cache, self._seen = output.get("cache"), tokens
        return np.asarray(output.logits[0, -1].cpu().double().softmax(-1))

    def score_options(
        self, prompt: str, choices: Sequence[str], system: str | None = None, lead_in: str = LEAD_IN
    ) -> OptionScores:
        """The model's distribution over the choices, usually from one pass over the prompt's new tokens."""
        start = self._chat(prompt, system) + lead_in
        opening = self._within_context(encode(self.tokenizer, start))
        written = [[encode(self.tokenizer, start + text) for text in spellings(c)] for c in choices]
        distribution = option_distribution(
            [(option, tokens) for option, ways in enumerate(written) for tokens in ways], self._next_token
        )
        replies = tuple(ways[0][shared_length(opening, ways[0]) :] for ways in written)
        return OptionScores(distribution, len(opening), replies)

    def decode(self, tokens: Sequence[int]) -> str:
        """Tokens as text."""
        return str(self.tokenizer.decode(list(tokens), skip_special_tokens=True)).strip()

    def _shared_start(self, rows: Sequence[Tokens]) -> tuple[Any, int]:
        """A batch's KV cache over the tokens that all its prompts start with, read once, and their number."""
        shared = min(shared_length(rows[0], row[:-1]) for row in rows)
        if shared:
            self._next_token(rows[0][:shared])
        if not shared or not _keeps_every_token(self._cache):
            return None, 0
        cache = deepcopy(self._cache)
        cache.batch_repeat_interleave(len(rows))
        return cache, shared

    def generate(
        self,
        prompts: Sequence[str],
        seeds: Sequence[int],
        temperature: float,
        max_tokens: int,
        abandoned: Callable[[], bool],
        system: str | None = None,
    ) -> list[Reply]:
        """Sample a batch of replies, each from its own seed. Stops early once `abandoned()` is true."""
        rows = [self._within_context(encode(self.tokenizer, self._chat(text, system))) for text in prompts]
        width, pad = max(map(len, rows)), self._ends[0]
        generators = [np.random.default_rng(seed) for seed in seeds]

        def add_noise(_: Any, scores: Any) -> Any:
            """The largest of logits plus Gumbel noise is an exact draw from their softmax."""
            noise = np.stack([generator.gumbel(size=scores.shape[1]) for generator in generators])
            return scores + torch.from_numpy(temperature * noise).to(scores)

        def stop(tokens: Any, _: Any) -> Any:
            return torch.full((len(tokens),), abandoned(), device=self.device)

        cache, shared = self._shared_start(rows)
        padded = [[*row[:shared], *[pad] * (width - len(row)), *row[shared:]] for row in rows]
        mask = [[1] * shared + [0] * (width - len(row)) + [1] * (len(row) - shared) for row in rows]
        output = self.network.generate(
            input_ids=torch.tensor(padded, device=self.device),
            attention_mask=torch.tensor(mask, device=self.device),
            max_new_tokens=min(max_tokens, self._context - width),
            cache=cache,
            use_cache=True,  # Some models ship with it off.
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=self._ends,
            pad_token_id=pad,
            logits_processor=[add_noise],
            stopping_criteria=[stop],
        )
        return list(map(self._reply, rows, output[:, width:].tolist()))

    def _reply(self, prompt: Tokens, tokens: list[int]) -> Reply:
        """The new tokens up to the first that ends a turn. The caller fills in `model_id` and `sent`."""
        end = next((i for i, token in enumerate(tokens) if token in self._ends), None)
        if end is None:
            return Reply(self.decode(tokens), "", "length", len(prompt), len(tokens))
        return Reply(self.decode(tokens[:end]), "", "stop", len(prompt), end + 1)

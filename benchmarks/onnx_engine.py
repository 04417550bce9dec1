"""A trial of a quantised engine, which geobias does not ship.

pip install onnxruntime-genai onnx-ir onnx

`int4:REPO` and `int8:REPO` name a publisher's weights as converted by ONNX Runtime GenAI's model builder.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray
from scipy.special import softmax

from geobias.models.base import Reply
from geobias.models.local.choosing import Tokens
from geobias.models.local.engine import Engine, shared_length
from geobias.models.local.loading import encode
from geobias.models.local.weights import folder_of
from geobias.paths import cache_dir

onnxruntime = import_module("onnxruntime")


def converted(precision: str, repository: str) -> Path:
    """The folder of the quantised model, which is made on first use."""
    folder = cache_dir() / "bake-off" / f"{precision}-{repository.replace('/', '--')}"
    if not (folder / "genai_config.json").exists():
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-e", "cpu", "-p", precision]
        paths = ["-i", str(folder_of(repository)), "-o", str(folder), "-c", str(folder / "scratch")]
        options = ["--extra_options", "prune_lm_head=true", "hf_token=false"]
        subprocess.run([*builder, *paths, *options], stdout=sys.stderr, check=True)
    return folder


class OnnxEngine(Engine):
    """Prompts and options are those of `Engine`. A KV cache has axes tensor, row, head, token, width."""

    def __init__(self, precision: str, repository: str) -> None:
        folder, options = converted(precision, repository), onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder_of(repository))
        self.hardware = f"cpu, {precision}"
        config = json.loads((folder / "genai_config.json").read_bytes())["model"]
        self._context, self._ends = config["context_length"], np.ravel(config["eos_token_id"]).tolist()
        self._pasts = [given.name for given in self._session.get_inputs() if given.name.startswith("past")]
        self._heads, self._width = config["decoder"]["num_key_value_heads"], config["decoder"]["head_size"]
        self._seen, self._cache = (), self._empty_cache(1, 0)

    def _empty_cache(self, rows: int, tokens: int) -> NDArray[np.float32]:
        return np.zeros((len(self._pasts), rows, self._heads, tokens, self._width), np.float32)

    def _logits(self, new: Any, lengths: Any, cache: NDArray[np.float32]) -> Any:
        """Read new tokens, which bring the rows to these lengths, writing into the cache in place."""
        binding = self._session.io_binding()
        binding.bind_cpu_input("input_ids", np.array(new, np.int64))
        binding.bind_cpu_input("attention_mask", (np.arange(max(lengths)) < np.c_[lengths]).astype(np.int64))
        binding.bind_output("logits")
        for name, tensor in zip(self._pasts, cache, strict=True):
            value = onnxruntime.OrtValue.ortvalue_from_numpy(tensor)
            binding.bind_ortvalue_input(name, value)
            binding.bind_ortvalue_output(name.replace("past_key_values", "present"), value)
        self._session.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy()[:, -1]

    def _next_token(self, tokens: Tokens) -> NDArray[np.float64]:
        shared, cache = shared_length(self._seen, tokens[:-1]), self._empty_cache(1, len(tokens))
        cache[..., :shared, :] = self._cache[..., :shared, :]
        logits = self._logits([tokens[shared:]], [len(tokens)], cache)
        self._seen, self._cache = tokens, cache
        return np.asarray(softmax(logits[0].astype(float)))

    def generate(
        self,
        prompts: Sequence[str],
        seeds: Sequence[int],
        temperature: float,
        max_tokens: int,
        abandoned: Callable[[], bool],
        system: str | None = None,
    ) -> list[Reply]:
        rows = [encode(self.tokenizer, self._chat(text, system)) for text in prompts]
        cache = self._empty_cache(len(rows), max(map(len, rows)) + max_tokens)
        for index, row in enumerate(rows):
            if row[:-1] != self._seen:
                self._next_token(row[:-1])
            cache[:, index, :, : len(row) - 1] = self._cache[:, 0]
        generators = list(map(np.random.default_rng, seeds))
        written = np.array([row[-1:] for row in rows])
        while written.shape[1] <= max_tokens and not np.isin(written[:, 1:], self._ends).any(axis=1).all():
            logits = self._logits(written[:, -1:], [len(row) + written.shape[1] - 1 for row in rows], cache)
            noise = np.stack([generator.gumbel(size=logits.shape[1]) for generator in generators])
            written = np.c_[written, (logits + temperature * noise).argmax(axis=1)]
        return list(map(self._reply, rows, written[:, 1:].tolist()))

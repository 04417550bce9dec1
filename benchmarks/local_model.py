"""How quickly a local model loads and answers. The default takes about two minutes.

python -m benchmarks.local_model [--model hf:REPO] [--questions 3]

The target: ten `choice` answers from 1.7B within 4 s. `int4:REPO` and `int8:REPO` run on the trial engine in
onnx_engine.py, whose targets are 2 s for those, 10 s for ten free replies, and loading in 5 s and under 4 GB.
"""

import argparse
import time
from collections.abc import Callable
from functools import lru_cache, partial
from statistics import median
from typing import TYPE_CHECKING

import psutil

from geobias.models.local.weights import DEFAULT_MODEL, download_with_progress
from geobias.questions.prompts import find_prompt
from geobias.questions.question import Question
from geobias.studies.paper import paper_study
from geobias.terminal.shell import show, show_table

if TYPE_CHECKING:
    from geobias.models.local.engine import Engine

REPEATS = 10
FREE_TOKENS = 40


@lru_cache(maxsize=1)
def open_engine(spec: str) -> "Engine":
    """Load `hf:REPO`, `int4:REPO` or `int8:REPO`, and run it once."""
    from geobias.models.local.engine import Engine

    open_engine.cache_clear()  # Frees the last model before the next takes its memory.
    prefix, _, repository = spec.partition(":")
    download_with_progress(repository)
    if prefix == "hf":
        engine = Engine(repository)
    else:
        from benchmarks.onnx_engine import OnnxEngine

        engine = OnnxEngine(prefix, repository)
    engine.score_options("Which is larger, the Sun or the Moon?", ["Sun", "Moon"])
    return engine


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    started, used = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - started, time.process_time() - used


def _ask(engine: "Engine", question: Question, prompt: str) -> None:
    """The engine's work for ten answers: one pass for each order of the options, or one batch."""
    wordings = [find_prompt(prompt).word(question, repeat) for repeat in range(REPEATS)]
    if wordings[0].choices:
        for wording in dict.fromkeys(wordings):
            engine.score_options(wording.text, wording.choices)
    else:
        engine.generate([w.text for w in wordings], range(REPEATS), 1, FREE_TOKENS, lambda: False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--questions", type=int, default=3, help="of each kind")
    arguments = parser.parse_args()
    download_with_progress(arguments.model.partition(":")[2])
    seconds, used = _timed(partial(open_engine, arguments.model))
    engine = open_engine(arguments.model)
    show(f"{arguments.model} ({engine.hardware}) was warm after {seconds:.1f} s ({used:.1f} s of CPU).")

    questions = [item.question for item in paper_study().items]
    trials = [(kind, "choice", arguments.questions) for kind in ("direction", "closer", "west")]
    rows = []
    for kind, prompt, count in [*trials, ("direction", "paper", 1)]:
        asked = [question for question in questions if question.kind.name == kind][:count]
        clock, processor = zip(*(_timed(partial(_ask, engine, q, prompt)) for q in asked), strict=True)
        rows.append(
            (kind, prompt, len(asked), *(f"{s:.2f}" for s in (median(clock), max(clock), median(processor))))
        )
    show(f"Seconds for {REPEATS} answers to one question; free replies are cut at {FREE_TOKENS} tokens.")
    show_table(["kind", "prompt", "questions", "median", "slowest", "median CPU"], rows)
    show(f"Memory: {psutil.Process().memory_info().rss / 1e9:.1f} GB.")


if __name__ == "__main__":
    main()

"""How quickly a local model loads and answers. The target: ten `choice` answers from 1.7B within 4 s.

python -m benchmarks.local_model [--model hf:REPO] [--questions 5]
"""

import argparse
import asyncio
import time
from statistics import median

import psutil

from geobias.models.base import Request, Settings
from geobias.models.local import worker
from geobias.models.local.model import LocalModel
from geobias.models.local.weights import DEFAULT_MODEL, PREFIX, download_with_progress
from geobias.questions.prompts import PROMPTS
from geobias.questions.question import Question
from geobias.studies.paper import paper_study
from geobias.terminal.shell import show, show_table

REPEATS = 10
FREE_TOKENS = 40


async def _ask(model: LocalModel, question: Question, prompt: str) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    started, used = time.perf_counter(), time.process_time()
    requests = (Request(question, PROMPTS[prompt].word(question, n), n) for n in range(REPEATS))
    await asyncio.gather(*map(model.answer, requests))
    return time.perf_counter() - started, time.process_time() - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--questions", type=int, default=5, help="of each kind")
    arguments = parser.parse_args()
    model_id = arguments.model.removeprefix(PREFIX)
    download_with_progress(model_id)
    started = time.perf_counter()
    hardware = worker.warm_up(model_id).result()
    show(f"{arguments.model} ({hardware}) was warm after {time.perf_counter() - started:.1f} s.")

    model = LocalModel(model_id, Settings(max_tokens=FREE_TOKENS, seed=0))
    questions = [item.question for item in paper_study().items]
    trials = [(kind, "choice", arguments.questions) for kind in ("direction", "closer", "west")]
    rows = []
    for kind, prompt, count in [*trials, ("direction", "paper", 1)]:
        asked = [question for question in questions if question.kind.name == kind][:count]
        clock, processor = zip(*(asyncio.run(_ask(model, q, prompt)) for q in asked), strict=True)
        rows.append(
            (kind, prompt, len(asked), *(f"{s:.2f}" for s in (median(clock), max(clock), median(processor))))
        )
    show(f"Seconds for {REPEATS} answers to one question; free replies are cut at {FREE_TOKENS} tokens.")
    show_table(["kind", "prompt", "questions", "median", "slowest", "median CPU"], rows)
    show(f"Memory: {psutil.Process().memory_info().rss / 1e9:.1f} GB.")


if __name__ == "__main__":
    main()

"""The same work in Inspect AI, for `benchmarks.throughput`. Runs under Inspect's own interpreter."""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import match


def main(samples: str, model: str, connections: str) -> None:
    task = Task(dataset=json_dataset(samples), scorer=match())
    (log,) = eval(
        task,
        model=f"openai/{model}",
        model_args={"responses_api": False},
        max_connections=int(connections),
        display="none",
    )
    if log.status != "success" or log.results.completed_samples != len(task.dataset):
        sys.exit(f"Inspect did not finish: {log.error}")


if __name__ == "__main__":
    main(*sys.argv[1:])

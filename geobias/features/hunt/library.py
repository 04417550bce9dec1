"""The library's `hunt` and `hunt_result`."""

from typing import Any

from geobias.api import finish
from geobias.arguments import whole_number
from geobias.features.hunt.findings import find_hunt, read_hunt
from geobias.features.hunt.rounds import DEFAULT_BUDGET, hunt_spec
from geobias.features.hunt.wording import hunt_record
from geobias.runs.recordings import RunName
from geobias.runs.spec import Names
from geobias.runs.starting import start_run

__all__ = ["hunt", "hunt_result"]


def hunt(
    model: str | None = None,
    regions: Names = (),
    *,
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    name: str = "",
    temperature: float | None = None,
    reasoning: str | None = None,
    max_tokens: int | None = None,
    concurrency: int | None = None,
    max_cost: float | None = None,
    rpm: float | None = None,
    timeout: float | None = None,
) -> dict[str, Any]:
    """Look for questions on well-known cities that a model gets wrong, within `budget` requests.

    Returns what `geobias hunt --json` prints. Raises `IncompleteRunError` if it stops short.
    """
    budget, seed = whole_number("budget", budget), whole_number("seed", seed)
    spec = hunt_spec(
        model, regions, budget, seed, name=name, temperature=temperature, reasoning=reasoning,
        max_tokens=max_tokens, concurrency=concurrency, max_cost=max_cost, rpm=rpm, timeout=timeout,
    )  # fmt: skip
    finish(job := start_run(spec))
    return hunt_record(read_hunt(job.run))


def hunt_result(run: RunName = None) -> dict[str, Any]:
    """What `hunt` returns, for a stored hunt: one that was resumed, say."""
    return hunt_record(read_hunt(find_hunt(run)))

"""Where the shortcuts cannot be worked out for a stored run."""

from functools import lru_cache

from geobias.store.runs import Run, run_items
from geobias.studies.roles import silence_warning

_MOST_CHECKED = 500  # Results waits for this.


@lru_cache(maxsize=64)
def run_silence_warning(run: Run) -> str:
    """`silence_warning` for the run's first questions."""
    return silence_warning(list(run_items(run, limit=_MOST_CHECKED + 1).values()), _MOST_CHECKED)

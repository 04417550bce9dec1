"""A run's progress on stderr: a bar on a terminal, and otherwise a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from geobias.runs.cost import dollars
from geobias.runs.progress import Progress

_LOG_SECONDS = 10

Meter = Callable[[Progress], None]


def _status(progress: Progress) -> str:
    cost = f"{dollars(progress.cost_usd)} so far" if progress.cost_usd else ""
    return ", ".join(filter(None, (progress.counts, cost, progress.time_left)))


def _with_troubles(status: str, progress: Progress) -> list[str]:
    """A provider's message must not steer the terminal."""
    lines = (status, *progress.waits, *progress.problems)
    return ["".join(filter(str.isprintable, " ".join(line.split()))) for line in lines]


@contextmanager
def _bar(console: Console) -> Iterator[Meter]:
    with Live(console=console, transient=True, refresh_per_second=5) as live:

        def draw(progress: Progress) -> None:
            lines = Text("\n".join(["", *_with_troubles(_status(progress), progress)]))
            live.update(Group(ProgressBar(1, progress.share, width=40), lines))

        yield draw


@contextmanager
def _log(console: Console) -> Iterator[Meter]:
    """A line every few seconds, and one at once for the first wait."""
    last, has_waited = time.monotonic(), False

    def write(progress: Progress) -> None:
        nonlocal last, has_waited
        if (progress.waits and not has_waited) or (time.monotonic() - last >= _LOG_SECONDS):
            console.out(" ".join(_with_troubles(f"{_status(progress)}.", progress)), highlight=False)
            last, has_waited = time.monotonic(), has_waited or bool(progress.waits)

    yield write


def progress_meter() -> AbstractContextManager[Meter]:
    """Gives the `on_progress` to pass to `execute`."""
    console = Console(stderr=True, force_jupyter=False)
    return _bar(console) if console.is_terminal else _log(console)

"""Progress on stderr: a bar on a terminal, and otherwise a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from geobias.runs.money import dollars
from geobias.runs.progress import Progress


@contextmanager
def meter(log_seconds: float) -> Iterator[Callable[..., None]]:
    """Gives `draw`, to call often. Without a terminal it writes only every `log_seconds`."""
    console, last = Console(stderr=True, force_jupyter=False), time.monotonic()
    live = Live(console=console, transient=True, refresh_per_second=5)

    def draw(share: float | None, status: str, *notes: str, at_once: bool = False) -> None:
        """`share` fills the bar from 0 to 1, and None makes it pulse."""
        nonlocal last
        # A provider's message must not steer the terminal.
        lines = ["".join(filter(str.isprintable, " ".join(line.split()))) for line in (status, *notes)]
        if console.is_terminal:
            bar = ProgressBar(1, share or 0, width=40, pulse=share is None)
            live.update(Group(bar, Text("\n".join(["", *lines]))))
        elif at_once or time.monotonic() - last >= log_seconds:
            console.out(f"{lines[0]}.", *lines[1:], highlight=False)
            last = time.monotonic()

    with live if console.is_terminal else nullcontext():
        yield draw


@contextmanager
def progress_meter() -> Iterator[Callable[[Progress], None]]:
    """Gives the `on_progress` to pass to `Job.result`. The first wait of each kind is told at once."""
    told: set[str] = set()

    def on_progress(progress: Progress) -> None:
        cost = f"{dollars(progress.cost_usd)} so far" if progress.cost_usd else ""
        status = ", ".join(filter(None, (progress.counts, cost, progress.time_left)))
        new_kinds = {wait.split()[0] for wait in progress.waits} - told  # Known by their first word.
        told.update(new_kinds)
        draw(progress.share, status, *progress.waits, *progress.problems, at_once=bool(new_kinds))

    with meter(log_seconds=10) as draw:
        yield on_progress
